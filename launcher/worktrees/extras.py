"""What a worktree holds besides its commit: a dependency, an included file, a submodule's files."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Extra:
    path: str
    """Where it goes, relative to the worktree."""
    version: str
    """It is placed again when this changes."""
    place: Callable[[Path], object]
