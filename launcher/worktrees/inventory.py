"""What a worktree held when it was pristine, so that later differences are found without reading it all.

git's index notices edits to tracked files. The inventory notices the rest: new entries of any kind
(git never lists a nested `.git` or a socket), changed folders, and edits to extras. It relies on
the inode's change time, which no program can set back.
"""

import os
import stat
import time
from collections.abc import Collection, Container
from dataclasses import dataclass, field
from pathlib import Path

from launcher.repo.files import entries, owner, stamp, status

# git compares times in whole seconds, so it misses a `chmod` in the second that it wrote the file.
_YOUNG_NS = 1_100_000_000


@dataclass(frozen=True)
class Drift:
    added: list[str]
    """New entries, outermost only, including any that took the place of one of another kind."""
    damaged: list[str]
    """Folders that are gone, and watched files that are gone or changed."""
    entered: list[str]
    """Folders that changed in any way."""


@dataclass
class Inventory:
    folders: dict[str, tuple[int, int, str]] = field(default_factory=dict)
    """Stamp, mode, and names joined by slashes. A folder comes before those inside it; the root is ""."""
    files: dict[str, int] = field(default_factory=dict)
    """The stamps of extras, and of files that are too young for git to vouch for."""

    def drift(self, root: Path) -> Drift:
        """Compare `root` with the inventory. Folders get their permissions back on the way."""
        top, added, entered, gone = f"{root}/", [], [], set[str]()
        for folder, (was, mode, listing) in self.folders.items():
            found = None if gone and owner(folder, gone) else status(top + folder)
            if not (found and stat.S_ISDIR(found.st_mode)):
                gone.add(folder)
            elif stamp(found) != was:
                entered.append(folder)
                if found.st_mode != mode:
                    os.chmod(top + folder, stat.S_IMODE(mode))
                names = set(listing.split("/"))
                for entry in entries(top + folder):
                    path = _join(folder, entry.name)
                    if entry.name not in names or entry.is_dir(follow_symlinks=False) != (
                        path in self.folders
                    ):
                        added.append(path)
        changed = [
            path
            for path, was in self.files.items()
            if (gone and owner(path, gone)) or stamp(status(top + path)) != was
        ]
        return Drift(added, [*gone, *changed], entered)

    def forget(self, roots: Collection[str]) -> None:
        """Have `record` look afresh at these paths and everything in them."""
        if not roots:
            return
        self.folders = {path: known for path, known in self.folders.items() if not owner(path, roots)}
        self.files = {path: known for path, known in self.files.items() if not owner(path, roots)}
        for parent in {path.rpartition("/")[0] for path in roots} & self.folders.keys():
            self.folders[parent] = 0, 0, ""

    def record(self, root: Path, extras: Container[str]) -> None:
        """Take `root` as it stands to be pristine, listing only the folders that changed."""
        top, young = f"{root}/", time.time_ns() - _YOUNG_NS
        known, self.folders = self.folders, {}
        inside: dict[str, list[str]] = {}
        for folder in filter(None, known):
            inside.setdefault(folder.rpartition("/")[0], []).append(folder)
        watched: dict[str, list[str]] = {}
        for path in self.files:
            watched.setdefault(path.rpartition("/")[0], []).append(path)
        stamps, self.files = self.files, {}
        queue = [""]
        for folder in queue:
            found = os.lstat(top + folder)
            if folder in known and known[folder][0] == stamp(found):
                self.folders[folder] = known[folder]
                queue += inside.get(folder, ())
                files = watched.get(folder, [])
                if files and owner(folder, extras):
                    self.files |= {path: stamps[path] for path in files}
                    continue
            else:
                listing, files = entries(top + folder), []
                self.folders[folder] = stamp(found), found.st_mode, "/".join(each.name for each in listing)
                for entry in listing:
                    (queue if entry.is_dir(follow_symlinks=False) else files).append(
                        _join(folder, entry.name)
                    )
            in_an_extra = bool(files and owner(folder, extras))
            for path in files:
                found = os.lstat(top + path)
                if in_an_extra or path in extras or found.st_ctime_ns > young:
                    self.files[path] = stamp(found)


def let_clock_tick(probe: Path) -> None:
    """Wait for the file system's coarse clock, so that the next change gets a later time than the last."""
    probe.touch()
    started = probe.stat().st_ctime_ns
    probe.touch()
    while probe.stat().st_ctime_ns == started:
        time.sleep(0.001)
        probe.touch()


def _join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name
