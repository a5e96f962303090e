"""The programs that run outside the sandbox, which must never be a worker's."""

import os
import shlex
import shutil
from pathlib import Path


def outside() -> dict[str, str]:
    """The variables for whatever starts a sandbox."""
    # A top-level bash whose input is a socket reads ~/.bashrc, which may export the keys again.
    return {"PATH": _safe_path(), "SHLVL": "5"}


def _safe_path() -> str:
    """The launcher's PATH without relative folders, which would be looked up in a worktree."""
    return os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))


def program(name: str) -> str:
    return shutil.which(name, path=_safe_path()) or f"/usr/bin/{name}"


def script(name: str) -> str:
    return Path(__file__).with_name(name).read_text()


def listed(name: str) -> list[str]:
    """The entries of one of this package's lists."""
    return [line for line in script(f"{name}.txt").splitlines() if line and not line.startswith("#")]


def relays(targets: dict[int, str]) -> str:
    """Shell code that serves each loopback port from its socat address."""
    socat = shlex.quote(program("socat"))
    calls = "".join(f"relay {socat} {port} {shlex.quote(target)}\n" for port, target in targets.items())
    return script("relay.sh") + calls
