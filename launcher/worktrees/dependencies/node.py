"""Give a worktree its own node_modules: the checkout's packages, but the worktree's workspaces.

Node resolves a package's imports from where that package really is. Behind a link into the checkout,
a test runner that loads a workspace would get the checkout's. So where there are workspaces, the links
lead to a shadow of node_modules, made of hard links and kept beside the worktree, where no worker writes.
"""

import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from launcher.repo.files import behind_link, remove, version_of, write_whole
from launcher.worktrees.dependencies.relocation import Relocation
from launcher.worktrees.extras import Extra

_MANAGERS_RECORDS = (".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml")
# Results computed from the checkout's code; tools must also be free to write these anew.
_CACHES = frozenset({".cache", ".tmp", ".vite", ".vite-temp", ".vitest"})
# Bundlers that will not follow a link out of the project.
_REFUSE_LINKS = ("next", "metro", "react-native")
_REFUSED_WRITE = re.compile(r"EROFS|EPERM|read-only file system|operation not permitted", re.IGNORECASE)
# vitest rewrites these at each run, and a copy in which a file has changed must be made again.
_LEFT_BY_RUNS = ("vitest/dist/*.tsbuildinfo", ".pnpm/vitest@*/node_modules/vitest/dist/*.tsbuildinfo")


def failed_to_write_a_package(output: str) -> bool:
    return any("node_modules/" in line and _REFUSED_WRITE.search(line) for line in output.splitlines())


@dataclass(frozen=True)
class NodeModules:
    checkout: Path
    paths: tuple[str, ...]
    """Every outermost node_modules folder, relative to the checkout."""

    def extras(self, outer: Relocation, shadow: Path) -> Iterator[Extra]:
        if any((self.checkout / path / name).exists() for path in self.paths for name in _REFUSE_LINKS):
            outer = replace(outer, copy=True)
        watched = (self.checkout / path / name for path in self.paths for name in (".", *_MANAGERS_RECORDS))
        version = f"{version_of(watched)} {outer.copy}"
        for path in self.paths:
            yield Extra(path, version, partial(self._place, path, outer, shadow, version))

    def folders(self) -> list[Path]:
        return [*(self.checkout / path for path in self.paths), *self._linked_packages()]

    def _place(self, path: str, outer: Relocation, shadow: Path, version: str, target: Path) -> None:
        source = (self.checkout / path).resolve()
        moved = outer.and_first({source: target})
        if outer.copy:
            _mirror(source, source, target, moved)
            _remove_leftovers(target)
        elif not self._has_workspaces(outer):
            _mirror(source, source, target, moved)
        else:
            self._cast(shadow, version, outer)
            _mirror(source, shadow / path, target, moved)

    def _linked_packages(self) -> list[Path]:
        """Where the packages really are that are links: workspaces, and what `npm link` or `file:` names."""
        folders = [self.checkout / path for path in self.paths]
        packages = (each for folder in folders for kind in ("*", "@*/*") for each in folder.glob(kind))
        return [Path(os.path.realpath(each)) for each in packages if each.is_symlink()]

    def _has_workspaces(self, moved: Relocation) -> bool:
        homes = self._linked_packages()
        return any(
            moved.path(home) != home and "node_modules" not in moved.path(home).parts for home in homes
        )

    def _cast(self, shadow: Path, version: str, outer: Relocation) -> None:
        finished = shadow.with_suffix(".version")
        if finished.exists() and finished.read_text() == version:
            return
        remove(finished)
        remove(shadow)
        folders = {(self.checkout / path).resolve(): shadow / path for path in self.paths}
        moved = replace(outer, copy=True).and_first(folders)
        for source, target in folders.items():
            target.mkdir(parents=True)
            for name in set(os.listdir(source)) - _CACHES:
                moved.clone(source / name, target / name, _hard_link)
        write_whole(finished, version.encode())


def _mirror(source: Path, lender: Path, target: Path, moved: Relocation) -> None:
    """A real folder, in which tools can keep their caches, with one link for each package."""
    target.mkdir()
    for name in set(os.listdir(source)) - _CACHES:
        entry = source / name
        if entry.is_symlink() or not entry.is_dir():
            moved.rewrite(entry, target / name)
        elif name == ".bin" or name.startswith("@"):
            _mirror(entry, lender / name, target / name, moved)
        else:
            moved.borrow(lender / name, target / name)


def _remove_leftovers(copy: Path) -> None:
    for file in [file for pattern in _LEFT_BY_RUNS for file in copy.glob(pattern)]:
        if not behind_link(copy, str(file.relative_to(copy))):
            file.unlink()


def _hard_link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # another file system, or another user's file
        shutil.copy2(source, target)
