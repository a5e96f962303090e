"""Land a result on a branch that is not checked out. Nothing uncommitted gets into its history."""

from collections.abc import Sequence
from dataclasses import dataclass

from launcher.errors import LaunchError
from launcher.landing.commits import commit_as_user, has_identity
from launcher.landing.result import Patch, Refusal, Result, refusal, still_landed
from launcher.repo.commits import changes, empty_tree, merge, resolve
from launcher.repo.git import Git, Repo


@dataclass(frozen=True)
class BranchPlan:
    name: str
    was: str | None
    """Where the branch is now; None for a new one."""
    parent: str | None
    tree: str
    files: list[str]
    patches: Sequence[Patch]


def plan_for_branch(repo: Repo, result: Result, name: str) -> BranchPlan:
    """A branch that exists is added to only if `result.landed` says what it got before."""
    was = _require_usable(repo, name, may_exist=result.landed is not None)
    parent = was or _start(repo, result)
    onto = parent or empty_tree(repo)
    since = still_landed(repo, result, onto) if was else result.base.commit
    merged = merge(repo, since, onto, result.tip)
    if merged.conflicts and was:
        raise refusal(f"{name} and the batch both changed", merged.conflicts, "Choose a new branch.")
    if merged.conflicts:
        problem = "The batch builds on changes that were never committed, in"
        raise refusal(problem, merged.conflicts, "Commit them as they were, then land again.")
    files = [change.path for change in changes(repo, onto, merged.tree)]
    return BranchPlan(name, was, parent, merged.tree, files, result.patches_since(since))


def land_on_branch(repo: Repo, plan: BranchPlan, message: str | None) -> int:
    """Returns the number of commits."""
    commits = commit_as_user(repo, plan.parent, plan.patches, plan.tree, message)
    repo.git("update-ref", "-m", "launch land", f"refs/heads/{plan.name}", commits.tip, plan.was or "")
    return commits.count


def is_checked_out(repo: Repo, name: str) -> bool:
    return f"branch refs/heads/{name}" in Git(repo.root).fields("worktree", "list", "--porcelain", "-z")


def _require_usable(repo: Repo, name: str, *, may_exist: bool) -> str | None:
    is_well_formed = repo.query("check-ref-format", f"refs/heads/{name}") is not None
    if not is_well_formed or name.startswith("-") or name == "HEAD":
        raise LaunchError(f"`{name}` cannot be the name of a branch.")
    if not has_identity(repo):
        raise Refusal("git does not know who you are.", "Set user.name and user.email.")
    was = resolve(repo, f"refs/heads/{name}")
    if was and not may_exist:
        raise Refusal(f"The branch {name} exists already.", "Choose another name.")
    if is_checked_out(repo, name):
        raise Refusal(f"{name} is checked out in another worktree.", "Land from there.")
    return was


def _start(repo: Repo, result: Result) -> str | None:
    """Where the batch started, unless that branch has since gained files that were uncommitted then."""
    base = result.base
    moved_to = base.branch and resolve(repo, f"refs/heads/{base.branch}")
    if base.commit == base.head or not moved_to:
        return base.head
    if base.head is None:
        return moved_to
    uncommitted = {change.path for change in changes(repo, base.head, base.commit)}
    gained = {change.path for change in changes(repo, base.head, moved_to)}
    if uncommitted & gained and not merge(repo, base.commit, moved_to, result.tip).conflicts:
        return moved_to
    return base.head
