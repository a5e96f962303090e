"""Warm builds: what a check built on a batch's base, and each worktree's private copy of it."""

import json
import os
import re
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from uuid import uuid4

from launcher.locks import Lock
from launcher.repo.files import behind_link, is_folder, remove, status, write_whole
from launcher.worktrees.built import Build
from launcher.worktrees.layout import Layout
from launcher.worktrees.mirror import Mirror
from launcher.worktrees.shelf import Shelf, flat_name
from launcher.worktrees.staleness import Difference, written_since

_CACHES = (".cache", ".cargo/registry", ".gradle", ".m2/repository", "go/pkg/mod")
"""Under the private HOME. Their tools look things up by content or by version, so nothing goes stale."""
_NEEDS_A_CLEAN_FOLDER = re.compile(r"\bmkdir\s+(?!-\w*p|--parents)")
_SECOND_NS = 10**9


@dataclass(frozen=True)
class Loan:
    """The outputs that a worktree was given."""

    outputs: dict[str, bool] = field(default_factory=dict)
    difference: Difference = field(default_factory=lambda: Difference([], [], []))
    time_ns: int = 0

    def bears_out(self, root: Path, *, passed: bool, may_blame: bool = True) -> bool:
        """Whether a check's result can stand without a second run from cold."""
        unknown = [path for path, tracks in self.outputs.items() if not tracks]
        if not unknown or not self.difference.written:
            return True
        if not passed:
            return not (may_blame or self.difference.sources)
        return self.difference.was_compiled(written_since(root, unknown, self.time_ns))


class WarmBuilds:
    """One for each pool."""

    def __init__(self, folder: Path, settings: str) -> None:
        """Builds that were made under other `settings` are not used."""
        self._folder, self._settings = folder, settings
        self._launcher = str(uuid4())

    def for_command(self, command: str) -> "WarmBuild":
        """Commands share a build unless they set options such as `CFLAGS=-O0`, which make overlooks."""
        options = sorted(re.findall(r"\w+=[^=\s]\S*", command))
        name = flat_name(repr([self._settings, options]))
        return WarmBuild(self._folder / name, self._launcher, not _NEEDS_A_CLEAN_FOLDER.search(command))

    def discard(self) -> None:
        for lock in self._folder.glob("*.lock"):
            with Lock.wait_for(lock):
                remove(lock.with_suffix("") / "build.json")
                remove(lock.with_suffix(""))


@dataclass(frozen=True)
class WarmBuild:
    folder: Path
    launcher: str
    takes_outputs: bool

    def lock(self, *, shared: bool) -> Lock:
        self.folder.parent.mkdir(exist_ok=True)
        return Lock.wait_for(self.folder.with_suffix(".lock"), shared=shared)

    def read(self) -> Build | None:
        try:
            return Build(**json.loads((self.folder / "build.json").read_bytes()))
        except FileNotFoundError:
            return None

    def keep(self, layout: Layout, build: Build) -> None:
        """A second check on one base adds to what the first has built."""
        with self.lock(shared=False):
            earlier = self.read() or replace(build, outputs={})
            made = list(build.outputs)
            if earlier.outputs and (earlier.launcher, earlier.base) == (build.launcher, build.base):
                if (earlier.commit, earlier.seen_at) != (build.commit, build.seen_at):
                    return
                build = replace(earlier, outputs=earlier.outputs | build.outputs)
            remove(self.folder / "build.json")  # so that half a copy is never taken for whole
            for gone in earlier.outputs.keys() - build.outputs.keys():
                remove(self.folder / "outputs" / flat_name(gone))
            mirror = Mirror(untouched=None)
            for path, copy in self._places(layout.worktree, made, "outputs"):
                mirror.copy(path, copy)
            for path, copy in self._places(layout.home, _caches_in(layout.home), "caches"):
                mirror.copy(path, copy)
            write_whole(self.folder / "build.json", json.dumps(asdict(build)).encode())

    def has_outputs_for(self, build: Build, layout: Layout) -> bool:
        return self.takes_outputs and bool(build.outputs) and build.seen_at == str(layout.cwd)

    def plan(self, build: Build, layout: Layout, sources: dict[str, str]) -> Loan:
        """Which outputs are of use to a worktree that holds these files."""
        difference = Difference.between({path: each[0] for path, each in build.sources.items()}, sources)
        if difference.spoils_every_build(build.given_tests):
            return Loan()
        if build.has_custom_rules and difference.has_data:
            return Loan()
        outputs = build.outputs
        # Since an earlier launcher, the user may have changed an input that lies outside the repository.
        if build.launcher != self.launcher or difference.spoils_an_unknown_build(build.words_of_its_rules):
            outputs = {path: tracks for path, tracks in outputs.items() if tracks}
        root = layout.worktree
        if any(status(root / path) or behind_link(root, path) for path in outputs):
            return Loan()
        return Loan(outputs, difference, time.time_ns())

    def copy_to(self, layout: Layout, outputs: Iterable[str]) -> None:
        shelf = Shelf(layout)
        mirror = Mirror(shelf.read_stamps())
        caches = [name for name in _CACHES if (self.folder / "caches" / flat_name(name)).exists()]
        places = [
            *self._places(layout.worktree, outputs, "outputs"),
            *self._places(layout.home, caches, "caches"),
        ]
        for path, kept in places:
            shelf.take(path)
            mirror.copy(kept, path)
        shelf.record([path for path, _ in places], mirror.stamps)

    def _places(self, root: Path, paths: Iterable[str], kind: str) -> list[tuple[Path, Path]]:
        (self.folder / kind).mkdir(parents=True, exist_ok=True)
        return [(root / path, self.folder / kind / flat_name(path)) for path in paths]


def set_times(root: Path, build: Build, difference: Difference) -> None:
    """Give each file the time at which it was built from, and a changed one a time after the build."""
    times = {path: time_ns for path, (_, time_ns) in build.sources.items()}
    changed = [*difference.written, *difference.unnamed_readers(times)]
    # Some tools compare whole seconds, and make complains of a time in the future.
    latest = max((times.get(path, 0) for path in changed), default=0)
    time.sleep(min(max(latest + _SECOND_NS - time.time_ns(), 0), _SECOND_NS) / _SECOND_NS)
    times |= dict.fromkeys(changed, max(time.time_ns(), latest + _SECOND_NS))
    for path, time_ns in times.items():
        found = status(root / path)
        if found and found.st_mtime_ns != time_ns:
            os.utime(root / path, ns=(time_ns, time_ns), follow_symlinks=False)


def _caches_in(home: Path) -> list[str]:
    """A link among them leads to the user's own store."""
    return [name for name in _CACHES if not behind_link(home, name) and is_folder(home / name)]
