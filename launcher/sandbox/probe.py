"""Find out whether the sandbox runs here, by running it."""

import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from launcher.sandbox import bubblewrap, seatbelt, seccomp
from launcher.sandbox.programs import program
from launcher.sandbox.system import system_paths
from launcher.sandbox.view import View

_INSTALLERS = {
    "apt-get": "apt-get install",
    "dnf": "dnf install",
    "pacman": "pacman -S",
    "zypper": "zypper install",
    "apk": "apk add",
}
_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_OUR_PROFILE = "/etc/apparmor.d/launch-bwrap"
# From 25.04. It claims the same program, and forbids one sandbox inside another.
_UBUNTUS_PROFILE = Path("/etc/apparmor.d/bwrap-userns-restrict")


def unavailable(*, relays: bool = False) -> str | None:
    """Why the sandbox cannot run on this machine and what to do about it; None if it can."""
    system = View.of(readable=system_paths())
    if sys.platform == "darwin":
        failure = _failure(seatbelt.confine(system, (), network=False))
        return failure and f"sandbox-exec fails ({failure}). Start launch outside any other sandbox."
    if sys.platform != "linux" or platform.machine() not in seccomp.MACHINES:
        return "The sandbox needs macOS, or Linux (WSL 2 will do) on x86-64 or ARM64."
    return _missing_packages(relays) or _why_bubblewrap_fails(system)


def _missing_packages(relays: bool) -> str | None:
    needed = {"bwrap": "bubblewrap"}
    if relays:  # to opened hosts and ports
        needed["socat"] = "socat"
    missing = [package for name, package in needed.items() if not shutil.which(name)]
    if not missing:
        return None
    installer = next(filter(shutil.which, _INSTALLERS), "apt-get")
    command = f"sudo {_INSTALLERS[installer]} {' '.join(missing)}"
    return f"The sandbox needs {' and '.join(missing)}. Install with `{command}`."


def _why_bubblewrap_fails(system: View) -> str | None:
    with tempfile.TemporaryDirectory() as name:
        # One inside another, as for a worker's shell.
        scratch = Path(name)
        outer = bubblewrap.show_at(scratch, scratch, scratch)
        inner = bubblewrap.confine(system, Path, own=scratch, tmp=scratch, home=scratch, network=False)
        failure = _failure([*outer, *inner])
    return failure and f"bubblewrap cannot make a sandbox here ({failure}). {_remedy()}"


def _failure(words: list[str]) -> str | None:
    ran = subprocess.run(
        [*words, "/bin/sh", "-c", ":"], stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
    )
    return (ran.stderr.strip() or f"exit {ran.returncode}") if ran.returncode else None


def _remedy() -> str:
    if not (_APPARMOR.exists() and _APPARMOR.read_text().strip() == "1"):
        return "It needs unprivileged user namespaces, which a container or a hardened kernel may forbid."
    profile = f"abi <abi/4.0>, profile launch-bwrap {program('bwrap')} flags=(unconfined) {{ userns, }}"
    steps = [f"echo '{profile}' | sudo tee {_OUR_PROFILE}", f"sudo apparmor_parser -r {_OUR_PROFILE}"]
    if _UBUNTUS_PROFILE.exists():
        disable = f"sudo ln -sf {_UBUNTUS_PROFILE} /etc/apparmor.d/disable/"
        steps = [f"sudo apparmor_parser -R {_UBUNTUS_PROFILE}", disable, *steps]
    return f"AppArmor keeps it from user namespaces. Allow them with `{'; '.join(steps)}`."
