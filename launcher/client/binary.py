"""Find the Claude Code client, and refuse one that is too old for our flags."""

import os
import re
import shutil
import subprocess
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from launcher.errors import LaunchError

OLDEST = (2, 1, 358)


def carried_client() -> Path | None:
    """The client inside claude-agent-sdk, which is looked up but never imported."""
    package = find_spec("claude_agent_sdk")
    return Path(package.origin).parent / "_bundled" / "claude" if package and package.origin else None


@cache
def find_client() -> str:
    named = os.environ.get("LAUNCH_CLAUDE")
    path = shutil.which(named) if named else shutil.which("claude") or carried_client()
    if named and not path:
        raise LaunchError(f"LAUNCH_CLAUDE names {named}, which is not an executable file.")
    if not path:
        raise LaunchError(
            "Claude Code is not installed. Put `claude` on PATH, set LAUNCH_CLAUDE, "
            "or install launch with its `client` extra."
        )
    version = client_version(str(path))
    if version < OLDEST:
        raise LaunchError(
            f"{path} is Claude Code {dotted(version)}; launch needs {dotted(OLDEST)} or later. "
            "Run `claude update`, or set LAUNCH_CLAUDE to a newer one."
        )
    return os.path.abspath(path)


def client_version(path: str) -> tuple[int, ...]:
    answer = subprocess.run([path, "--version"], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", answer.stdout)
    if not found:
        raise LaunchError(f"`{path} --version` printed no version, so it cannot be Claude Code.")
    return tuple(map(int, found.groups()))


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
