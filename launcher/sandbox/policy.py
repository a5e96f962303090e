"""What a confined command may touch. The client, bubblewrap and Seatbelt each get a rendering of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path


class Mode(IntEnum):
    """Where two modes name one path, the later one wins."""

    READABLE = 0
    """Shown again inside a hidden folder."""
    WRITABLE = 1
    READ_ONLY = 2
    """Closed to writing inside a writable folder. It never uncovers what is hidden."""
    EMPTY = 3
    """Hidden, but it can still be opened."""
    HIDDEN = 4


@dataclass(frozen=True)
class Policy:
    """Each path has the mode of its nearest listed ancestor; with none, it can be read but not written."""

    paths: tuple[tuple[Path, Mode], ...]
    """Real, existing paths, parents first."""
    rebuilt: tuple[Path, ...] = ()
    """Folders that are hidden only to be shown again without their hidden files: see `steady`."""
    links: tuple[tuple[Path, str], ...] = ()
    """The symbolic links in them, and their targets."""

    @classmethod
    def of(
        cls,
        *,
        readable: Iterable[Path],
        writable: Iterable[Path],
        read_only: Iterable[Path],
        empty: Iterable[Path],
        hidden: Iterable[Path],
    ) -> "Policy":
        """Leaves out each path that changes nothing: the client lists them all in every request."""
        wanted = {
            real: mode
            for mode, paths in zip(Mode, (readable, writable, read_only, empty, hidden), strict=True)
            for path in paths
            if (real := existing(path))
        }
        kept: dict[Path, Mode] = {}
        for path, mode in sorted(wanted.items()):
            around = next((kept[parent] for parent in path.parents if parent in kept), Mode.READABLE)
            if around in _CHANGES[mode]:
                kept[path] = mode
        return cls(tuple(kept.items()))

    def having(self, mode: Mode) -> list[Path]:
        return [path for path, its_mode in self.paths if its_mode is mode]


_CHANGES = {
    Mode.READABLE: {Mode.HIDDEN},
    Mode.WRITABLE: {Mode.READABLE, Mode.READ_ONLY, Mode.HIDDEN},
    Mode.READ_ONLY: {Mode.WRITABLE},
    Mode.EMPTY: {Mode.READABLE, Mode.WRITABLE, Mode.READ_ONLY},
    Mode.HIDDEN: {Mode.READABLE, Mode.WRITABLE, Mode.READ_ONLY},
}


def existing(path: Path) -> Path | None:
    """The path without links; None if it is missing, a loop, or closed to this user anyway."""
    try:
        return path.resolve(strict=True)
    except (OSError, RuntimeError, ValueError):
        return None
