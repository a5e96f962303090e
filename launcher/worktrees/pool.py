"""A repository's worktrees, kept warm outside it and shared by all its launchers."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from launcher import places
from launcher.errors import LaunchError
from launcher.locks import Lock
from launcher.repo.files import explained, remove, status
from launcher.repo.git import GitError, Repo
from launcher.terminal import say
from launcher.worktrees.dependencies.installed import DependencyFinder
from launcher.worktrees.layout import Layout
from launcher.worktrees.private_git import PrivateGit
from launcher.worktrees.record import Record
from launcher.worktrees.warm import WarmBuilds
from launcher.worktrees.worktree import Saved, Worktree

__all__ = ["Pool", "Saved", "Worktree"]

_SLOT = re.compile(r"(work|check)-\d+")  # release 0.1 kept checks apart
_INDEX_BYTES_A_SECOND = 2_000_000  # as measured for a checkout of 50,000 files


class Pool:
    def __init__(self, repo: Repo, *, sandboxed: bool = True, settings: str = "") -> None:
        """Without a sandbox, a write would go through a link into the checkout, so packages are copied.

        A warm build is used only under the same `settings`.
        """
        self._repo, self._sandboxed = repo, sandboxed
        self.dependencies = DependencyFinder(repo)
        self._private_git = PrivateGit(repo)
        self._records: dict[Path, Record] = {}
        self._unsaved: set[Path] = set()
        # Some tools name a project after its folder, so worktrees take the checkout's name.
        name = repo.common_dir.name.removesuffix(".git") or repo.common_dir.parent.name
        self._name = re.sub(r"[^\w.-]", "-", name).strip(".")[:50] or "repo"
        self._folder = places.cache_home() / "worktrees" / repo.key
        self.warm = WarmBuilds(self._folder / ".warm", f"{sandboxed} {settings}")

    def lease(self, prefer: Path | None = None) -> Worktree:
        """An idle worktree, else a new one. `reset` it before use, and `release` it afterwards."""
        worktree = self._first_free(prefer, itertools.count())
        assert worktree
        return worktree

    def lease_idle(self, prefer: Path | None = None) -> Worktree | None:
        """As `lease`, but the pool grows no further than to one worktree for each core."""
        return self._first_free(prefer, range(max(len(self._slots()), os.cpu_count() or 1)))

    def seconds_to_make_one(self) -> float:
        """A rough guess. The size of git's index follows the number of files."""
        index = status(self._repo.common_dir / "index")
        return index.st_size / _INDEX_BYTES_A_SECOND if index else 0

    def rescue(self) -> None:
        """Commit what the workers of a dead launcher left in their worktrees."""
        for worktree in self._idle():
            worktree.release()

    def clean(self) -> int:
        """Remove every idle worktree, after rescuing it. Returns how many."""
        removed = 0
        for worktree in self._idle():
            try:
                worktree.discard()
            finally:
                worktree.release()
            removed += 1
        with explained(self._folder):
            self.warm.discard()
        return removed

    def discard(self) -> None:
        """Remove the whole pool, for a repository that is itself thrown away."""
        remove(self._folder)

    def _first_free(self, prefer: Path | None, numbers: Iterable[int]) -> Worktree | None:
        if self._folder.is_relative_to(self._repo.root):
            raise LaunchError(
                f"Worktrees would be kept in {self._folder}, inside the repository. "
                f"Set XDG_CACHE_HOME to a folder outside {self._repo.root}."
            )
        preferred = [prefer.parent] if prefer and prefer.parent in self._slots() else []
        slots = itertools.chain(preferred, (self._folder / f"work-{n}" for n in numbers))
        with explained(self._folder):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            return next(filter(None, map(self._take, slots)), None)

    def _slots(self) -> list[Path]:
        return sorted(slot for slot in self._folder.glob("*-*") if _SLOT.fullmatch(slot.name))

    def _idle(self) -> Iterator[Worktree]:
        with explained(self._folder):
            yield from filter(None, map(self._take, self._slots()))

    def _take(self, slot: Path) -> Worktree | None:
        if slot in self._unsaved:
            return None
        lock = Lock.if_free(slot.with_suffix(".lock"))
        if lock is None:
            return None
        layout = Layout(slot / self._name, self._sandboxed)
        record = self._records.setdefault(slot, Record(layout.records / "contents.json"))
        worktree = Worktree(self._repo, layout, lock, record, self.dependencies, self._private_git)
        try:
            worktree.rescue()
        except BaseException as error:
            worktree.release()
            if not isinstance(error, GitError):
                raise
            # Work that git refuses must be neither wiped nor allowed to stop every later batch.
            self._unsaved.add(slot)
            say(f"{error}\nThe unsaved work stays in {worktree.path}. Delete that folder to discard it.")
            return None
        return worktree
