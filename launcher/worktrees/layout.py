"""Where a worktree's parts lie on disk, and where the commands that run in it see them.

Builds record absolute paths. So on Linux every worktree of a repository is mounted at one and the same
path, and a build that was made in one is valid in all.
"""

import os
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

_SEEN_BY_ALL = "here"


@dataclass(frozen=True)
class Layout:
    worktree: Path
    sandboxed: bool

    @cached_property
    def slot(self) -> Path:
        """The folder of the pool that holds this worktree and its records."""
        return self.worktree.parent

    @cached_property
    def records(self) -> Path:
        """The launcher's. A command reaches only the three folders below."""
        return self.slot / ".launch"

    @cached_property
    def git_dir(self) -> Path:
        return self.records / "git"

    @cached_property
    def home(self) -> Path:
        return self.records / "home"

    @cached_property
    def shadow(self) -> Path:
        """Read-only packages for a Node project with workspaces."""
        return self.records / "shadow"

    @cached_property
    def cwd(self) -> Path:
        """Where a worker or a check finds the worktree."""
        return self.seen(self.worktree)

    @cached_property
    def is_mounted(self) -> bool:
        return self.sandboxed and sys.platform == "linux"

    def seen(self, path: Path) -> Path:
        """Where a worker or a check finds `path`."""
        slot = str(self.slot)
        if self.is_mounted and f"{path}/".startswith(f"{slot}/"):  # pathlib takes ten times as long
            return Path(f"{os.path.dirname(slot)}/{_SEEN_BY_ALL}{str(path).removeprefix(slot)}")
        return path
