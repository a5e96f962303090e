"""Refuse a landing that would write over an unfinished git operation, or over the user's own files."""

import os
from collections.abc import Mapping

from launcher.landing.result import Refusal, refusal
from launcher.repo.commits import Change
from launcher.repo.files import is_folder, lineage, status
from launcher.repo.git import Git, Repo

_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-apply": "rebase",
    "rebase-merge": "rebase",
    "sequencer": "cherry-pick or revert",
    "BISECT_LOG": "bisection",
}
ELSEWHERE = "add `--branch NAME` to put the result on a branch of its own"


def require_nothing_under_way(repo: Repo) -> None:
    git_dir = repo.root / repo.git("rev-parse", "--git-dir")
    for name, operation in _UNDER_WAY.items():
        if (git_dir / name).exists():
            raise Refusal(f"A {operation} is under way.", f"Finish it, or {ELSEWHERE}.")
    if repo.git("ls-files", "--unmerged"):  # `stash pop` and `merge --squash` leave no other sign
        raise Refusal("Your checkout has unresolved conflicts.", f"Resolve them, or {ELSEWHERE}.")


def require_free_way(repo: Repo, changed: list[Change], kept: Mapping[str, object]) -> None:
    deleted = {change.path for change in changed if change.status == "D"}
    added = [change.path for change in changed if change.status == "A"]
    obstacles = {each for path in added for each in _in_the_way(repo, path)} - deleted
    obstacles |= deleted.intersection(kept)
    if obstacles:
        raise refusal(
            "Files that are not committed are in the way:", sorted(obstacles), "Move them, then land again."
        )
    if hidden := _hidden_edits(repo, [change.path for change in changed if change.status != "A"]):
        remedy = (
            "Lift the flag with `git update-index --no-skip-worktree --no-assume-unchanged`, then land again."
        )
        raise refusal("A skip-worktree or assume-unchanged flag hides your edits of", hidden, remedy)


def _in_the_way(repo: Repo, path: str) -> list[str]:
    """What stands where a new file must go. git itself would overwrite it if it is ignored."""
    for step in reversed(list(lineage(path))):
        if not is_folder(repo.root / step):  # what lies behind a link is not in the way
            return [step] if status(repo.root / step) else []
    inside = (repo.root / path).rglob("*")
    return [os.path.relpath(each, repo.root) for each in inside if not is_folder(each)]


def _hidden_edits(repo: Repo, paths: list[str]) -> list[str]:
    if not paths:
        return []
    wanted, hidden = set(paths), []
    for row in Git(repo.root).fields("ls-files", "-z", "-v", "--stage"):
        about, _, path = row.partition("\t")
        flag, _, blob, _ = about.split()
        is_flagged = flag == "S" or flag.islower()
        if not (is_flagged and path in wanted and (repo.root / path).is_file()):
            continue
        if repo.git("hash-object", "--", path) != blob:
            hidden.append(path)
    return hidden
