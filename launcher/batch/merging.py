"""The git side of a batch's tip. It only ever grows: even taking a unit back out adds a commit.

These functions block, and change no state: the caller saves the step that one returns.
"""

from collections.abc import Collection, Sequence

from launcher.batch.stored import kept_ref, result_ref
from launcher.ledger.records import BatchRecord, Step
from launcher.repo.commits import (
    Merged,
    changes,
    commit_tree,
    merge,
    merge_preferring,
    resolve,
    timeless_commit,
)
from launcher.repo.git import Repo
from launcher.repo.refs import set_ref


def history(batch: BatchRecord) -> list[str]:
    """Step n leads from commit n to commit n + 1."""
    return [batch.base, *(step.commit for step in batch.merges)]


def steps_of(batch: BatchRecord, unit: str) -> list[int]:
    """Where in `batch.merges` the unit's work is."""
    return [index for index, step in enumerate(batch.merges) if step.unit == unit]


def append(repo: Repo, batch: BatchRecord, unit: str, tree: str, message: str) -> Step | None:
    """A commit of `tree` on the tip; None if it would change nothing."""
    if not changes(repo, batch.tip, tree):
        return None
    return adopt(repo, batch, unit, commit_tree(repo, tree, batch.tip, message))


def adopt(repo: Repo, batch: BatchRecord, unit: str, commit: str) -> Step:
    """Make an existing commit the tip. The checks that have passed on it then need not run again."""
    set_ref(repo, result_ref(batch.id), commit)
    return Step(unit, commit)


def is_child(repo: Repo, commit: str, parent: str) -> bool:
    return resolve(repo, f"{commit}^") == parent


def keep(repo: Repo, batch: BatchRecord, commit: str) -> str:
    """Protect a commit from `git gc` for as long as the batch has refs."""
    set_ref(repo, kept_ref(batch.id, commit), commit)
    return commit


def trial(repo: Repo, batch: BatchRecord, tree: str) -> str:
    """A commit to run a check on. The same tree gives the same commit, so that its runs are found again."""
    return keep(repo, batch, timeless_commit(repo, tree, batch.base, "A tree to try a check on"))


def apply(repo: Repo, old: str, new: str, onto: str) -> Merged:
    """Make the change from `old` to `new` in `onto`. A file that conflicts is taken whole from `new`."""
    return merge_preferring(repo, old, onto, new, new)


def without(repo: Repo, batch: BatchRecord, steps: Sequence[int], onto: str) -> Merged:
    """`onto` less these steps. Its `conflicts` are the files in which later work rests on them."""
    commits, conflicts = history(batch), list[str]()
    for step in reversed(steps):
        undone = apply(repo, commits[step + 1], commits[step], onto)
        onto = undone.tree
        conflicts += undone.conflicts
    return Merged(onto, tuple(conflicts))


def as_of(repo: Repo, batch: BatchRecord, step: int, mended: Collection[str]) -> str:
    """The tip after `step`, with the later repairs and reverts of those `mended` units that it holds.

    Without those, a breakage that has been dealt with would hide the next one.
    """
    commits = history(batch)
    held = {earlier.unit for earlier in batch.merges[: step + 1]}.intersection(mended)
    tree = commits[step + 1]
    for later in range(step + 1, len(batch.merges)):
        if batch.merges[later].unit in held:
            merged = merge(repo, commits[later], tree, commits[later + 1])
            tree = tree if merged.conflicts else merged.tree
    return tree if tree == commits[step + 1] else trial(repo, batch, tree)


def last_to_change(repo: Repo, batch: BatchRecord, path: str, up_to: str) -> str | None:
    """The unit whose step last changed `path`, on the way to the commit `up_to`."""
    commits = history(batch)
    for step in reversed(range(commits.index(up_to))):
        if any(change.path == path for change in changes(repo, commits[step], commits[step + 1])):
            return batch.merges[step].unit or None
    return None
