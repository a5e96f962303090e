"""Make one folder a copy of another, with the same times, copying only what differs."""

import os
import shutil
import stat
from dataclasses import dataclass, field
from pathlib import Path

from launcher.repo.files import entries, remove, stamp, status


@dataclass
class Mirror:
    untouched: dict[str, int] | None
    """The stamps that the last mirror left. With None, a file's size and time are believed."""
    stamps: dict[str, int] = field(default_factory=dict)

    def copy(self, source: str | Path, target: str | Path) -> None:
        wanted, found = os.lstat(source), status(target)
        if stat.S_ISDIR(wanted.st_mode):
            self._copy_folder(source, target, found)
        elif stat.S_ISREG(wanted.st_mode) or stat.S_ISLNK(wanted.st_mode):
            if not (found and self._is_current(str(target), wanted, found)):
                remove(target)
                shutil.copy2(source, target, follow_symlinks=False)
                found = status(target)
            self.stamps[str(target)] = stamp(found)
        else:
            remove(target)  # a socket or a pipe

    def _copy_folder(self, source: str | Path, target: str | Path, found: os.stat_result | None) -> None:
        if not (found and stat.S_ISDIR(found.st_mode)):
            remove(target)
            os.mkdir(target)
        names = {entry.name for entry in entries(source)}
        for entry in entries(target):
            if entry.name not in names:
                remove(entry.path)
        for name in names:
            self.copy(f"{source}/{name}", f"{target}/{name}")

    def _is_current(self, target: str, wanted: os.stat_result, found: os.stat_result) -> bool:
        if self.untouched is not None and self.untouched.get(target) != stamp(found):
            return False
        return _looks(wanted) == _looks(found)


def _looks(file: os.stat_result) -> tuple[int, int, int]:
    return file.st_mode, file.st_size, file.st_mtime_ns
