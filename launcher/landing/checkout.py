"""Land a result in the checkout: as commits where that cannot mix in the user's own edits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from launcher.landing.commits import commit_as_user, has_identity
from launcher.landing.obstacles import ELSEWHERE, require_free_way, require_nothing_under_way
from launcher.landing.result import Patch, Refusal, Result, refusal, still_landed
from launcher.repo.commits import Entry, changes, entries_at, merge, tree_of, with_entries
from launcher.repo.git import Git, GitError, Repo
from launcher.repo.snapshot import Base, snapshot, staged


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
    require_nothing_under_way(repo)
    now = snapshot(repo)
    if now.branch != result.base.branch:
        raise _wrong_branch(now, result.base)
    # The given files, such as tests that a lead wrote, are in the checkout but are not the user's edits.
    before_given = _as_committed(repo, now, result.given)
    own = with_entries(repo, now.commit, before_given)
    since = still_landed(repo, result, own)
    # A given file gives way to the result's copy. That of a unit that failed stays where it is.
    arriving = {change.path for change in changes(repo, since, result.tip)}
    giving_way = {path: entry for path, entry in before_given.items() if path in arriving}
    staying = {path: entry for path, entry in before_given.items() if path not in arriving}
    ours = with_entries(repo, now.commit, giving_way)
    merged = merge(repo, since, ours, result.tip)
    if merged.conflicts:
        remedy = f"To resolve it, {ELSEWHERE}, commit your own work, and run `git merge NAME`."
        raise refusal("Your checkout and the batch both changed", merged.conflicts, remedy)
    kept = {} if may_delete else _only_copies(repo, now, result.base, merged.tree)
    tree = with_entries(repo, merged.tree, kept) if _can_stay(repo, kept, merged.tree) else merged.tree
    require_free_way(repo, changes(repo, now.commit, tree), kept)
    committed_tree = None
    if _may_commit(repo, result.base, now, own):
        committed_tree = with_entries(repo, tree, staying)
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


def _wrong_branch(now: Base, base: Base) -> Refusal:
    started, here = (each.branch or "a detached HEAD" for each in (base, now))
    anyway = f" `--branch {now.branch}` lands it here." if now.branch else ""
    return Refusal(
        f"The batch started on {started}, and this checkout is on {here}.",
        f"Switch back, or {ELSEWHERE}.{anyway}",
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


def _may_commit(repo: Repo, base: Base, now: Base, own: str) -> bool:
    """`own` is the tree of the checkout with only the user's own edits."""
    if not (now.head and now.branch):
        return False
    started_clean = base.commit == base.head
    if not started_clean or own != tree_of(repo, now.head):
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
