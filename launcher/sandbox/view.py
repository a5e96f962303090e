"""The files that a confined command can see. bubblewrap and Seatbelt each get a rendering of this."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path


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
                if not (real := existing(path)):
                    continue
                wanted[real] = mode
                if real != path and mode in (Mode.READABLE, Mode.WRITABLE):
                    links.update(_links_on_the_way(path))
        view = cls({}, {})
        for path, mode in sorted(wanted.items()):
            if view.mode_of(path) in _MATTERS_INSIDE[mode]:
                view.modes[path] = mode
        view.links.update((link, to) for link, to in links.items() if view.mode_of(link) is Mode.HIDDEN)
        return view

    def mode_of(self, real: Path) -> Mode:
        while real not in self.modes:
            if real == real.parent:
                return Mode.HIDDEN
            real = real.parent
        return self.modes[real]

    def shows(self, real: Path) -> bool:
        return self.mode_of(real) is not Mode.HIDDEN

    def having(self, mode: Mode) -> list[Path]:
        return [path for path, its_mode in self.modes.items() if its_mode is mode]

    def folders_to_pin(self) -> set[Path]:
        """Writable folders above something protected. Renaming one would carry that out from its rule."""
        protected = [*self.having(Mode.READ_ONLY), *self.having(Mode.HIDDEN)]
        above = {folder for path in protected for folder in path.parents}
        return {folder for folder in above if self.mode_of(folder) is Mode.WRITABLE}


def existing(path: Path) -> Path | None:
    """The path without links; None if it is missing, a loop, or closed to this user anyway."""
    try:
        return Path(os.path.realpath(path, strict=True)) if os.path.exists(path) else None
    except OSError:
        return None


def _links_on_the_way(path: Path) -> Iterator[tuple[Path, str]]:
    """`path` exists, so its links form no loop."""
    for step in (*reversed(path.parents), path):
        if step.is_symlink():
            link, target = step.parent.resolve() / step.name, os.readlink(step)
            yield link, target
            yield from _links_on_the_way(link.parent / target)
