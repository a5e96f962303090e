"""Take a landing back, and nothing that the user has done since."""

from launcher.errors import LaunchError
from launcher.landing.branch import is_checked_out
from launcher.landing.checkout import land_in_checkout, plan_for_checkout
from launcher.landing.result import Patch, Refusal, Result
from launcher.repo.commits import resolve
from launcher.repo.git import Git, Repo
from launcher.repo.snapshot import Base


def undo_on_branch(repo: Repo, name: str, was: str | None, made: str) -> str:
    """Returns how."""
    ref = f"refs/heads/{name}"
    if resolve(repo, ref) != made or is_checked_out(repo, name):
        raise LaunchError(
            f"Nothing was undone: {name} is checked out, or has moved since. Use `git revert` there."
        )
    if was:
        repo.git("update-ref", ref, was, made)
        how = f"the branch {name} is as it was"
    else:
        repo.git("update-ref", "-d", ref, made)
        how = f"the branch {name} is deleted"
    if repo.git("for-each-ref", f"--contains={made}", "refs/remotes"):
        return f"{how}, but what was pushed stays on the remote"
    return how


def undo_in_checkout(repo: Repo, before: Base, after: Base, message: str) -> str:
    """Returns how. Commits are removed while nobody else can have them, and reverted otherwise."""
    made_commits = after.head != before.head
    is_removable = made_commits and resolve(repo, "HEAD") == after.head and _is_only_here(repo, before, after)
    # The reverse is landed like any result. With no head in its base, it is not committed.
    head = after.commit if made_commits and not is_removable else None
    patch = Patch(after.commit, before.commit, message)
    reverse = Result(Base(after.commit, head, after.branch), before.commit, [patch])
    try:
        plan = plan_for_checkout(repo, reverse, may_delete=True)
        reverts = land_in_checkout(repo, plan, None) if plan.files else 0
    except Refusal as refusal:
        by_hand = f", or run `git revert {before.head}..{after.head}`" if made_commits else ""
        raise LaunchError(
            f"Nothing was undone. {refusal.problem} Put that right and try again{by_hand}."
        ) from refusal
    if is_removable:
        assert before.head and after.head
        Git(repo.root).run("read-tree", "-i", "-m", after.head, before.head)
        repo.git("update-ref", "-m", "launch land --undo", "HEAD", before.head, after.head)
        Git(repo.root).run("update-index", "-q", "--ignore-submodules", "--refresh", ok=(0, 1))
        return "its commits are removed"
    return "a commit reverts it" if reverts else "its files are as they were"


def _is_only_here(repo: Repo, before: Base, after: Base) -> bool:
    """Whether no other branch, tag or remote has any of the landed commits."""
    first, *_ = repo.git("rev-list", "--reverse", f"{before.head}..{after.head}").split()
    listing = ("for-each-ref", "--format=%(refname)", f"--contains={first}")
    holders = repo.git(*listing, "refs/heads", "refs/tags", "refs/remotes").splitlines()
    return holders == [f"refs/heads/{after.branch}"]
