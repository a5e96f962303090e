"""The files that a confined command can see. bubblewrap and Seatbelt each get a rendering of this."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from pathlib import Path

from launcher.repo.files import stamp

_REMEMBERED = 512
"""Each command gets a view of its own, from nearly the same paths. pathlib is slow, so answers are kept."""


class Mode(IntEnum):
    """Where two modes name one path, the later one wins."""

    READABLE = 0
    """It never takes writing away."""
    WRITABLE = 1
    READ_ONLY = 2
    """Closed to writing inside a writable folder. It never uncovers what is hidden."""
    HIDDEN = 3


_MATTERS_INSIDE = {
    Mode.READABLE: {Mode.HIDDEN},
    Mode.WRITABLE: {Mode.READABLE, Mode.READ_ONLY, Mode.HIDDEN},
    Mode.READ_ONLY: {Mode.WRITABLE},
    Mode.HIDDEN: {Mode.READABLE, Mode.WRITABLE, Mode.READ_ONLY},
}


@dataclass(frozen=True)
class View:
    """Each path has the mode of its nearest listed ancestor. With none, it is hidden."""

    modes: dict[Path, Mode]
    """Real, existing paths, parents first."""
    links: dict[Path, str]
    """The symbolic links that lead to them from hidden folders, and their targets."""

    @classmethod
    def of(
        cls,
        *,
        readable: Iterable[Path] = (),
        writable: Iterable[Path] = (),
        read_only: Iterable[Path] = (),
        hidden: Iterable[Path] = (),
        hidden_unless_named: Iterable[Path] = (),
    ) -> "View":
        wanted = {real: Mode.HIDDEN for path in hidden_unless_named if (real := existing(path))}
        links: dict[Path, str] = {}
        for mode, paths in zip(Mode, (readable, writable, read_only, hidden), strict=True):
            for path in set(paths):
                if not (found := _find(path)):
                    continue
                wanted[found.real] = mode
                if mode in (Mode.READABLE, Mode.WRITABLE):
                    links.update(found.links)
        view = cls({}, {})
        for path, mode in sorted(wanted.items(), key=lambda item: item[0].parts):
            if view.mode_of(path) in _MATTERS_INSIDE[mode]:
                view.modes[path] = mode
        view.links.update((link, to) for link, to in links.items() if view.mode_of(link) is Mode.HIDDEN)
        return view

    def mode_of(self, real: Path) -> Mode:
        for path in _lineage(real):
            if path in self.modes:
                return self.modes[path]
        return Mode.HIDDEN

    def shows(self, real: Path) -> bool:
        return self.mode_of(real) is not Mode.HIDDEN

    def having(self, mode: Mode) -> list[Path]:
        return [path for path, its_mode in self.modes.items() if its_mode is mode]

    def folders_to_pin(self) -> set[Path]:
        """Writable folders above something protected. Renaming one would carry that out from its rule."""
        protected = [*self.having(Mode.READ_ONLY), *self.having(Mode.HIDDEN)]
        above = {folder for path in protected for folder in _lineage(path)[1:]}
        return {folder for folder in above if self.mode_of(folder) is Mode.WRITABLE}


def existing(path: Path) -> Path | None:
    """The path without links; None if it is missing, a loop, or closed to this user anyway."""
    found = _find(path)
    return found.real if found else None


@dataclass(frozen=True)
class _Found:
    real: Path
    links: dict[Path, str]
    """Those on the way to it, and their targets."""


def _find(path: Path) -> _Found | None:
    try:
        return _follow(path, stamp(os.stat(path)))
    except OSError:
        return None


@lru_cache(_REMEMBERED)
def _follow(path: Path, stamp_of_its_target: int) -> _Found:
    real = Path(os.path.realpath(path, strict=True))
    return _Found(path, {}) if real == path else _Found(real, dict(_links_on_the_way(path)))


@lru_cache(_REMEMBERED)
def _lineage(path: Path) -> tuple[Path, ...]:
    return path, *path.parents


def _links_on_the_way(path: Path) -> Iterator[tuple[Path, str]]:
    """`path` exists, so its links form no loop."""
    for step in (*reversed(path.parents), path):
        if step.is_symlink():
            link, target = step.parent.resolve() / step.name, os.readlink(step)
            yield link, target
            yield from _links_on_the_way(link.parent / target)
