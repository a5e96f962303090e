"""What is to be landed."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from launcher.errors import LaunchError
from launcher.repo.commits import Entry, changes, entries_at, with_entries
from launcher.repo.git import Git, Repo
from launcher.repo.snapshot import Base
from launcher.wording import listing

_NAMES_SHOWN = 20


@dataclass(frozen=True)
class Patch:
    """One commit to be."""

    old: str
    new: str
    message: str


@dataclass(frozen=True)
class Result:
    base: Base
    tip: str
    patches: Sequence[Patch]
    """The way from the base to the tip."""
    landed: str | None = None
    """How far it had come when it was last landed."""
    given: Mapping[str, Entry | None] = field(default_factory=dict)
    """Files that were written in the checkout for the batch. They are not the user's own edits."""

    def with_trees(self, change: Callable[[str], str]) -> "Result":
        patches = [Patch(change(patch.old), change(patch.new), patch.message) for patch in self.patches]
        return replace(
            self, tip=change(self.tip), patches=patches, landed=self.landed and change(self.landed)
        )

    def patches_since(self, commit: str) -> Sequence[Patch]:
        """All of them, unless `commit` lies on the way."""
        reached = [number for number, patch in enumerate(self.patches, 1) if patch.new == commit]
        return self.patches[max(reached, default=0) :]


def patches_between(repo: Repo, old: str, new: str) -> list[Patch]:
    log = ("rev-list", "--reverse", "--no-commit-header", "--encoding=UTF-8", "--format=%H %B%x00")
    entries = Git(repo.root).run(*log, f"{old}..{new}", "--").decode(errors="replace").split("\0")[:-1]
    patches = []
    for entry in entries:
        commit, _, message = entry.lstrip().partition(" ")
        patches.append(Patch(old, commit, message))
        old = commit
    return patches


def trees_of(repo: Repo, commits: Collection[str]) -> dict[str, str]:
    asked = "".join(f"{commit}^{{tree}}\n" for commit in commits)
    trees = Git(repo.root).text("cat-file", "--batch-check=%(objectname)", stdin=asked.encode())
    return dict(zip(commits, trees.splitlines(), strict=True))


def undone(repo: Repo, base: str, landed: str, checkout: str) -> dict[str, Entry | None]:
    """The files of a landing that the checkout holds as they were before it."""
    paths = {change.path for change in changes(repo, base, landed)}
    paths -= {change.path for change in changes(repo, base, checkout)}
    return entries_at(repo, base, paths)


def still_landed(repo: Repo, result: Result, checkout: str) -> str:
    """The part of the result that the checkout has had already, and has not lost since."""
    if result.landed is None:
        return result.base.commit
    lost = undone(repo, result.base.commit, result.landed, checkout)
    return with_entries(repo, result.landed, lost) if lost else result.landed


class Refusal(LaunchError):
    """Why nothing could be landed, and what to do about it."""

    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__(f"Nothing was landed. {problem}\n{remedy}")
        self.problem = problem


def refusal(problem: str, paths: Sequence[str], remedy: str) -> Refusal:
    return Refusal(f"{problem} {listing(paths, _NAMES_SHOWN)}.", remedy)
