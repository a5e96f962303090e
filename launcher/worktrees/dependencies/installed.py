"""Find what the user has installed in the checkout, and notice when that changes."""

import os
import re
import shutil
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from launcher.places import cache_home
from launcher.repo.files import lineage, owner, version_of
from launcher.repo.git import Git, Repo
from launcher.worktrees.dependencies import yarn
from launcher.worktrees.dependencies.node import NodeModules, failed_to_write_a_package
from launcher.worktrees.dependencies.python import Python
from launcher.worktrees.dependencies.relocation import Relocation
from launcher.worktrees.extras import Extra
from launcher.worktrees.layout import Layout

INCLUDE = ".worktreeinclude"
_USUAL_VENVS = (".venv", "venv")
_OUTSIDE_VENV = ".launch-venv"
_VERSION_FILE = re.compile(r"(\w*_)?version(_\w*)?\.py|__about__\.py")


@dataclass(frozen=True)
class Installed:
    """The checkout's dependencies and included files, by their paths in a worktree."""

    repo: Repo
    pythons: dict[str, Python]
    """The one that belongs on PATH comes first."""
    node: NodeModules
    included: tuple[str, ...]
    ignored: frozenset[str]
    """The outermost paths that git ignores."""

    @cached_property
    def folders(self) -> list[Path]:
        """What a worktree's dependencies lead to. Of the checkout, that is never the project's own code."""
        installed = [self.repo.root / path for path in (*self.pythons, *self.node.paths)]
        installed += [python.prefix for python in self.pythons.values()]
        needed = [
            *self.node.folders(),
            *yarn.folders(self.repo.root),
            *(each for python in self.pythons.values() for each in python.folders()),
        ]
        outside = [
            each for each in needed if not any(map(each.resolve().is_relative_to, self.repo.checkouts))
        ]
        return [*installed, *outside]

    def dependencies(self, layout: Layout, *, copy: bool) -> Iterator[Extra]:
        moved = Relocation(dict.fromkeys(self.repo.checkouts, layout.worktree), copy, layout.seen)
        yield from (python.as_extra(path, moved) for path, python in self.pythons.items())
        for path in set(yarn.MAPS).intersection(self.included):
            source = self.repo.root / path
            yield Extra(path, version_of([source]), partial(yarn.carry_map, source, layout.cwd))
        if _note_to_copy(self.repo).exists():
            moved = replace(moved, copy=True)
        yield from self.node.extras(moved, layout.shadow)

    def files(self) -> Iterator[Extra]:
        for path in self.included:
            source = self.repo.root / path
            if path not in yarn.MAPS and source.is_file():
                yield Extra(path, version_of([source.resolve()]), partial(shutil.copy2, source))


class DependencyFinder:
    """Searches the checkout again only when one of its folders has gained or lost a name."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._lock = threading.Lock()
        self._watched: list[str] = []
        self._version = ""

    def installed(self) -> Installed:
        with self._lock:
            if (version := version_of(self._watched)) != self._version:
                before = self._watched
                self._installed, self._watched = self._search()
                # The version from before the search shows up whatever changed during it.
                self._version = version if self._watched == before else version_of(self._watched)
            return self._installed

    def last_found(self) -> Installed:
        """As at the latest reset, without a look at every folder of the checkout."""
        return self._installed if self._version else self.installed()

    def copy_if_written_to(self, failed_output: str) -> bool:
        """Whether a command failed because linked Node packages are read-only. Resets then give copies.

        `vitest --typecheck`, `prisma generate` and `patch-package` write into what is installed.
        """
        if not failed_to_write_a_package(failed_output):
            return False
        _note_to_copy(self._repo).touch()
        return True

    @cached_property
    def _active(self) -> Python | None:
        return Python.active(self._repo.root)

    def _search(self) -> tuple[Installed, list[str]]:
        """What is installed, and the paths whose change would make that out of date."""
        root = self._repo.root
        known = self._list("--cached", "--others", "--exclude-standard")
        listed = self._list("--others", "--ignored", "--exclude-standard", "--directory")
        ignored = {path.removesuffix("/") for path in listed}
        ignored_folders = {path[:-1] for path in listed if path.endswith("/") and "__pycache__" not in path}

        settings = (_parent(path) for path in (*known, *ignored) if path.endswith("/pyvenv.cfg"))
        candidates = {*settings, *ignored_folders, *os.listdir(root)}
        venvs = {path: python for path in candidates if (python := Python.of_venv(root / path))}
        modules = {path for path in ignored if Path(path).name == "node_modules" and (root / path).is_dir()}
        dependencies = {*venvs, *modules}
        node = NodeModules(
            root, tuple(sorted(each for each in modules if not owner(_parent(each), dependencies)))
        )
        included = sorted(path for path in self._included(ignored) if not owner(path, dependencies))

        folders = {each for path in {*map(_parent, (*known, *included))} for each in lineage(path)}
        watched = {f"{root}/{path}" for path in ("", INCLUDE, ".gitignore", *folders, *ignored_folders)}
        watched |= {*map(str, self._active.sites if self._active else ())}
        installed = Installed(self._repo, self._pythons(venvs), node, tuple(included), frozenset(ignored))
        return installed, sorted(watched)

    def _list(self, *options: str) -> list[str]:
        return Git(self._repo.root).fields("ls-files", "-z", "--exclude=node_modules", *options)

    def _included(self, ignored: set[str]) -> set[str]:
        root = self._repo.root
        # Installing a Python project writes these into its source, and it does not run without them.
        included = {path for path in ignored if _VERSION_FILE.fullmatch(os.path.basename(path))}
        metadata = (path for path in ignored if path.endswith(".egg-info"))
        included |= {f"{path}/{each.name}" for path in metadata for each in (root / path).glob("*")}
        included |= {path for path in yarn.installed_files(root) if owner(path, ignored)}
        if (root / INCLUDE).is_file():
            named = Git(root).fields("ls-files", "-z", "--others", "--ignored", f"--exclude-from={INCLUDE}")
            included |= {path for path in named if owner(path, ignored)}
        return included

    def _pythons(self, venvs: dict[str, Python]) -> dict[str, Python]:
        active = self._active

        def rank(path: str) -> tuple[bool, bool, bool, str]:
            return venvs[path] != active, path not in _USUAL_VENVS, "/" in path, path

        pythons = {path: venvs[path] for path in sorted(venvs, key=rank)}
        if active and active not in venvs.values() and any(map(active.depends_on, self._repo.checkouts)):
            return {_OUTSIDE_VENV: active, **pythons}
        return pythons


def _note_to_copy(repo: Repo) -> Path:
    """It lies with the repository's worktrees, so that later batches need not find out again."""
    return cache_home() / "worktrees" / repo.key / ".copy-node-modules"


def _parent(path: str) -> str:
    return path.rpartition("/")[0]
