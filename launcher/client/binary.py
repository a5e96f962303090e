"""Find the Claude Code client, and refuse one that is too old for our flags."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from launcher.errors import LaunchError

# Earlier clients lack MCP tasks, so a person could not talk to a lead while its batch runs.
OLDEST = (2, 1, 317)


def carried_client() -> Path | None:
    """The client inside claude-agent-sdk, which is looked up but never imported."""
    package = find_spec("claude_agent_sdk")
    return Path(package.origin).parent / "_bundled" / "claude" if package and package.origin else None


@cache
def find_client() -> str:
    """The one that LAUNCH_CLAUDE names; else the one on PATH or, if that is too old, the carried one."""
    named = os.environ.get("LAUNCH_CLAUDE")
    if named and not shutil.which(named):
        raise LaunchError(f"LAUNCH_CLAUDE names {named}, which is not an executable file.")
    places = [shutil.which(named)] if named else [shutil.which("claude"), carried_client()]
    too_old = []
    for path in (str(place) for place in places if place):
        version = client_version(path)
        if version >= OLDEST:
            return os.path.abspath(path)
        too_old.append(f"{path} is Claude Code {dotted(version)}; launch needs {dotted(OLDEST)} or later.")
    if named:
        raise LaunchError(f"{too_old[0]} Run `claude update`, or change LAUNCH_CLAUDE.")
    problem = too_old[0] if too_old else "Claude Code is not installed."
    raise LaunchError(
        f"{problem} This gives launch a client of its own:\n  {install_command('claude-agent-sdk')}"
    )


def install_command(package: str) -> str:
    """A command that adds the newest release of a package to launch's own environment."""
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return f"pipx inject --force git-launch {package}"
    if find_spec("pip"):
        return shlex.join([sys.executable, "-m", "pip", "install", "--upgrade", package])
    return shlex.join(["uv", "pip", "install", "--python", sys.executable, "--upgrade", package])


def sign_in_advice() -> str:
    return f"Set ANTHROPIC_API_KEY, or sign in with: {shlex.join([find_client(), 'auth', 'login'])}"


def client_version(path: str) -> tuple[int, ...]:
    answer = subprocess.run([path, "--version"], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", answer.stdout)
    if not found:
        raise LaunchError(f"`{path} --version` printed no version, so it cannot be Claude Code.")
    return tuple(map(int, found.groups()))


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
