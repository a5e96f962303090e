"""Bring a batch's result into the user's checkout: all of it, or nothing."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

from launcher.errors import LaunchError
from launcher.locks import Lock
from launcher.repo.commits import (
    Change,
    Entry,
    changes,
    entries_at,
    merge,
    tree_of,
    with_entries,
    write_commit,
)
from launcher.repo.files import explained, is_folder, lineage, status
from launcher.repo.git import Git, GitError, Repo
from launcher.repo.snapshot import Base, staged
from launcher.wording import listing

_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-apply", "rebase-merge")
_NAMES_SHOWN = 20


@dataclass(frozen=True)
class Landed:
    commits: int
    """0 if the result arrived as uncommitted changes."""
    files: int


def land(repo: Repo, base: Base, since: str, tip: str, given: Mapping[str, Entry | None] = {}) -> Landed:
    """Merge `since..tip` into the checkout, as commits where that cannot mix in the user's own edits.

    `given` are files that were written in the checkout for the batch. They are not the user's own edits.
    """
    with explained(repo.root):
        repo.data_dir.mkdir(exist_ok=True)
        with Lock.wait_for(repo.data_dir / "land.lock"):
            return _land(repo, base, since, tip, given)


def _land(repo: Repo, base: Base, since: str, tip: str, given: Mapping[str, Entry | None]) -> Landed:
    with staged(repo) as (now, private):
        unwritten = _as_committed(repo, now, given)
        own = with_entries(repo, now.commit, unwritten)
        if since != base.commit and _lacks(repo, own, base.commit, since):
            since = base.commit  # the earlier landing was undone, or went to another branch
        # A given file gives way to the result's copy. That of a unit that failed stays where it is.
        arriving = {change.path for change in changes(repo, since, tip)}
        ours = with_entries(repo, now.commit, {path: unwritten[path] for path in arriving & unwritten.keys()})
        merged = merge(repo, since, ours, tip)
        if merged.conflicts:
            raise _refusal("Your checkout and the batch both changed", merged.conflicts, "Undo your change")
        changed = changes(repo, ours, merged.tree)
        if not changed:
            return Landed(0, 0)
        if obstacles := _obstacles(repo, changes(repo, now.commit, merged.tree)):
            raise _refusal("Files that git does not track are in the way:", obstacles, "Move them")
        if not (now.head and _may_commit(repo, base, now, own)):
            _switch(private, now.commit, merged.tree)
            return Landed(0, len(changed))
        staying = {path: unwritten[path] for path in unwritten.keys() - arriving}
        steps = _replay(repo, since, tip, now.head, with_entries(repo, merged.tree, staying))
        commit = _commit(repo, now.head, steps)
        if unwritten:
            _switch(private, now.commit, ours)  # git would not overwrite them
            Git(repo.root).run("update-index", "-q", "--ignore-submodules", "--refresh", ok=(0, 1))
        try:
            _advance(repo, commit)
        except GitError:
            _switch(private, ours, now.commit)
            raise
    return Landed(len(steps), len(changed))


def _as_committed(repo: Repo, now: Base, given: Mapping[str, Entry | None]) -> dict[str, Entry | None]:
    """What HEAD has in place of each given file that the checkout still holds as it was given."""
    held = [path for path, entry in entries_at(repo, now.commit, given).items() if entry == given[path]]
    return entries_at(repo, now.head, held) if now.head else dict.fromkeys(held)


def _switch(private: Git, old: str, new: str) -> None:
    # In a sparse checkout, a change that went only to this private index would be lost.
    private.run("read-tree", "-m", "-u", "--no-sparse-checkout", old, new)


def _lacks(repo: Repo, commit: str, old: str, new: str) -> bool:
    """Whether `commit` holds none of what changed from `old` to `new`."""
    undone = merge(repo, new, commit, old)
    return not undone.conflicts and undone.tree == tree_of(repo, commit)


def _refusal(problem: str, paths: tuple[str, ...], remedy: str) -> LaunchError:
    names = listing(paths, _NAMES_SHOWN)
    return LaunchError(f"Nothing was landed. {problem} {names}. {remedy}, then run `launch land` again.")


def _obstacles(repo: Repo, changed: list[Change]) -> tuple[str, ...]:
    """What stands where a new file must go. git itself would overwrite it if it is ignored."""
    found = []
    for path in (change.path for change in changed if change.status == "A"):
        # Stop at the first that is no folder: what lies behind a link is not in the way.
        way = reversed(list(lineage(path)))
        if blocker := next((step for step in way if not is_folder(repo.root / step)), None):
            found += [blocker] if status(repo.root / blocker) else []
        else:
            inside = (repo.root / path).rglob("*")
            found += [os.path.relpath(each, repo.root) for each in inside if not is_folder(each)]
    return tuple(sorted(set(found) - {change.path for change in changed if change.status == "D"}))


def _may_commit(repo: Repo, base: Base, now: Base, own: str) -> bool:
    """`own` is the tree of the checkout with only the user's own edits."""
    was_clean = base.commit == base.head
    is_clean = own == tree_of(repo, "HEAD")
    if not (was_clean and is_clean and now.branch and now.branch == base.branch):
        return False
    git_dir = repo.root / repo.git("rev-parse", "--git-dir")
    if any((git_dir / name).exists() for name in _UNDER_WAY):
        return False
    if repo.git("diff-index", "--cached", "--name-only", "HEAD", "--"):
        return False
    # Without useConfigOnly, git makes up an address from the host's name.
    git = Git(repo.root).configured("user.useConfigOnly=true")
    return all(git.run("var", who, ok=(0, 128)) for who in ("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"))


def _replay(repo: Repo, since: str, tip: str, head: str, goal: str) -> list[tuple[str, str]]:
    """The tree and message of each commit to make on `head`, the last tree being `goal`."""
    log = ("rev-list", "--reverse", "--no-commit-header", "--encoding=UTF-8", "--format=%H %B%x00")
    entries = Git(repo.root).run(*log, f"{since}..{tip}", "--").decode(errors="replace").split("\0")[:-1]
    steps: list[tuple[str, str]] = []
    held: list[str] = []
    previous, tree = since, tree_of(repo, head)
    for count, entry in enumerate(entries, 1):
        commit, _, message = entry.lstrip().partition(" ")
        held.append(message)
        merged = merge(repo, previous, tree, commit)
        last = count == len(entries)
        if merged.conflicts and not last:
            continue  # a later commit takes the conflict back: fold this one into it
        result = goal if last else merged.tree
        if result != tree:
            steps.append((result, "\n".join(held)))
        previous, tree, held = commit, result, []
    return steps


def _commit(repo: Repo, parent: str, steps: list[tuple[str, str]]) -> str:
    """Commit in the user's name. No ref moves yet, so a failure leaves no trace."""
    sign = repo.git("config", "--type=bool", "--default=false", "commit.gpgSign") == "true"
    try:
        for tree, message in steps:
            parent = write_commit(Git(repo.root, terminal=True), tree, parent, message, sign=sign)
    except GitError as error:
        advice = "Check that `git commit` works here (signing too), then run `launch land` again."
        raise LaunchError(f"Nothing was landed. {error}\n{advice}") from error
    return parent


def _advance(repo: Repo, commit: str) -> None:
    """Move files, index and branch in one git command, which finishes even if the launcher is killed."""
    git = Git(repo.root, {"GIT_REFLOG_ACTION": "launch land"}).configured("maintenance.auto=false")
    despite_config = ("--no-squash", "--commit", "--no-autostash", "--no-verify-signatures")
    git.run("merge", "--quiet", "--ff-only", "--no-overwrite-ignore", *despite_config, commit)
