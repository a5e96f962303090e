"""Find out whether the sandbox runs here, by running it."""

import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from launcher.sandbox import bubblewrap, seatbelt, seccomp
from launcher.sandbox.policy import Policy
from launcher.sandbox.programs import program

_INSTALLERS = {
    "apt-get": "apt-get install",
    "dnf": "dnf install",
    "pacman": "pacman -S",
    "zypper": "zypper install",
    "apk": "apk add",
}
_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


def unavailable() -> str | None:
    """Why the sandbox cannot run on this machine and what to do about it; None if it can."""
    if sys.platform == "darwin":
        failure = _failure(seatbelt.confine(Policy(()), (), network=False))
        return failure and f"sandbox-exec fails ({failure}). Start launch outside any other sandbox."
    if sys.platform != "linux" or platform.machine() not in seccomp.MACHINES:
        return "The sandbox needs macOS, or Linux (WSL 2 will do) on x86-64 or ARM64."
    needed = {"bwrap": "bubblewrap", "socat": "socat"}
    if missing := [package for name, package in needed.items() if not shutil.which(name)]:
        installer = next((words for name, words in _INSTALLERS.items() if shutil.which(name)), None)
        command = f"sudo {installer or _INSTALLERS['apt-get']} {' '.join(missing)}"
        return f"The sandbox needs {' and '.join(missing)}. Install with `{command}`."
    with tempfile.TemporaryDirectory() as scratch:
        # One inside another, as for the client's shell and for a check with opened ports.
        failure = _failure(bubblewrap.confine(Policy(()), Path(scratch), Path(scratch, "gate")))
    return failure and f"bubblewrap cannot make a sandbox here ({failure}). {_remedy()}"


def _failure(words: list[str]) -> str | None:
    ran = subprocess.run(
        [*words, "/bin/sh", "-c", ":"], stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
    )
    return (ran.stderr.strip() or f"exit {ran.returncode}") if ran.returncode else None


def _remedy() -> str:
    if _APPARMOR.exists() and _APPARMOR.read_text().strip() == "1":
        profile = f"abi <abi/4.0>, profile bwrap {program('bwrap')} flags=(unconfined) {{ userns, }}"
        return (
            "AppArmor keeps it from user namespaces. Allow them with "
            f"`echo '{profile}' | sudo tee /etc/apparmor.d/bwrap && sudo systemctl reload apparmor`."
        )
    return "It needs unprivileged user namespaces, which a container or a hardened kernel may forbid."
