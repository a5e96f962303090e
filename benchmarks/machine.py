"""What the figures were measured on."""

import os
import platform
import re
import subprocess
from pathlib import Path

from benchmarks.peers import NPM, PYPI
from benchmarks.stage import CLIENT


def describe() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    programs = {"Claude Code": CLIENT, "git": "git", "Node": "node"}
    versions = {"Python": platform.python_version()} | {name: _version(it) for name, it in programs.items()}
    return (
        f"- Hardware: {os.cpu_count()} cores of {model[1] if model else platform.machine()}, "
        f"{memory:.0f} GiB, {platform.system()}. Load average at the start: {os.getloadavg()[0]:.1f}.\n"
        f"- Software: {_listed(versions)}.\n"
        f"- Peers: {_listed(PYPI | NPM)}.\n"
    )


def _version(program: str) -> str:
    printed = subprocess.check_output([program, "--version"], env={"PATH": os.environ["PATH"]}, text=True)
    return str(re.findall(r"\d+(?:\.\d+)+", printed)[0])


def _listed(versions: dict[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in versions.items())
