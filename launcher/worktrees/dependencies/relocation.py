"""Carry dependencies from the checkout to a worktree, and point them away from the checkout."""

import os
import re
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

_LARGEST_SCRIPT = 1 << 20


@dataclass(frozen=True)
class Relocation:
    """Carries files from the checkout to a worktree, so that what named the one names the other."""

    moves: Mapping[Path, Path]
    """The first that matches applies."""
    copy: bool
    """Whether third-party packages are copied. Otherwise they are linked."""
    seen: Callable[[Path], Path] = Path
    """Where commands find what lies at a path: see `Layout`."""

    def and_first(self, moves: Mapping[Path, Path]) -> "Relocation":
        return replace(self, moves={**moves, **self.moves})

    def path(self, old: Path) -> Path:
        # The second spelling catches a checkout that was reached through a link when it was installed.
        for spelling in (os.path.normpath(old), os.path.realpath(old)):
            for source, target in self.moves.items():
                if f"{spelling}/".startswith(f"{source}/"):
                    return self.seen(target) / Path(spelling).relative_to(source)
        return old

    def text(self, content: bytes) -> bytes:
        spellings = {
            os.fsencode(spell(str(source))): os.fsencode(spell(str(self.seen(target))))
            for source, target in self.moves.items()
            for spell in (quote, str)
        }
        whole_path = rb"(?<![\w.-])(?:%b)(?=[/'\":\r\n]|$)" % b"|".join(map(re.escape, spellings))
        return re.sub(whole_path, lambda match: spellings[match[0]], content)

    def link(self, source: Path, target: Path) -> None:
        """Make the symbolic link `source` again at `target`."""
        target.symlink_to(self.path(source.parent / source.readlink()))

    def rewrite(self, source: Path, target: Path, edit: Callable[[bytes], bytes] = bytes) -> None:
        """Carry a script or a settings file, with the paths in it changed. Anything else is borrowed."""
        if source.is_symlink() or not source.is_file() or source.stat().st_size > _LARGEST_SCRIPT:
            return self.borrow(source, target)
        content = source.read_bytes()
        target.write_bytes(content if b"\0" in content else edit(self.text(content)))
        return shutil.copymode(source, target)

    def borrow(self, source: Path, target: Path) -> None:
        """Carry a third-party package as it is."""
        if self.copy or source.is_symlink():
            self.clone(source, target, shutil.copy2)
        else:
            target.symlink_to(self.seen(source))

    def clone(self, source: Path, target: Path, carry: Callable[[str, str], object]) -> None:
        """Make a tree again, with its links relocated and its files brought by `carry`."""
        if source.is_symlink():
            self.link(source, target)
        elif source.is_file():
            carry(str(source), str(target))
        elif source.is_dir():
            target.mkdir()
            for entry in list(os.scandir(source)):
                if entry.is_file(follow_symlinks=False):
                    carry(entry.path, f"{target}/{entry.name}")
                else:
                    self.clone(Path(entry), target / entry.name, carry)
