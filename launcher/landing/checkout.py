"""Land a result in the checkout: as commits where that cannot mix in the user's own edits."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from launcher.landing.commits import commit_as_user, has_identity
from launcher.landing.result import Patch, Refusal, Result, refusal, still_landed
from launcher.repo.commits import Change, Entry, changes, entries_at, merge, tree_of, with_entries
from launcher.repo.files import is_folder, lineage, status
from launcher.repo.git import Git, GitError, Repo
from launcher.repo.snapshot import Base, snapshot, staged

_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-apply": "rebase",
    "rebase-merge": "rebase",
    "sequencer": "cherry-pick or revert",
    "BISECT_LOG": "bisection",
}
_AGAIN = "then land again"
_ELSEWHERE = "add `--branch NAME` to put the result on a branch of its own"


@dataclass(frozen=True)
class CheckoutPlan:
    now: Base
    tree: str
    """What the checkout will hold."""
    files: list[str]
    kept: list[str]
    """Files that the result deletes, but whose content git does not have."""
    without_given: str
    """The checkout now, less the given files of which the result has a copy."""
    committed_tree: str | None
    """What HEAD will hold; None if the result arrives as uncommitted changes."""
    patches: Sequence[Patch]


def plan_for_checkout(repo: Repo, result: Result, *, may_delete: bool = False) -> CheckoutPlan:
    _require_nothing_under_way(repo)
    now = snapshot(repo)
    if now.branch != result.base.branch:
        raise _wrong_branch(now, result.base)
    unwritten = _as_committed(repo, now, result.given)
    own = with_entries(repo, now.commit, unwritten)
    since = still_landed(repo, result, own)
    # A given file gives way to the result's copy. That of a unit that failed stays where it is.
    arriving = {change.path for change in changes(repo, since, result.tip)}
    ours = with_entries(repo, now.commit, {path: unwritten[path] for path in unwritten.keys() & arriving})
    merged = merge(repo, since, ours, result.tip)
    if merged.conflicts:
        remedy = f"To resolve it, {_ELSEWHERE}, commit your own work, and run `git merge NAME`."
        raise refusal("Your checkout and the batch both changed", merged.conflicts, remedy)
    kept = {} if may_delete else _only_copies(repo, now, result.base, merged.tree)
    tree = with_entries(repo, merged.tree, kept) if _can_stay(repo, kept, merged.tree) else merged.tree
    _require_free_way(repo, changes(repo, now.commit, tree), kept)
    committed_tree = None
    if _may_commit(repo, result.base, now, own):
        committed_tree = with_entries(
            repo, tree, {path: unwritten[path] for path in unwritten.keys() - arriving}
        )
    files = [change.path for change in changes(repo, ours, tree)]
    return CheckoutPlan(now, tree, files, list(kept), ours, committed_tree, result.patches_since(since))


def land_in_checkout(repo: Repo, plan: CheckoutPlan, message: str | None) -> int:
    """Returns the number of commits; 0 if the result arrived as uncommitted changes."""
    with staged(repo) as (now, private):
        has_moved = (now.head, now.branch) != (plan.now.head, plan.now.branch)
        if has_moved or changes(repo, now.commit, plan.now.commit):
            raise Refusal("The checkout changed meanwhile.", "Land again.")
        if plan.committed_tree is None:
            _switch(private, now.commit, plan.tree)
            return 0
        commits = commit_as_user(repo, now.head, plan.patches, plan.committed_tree, message)
        if plan.without_given != tree_of(repo, now.commit):
            _switch(private, now.commit, plan.without_given)  # git would not overwrite them
            Git(repo.root).run("update-index", "-q", "--ignore-submodules", "--refresh", ok=(0, 1))
        try:
            _advance(repo, commits.tip)
        except GitError:
            _switch(private, plan.without_given, now.commit)
            raise
        return commits.count


def _require_nothing_under_way(repo: Repo) -> None:
    git_dir = repo.root / repo.git("rev-parse", "--git-dir")
    for name, operation in _UNDER_WAY.items():
        if (git_dir / name).exists():
            raise Refusal(f"A {operation} is under way.", f"Finish it, or {_ELSEWHERE}.")
    if repo.git("ls-files", "--unmerged"):  # `stash pop` and `merge --squash` leave no other sign
        raise Refusal("Your checkout has unresolved conflicts.", f"Resolve them, or {_ELSEWHERE}.")


def _wrong_branch(now: Base, base: Base) -> Refusal:
    started, here = (each.branch or "a detached HEAD" for each in (base, now))
    anyway = f" `--branch {now.branch}` lands it here." if now.branch else ""
    return Refusal(
        f"The batch started on {started}, and this checkout is on {here}.",
        f"Switch back, or {_ELSEWHERE}.{anyway}",
    )


def _as_committed(repo: Repo, now: Base, given: Mapping[str, Entry | None]) -> dict[str, Entry | None]:
    """What HEAD has in place of each given file that the checkout still holds as it was given."""
    held = [path for path, entry in entries_at(repo, now.commit, given).items() if entry == given[path]]
    return entries_at(repo, now.head, held) if now.head else dict.fromkeys(held)


def _only_copies(repo: Repo, now: Base, base: Base, tree: str) -> dict[str, Entry | None]:
    """The user's files that `tree` lacks, and that are not committed as they are."""
    deleted = {change.path for change in changes(repo, now.commit, tree) if change.status == "D"}
    deleted = {path for path, entry in entries_at(repo, base.commit, deleted).items() if entry}
    if now.head:
        deleted &= {change.path for change in changes(repo, now.head, now.commit)}
    return entries_at(repo, now.commit, deleted)


def _can_stay(repo: Repo, kept: Mapping[str, Entry | None], tree: str) -> bool:
    """False if the result has a file where one of them needs a folder, or the other way round."""
    return all(change.status == "A" for change in changes(repo, tree, with_entries(repo, tree, kept)))


def _require_free_way(repo: Repo, changed: list[Change], kept: Mapping[str, object]) -> None:
    deleted = {change.path for change in changed if change.status == "D"}
    added = [change.path for change in changed if change.status == "A"]
    obstacles = {each for path in added for each in _in_the_way(repo, path)} - deleted
    obstacles |= deleted.intersection(kept)
    if obstacles:
        raise refusal(
            "Files that are not committed are in the way:", sorted(obstacles), f"Move them, {_AGAIN}."
        )
    if hidden := _hidden_edits(repo, [change.path for change in changed if change.status != "A"]):
        remedy = f"Lift the flag with `git update-index --no-skip-worktree --no-assume-unchanged`, {_AGAIN}."
        raise refusal("A skip-worktree or assume-unchanged flag hides your edits of", hidden, remedy)


def _in_the_way(repo: Repo, path: str) -> list[str]:
    """What stands where a new file must go. git itself would overwrite it if it is ignored."""
    for step in reversed(list(lineage(path))):
        if not is_folder(repo.root / step):  # what lies behind a link is not in the way
            return [step] if status(repo.root / step) else []
    inside = (repo.root / path).rglob("*")
    return [os.path.relpath(each, repo.root) for each in inside if not is_folder(each)]


def _hidden_edits(repo: Repo, paths: list[str]) -> list[str]:
    wanted, hidden = set(paths), []
    for row in Git(repo.root).fields("ls-files", "-z", "-v", "--stage") if paths else ():
        about, _, path = row.partition("\t")
        flag, _, blob, _ = about.split()
        is_flagged = flag == "S" or flag.islower()
        if not (is_flagged and path in wanted and (repo.root / path).is_file()):
            continue
        if repo.git("hash-object", "--", path) != blob:
            hidden.append(path)
    return hidden


def _may_commit(repo: Repo, base: Base, now: Base, own: str) -> bool:
    """`own` is the tree of the checkout with only the user's own edits."""
    if not (now.head and now.branch and base.commit == base.head and own == tree_of(repo, now.head)):
        return False
    has_staged = repo.git("diff-index", "--cached", "--name-only", now.head, "--")
    return not has_staged and has_identity(repo)


def _switch(private: Git, old: str, new: str) -> None:
    # In a sparse checkout, a change that went only to this private index would be lost.
    private.run("read-tree", "-m", "-u", "--no-sparse-checkout", old, new)


def _advance(repo: Repo, commit: str) -> None:
    """Move files, index and branch in one git command, which finishes even if the launcher is killed."""
    git = Git(repo.root, {"GIT_REFLOG_ACTION": "launch land"}).configured("maintenance.auto=false")
    despite_config = ("--no-squash", "--commit", "--no-autostash", "--no-verify-signatures")
    git.run("merge", "--quiet", "--ff-only", "--no-overwrite-ignore", *despite_config, commit)
