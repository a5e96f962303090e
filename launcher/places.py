"""Where launch keeps things outside any repository."""

import os
from pathlib import Path


def packaged() -> Path:
    """The folder that holds the shipped `agents/`, `protocol/` and `hooks/`."""
    package = Path(__file__).parent
    return package / "data" if (package / "data").is_dir() else package.parent


def state_home() -> Path:
    """Trust records and session tokens. No worker or check may read it."""
    return _home("XDG_STATE_HOME", ".local/state")


def cache_home() -> Path:
    """Worktrees and review rooms: large, and safe to delete when nothing is running."""
    return _home("XDG_CACHE_HOME", ".cache")


def _home(variable: str, default: str) -> Path:
    return (Path(os.environ.get(variable) or Path.home() / default) / "launch").resolve()
