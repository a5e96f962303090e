"""Find what the user has installed in the checkout, and notice when that changes."""

import shutil
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from launcher.repo.files import lineage, owner
from launcher.repo.git import Git
from launcher.repo.supplies.node import NodeModules
from launcher.repo.supplies.python import Python
from launcher.repo.supplies.supply import Relocation, Supply, version_of

_INCLUDE = ".worktreeinclude"
# Written at install time by setuptools-scm and hatch-vcs; the package does not import without it.
_GENERATED = "_version.py"
_USUAL_VENVS = (".venv", "venv")
_OUTSIDE_VENV = ".launch-venv"


@dataclass(frozen=True)
class Installed:
    """The checkout's dependencies and included files, by their paths in a worktree."""

    checkout: Path
    pythons: dict[str, Python]
    """The one that belongs on PATH comes first."""
    node: NodeModules
    included: tuple[str, ...]

    def dependencies(self, worktree: Path, shadow: Path, *, copy: bool) -> Iterator[Supply]:
        moved = Relocation({self.checkout: worktree}, copy)
        yield from (python.supply(path, moved) for path, python in self.pythons.items())
        yield from self.node.supplies(moved, shadow)

    def files(self) -> Iterator[Supply]:
        for path in self.included:
            source = self.checkout / path
            if source.is_file():
                yield Supply(path, version_of([source.resolve()]), partial(shutil.copy2, source))


class Survey:
    """Searches the checkout again only when one of its folders has gained or lost a name."""

    def __init__(self, checkout: Path) -> None:
        self._checkout = checkout
        self._git = Git(checkout)
        self._lock = threading.Lock()
        self._watched: list[str] = []
        self._version = ""

    def installed(self) -> Installed:
        with self._lock:
            if version_of(self._watched) != self._version:
                self._search()
            return self._installed

    @cached_property
    def _active(self) -> Python | None:
        return Python.active(self._checkout)

    def _search(self) -> None:
        self._version = ""
        known = self._list("--cached", "--others", "--exclude-standard")
        folders = {"", *(each for path in {_parent(path) for path in known} for each in lineage(path))}
        ignored = self._list("--others", "--ignored", "--exclude-standard", "--directory")
        outermost = {path for path in ignored if not owner(_parent(path), ignored)}
        venvs = self._venvs({*ignored, *(path.name for path in self._checkout.iterdir())}, known)
        modules = {path for path in ignored if Path(path).name == "node_modules"}
        modules = {path for path in modules if (self._checkout / path).is_dir()}
        included = {path for path in ignored if Path(path).name == _GENERATED}
        if (self._checkout / _INCLUDE).is_file():
            named = self._git.fields("ls-files", "-z", "--others", "--ignored", f"--exclude-from={_INCLUDE}")
            included |= {path for path in named if owner(path, ignored)}
        dependencies = {*venvs, *modules}
        included = {path for path in included if not owner(path, dependencies)}
        self._installed = Installed(
            self._checkout,
            self._pythons(venvs),
            NodeModules(
                self._checkout, tuple(sorted(p for p in modules if not owner(_parent(p), dependencies)))
            ),
            tuple(sorted(included)),
        )
        watched = {_INCLUDE, ".gitignore", *folders, *outermost, *map(_parent, included)}
        self._watched = [f"{self._checkout}/{path}" for path in watched]
        self._watched += map(str, self._active.sites if self._active else ())
        self._version = version_of(self._watched)

    def _list(self, *options: str) -> set[str]:
        listed = self._git.fields("ls-files", "-z", "--exclude=node_modules", *options)
        return {path.removesuffix("/") for path in listed}

    def _venvs(self, candidates: set[str], known: set[str]) -> dict[str, Python]:
        # git lists a folder that ignores itself by its contents.
        paths = {path.removesuffix("/pyvenv.cfg") for path in candidates}
        paths |= {_parent(path) for path in known if path.endswith("/pyvenv.cfg")}
        found = {path: Python.of_venv(self._checkout / path) for path in paths}
        return {path: python for path, python in found.items() if python}

    def _pythons(self, venvs: dict[str, Python]) -> dict[str, Python]:
        active = self._active
        order = sorted(
            venvs, key=lambda path: (venvs[path] != active, path not in _USUAL_VENVS, "/" in path, path)
        )
        pythons = {path: venvs[path] for path in order}
        if active and active not in venvs.values() and active.imports_from(self._checkout):
            return {_OUTSIDE_VENV: active, **pythons}
        return pythons


def _parent(path: str) -> str:
    return path.rpartition("/")[0]
