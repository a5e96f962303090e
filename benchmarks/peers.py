"""Install each peer on first use, in a folder of its own outside the repository."""

import subprocess
import sys
from pathlib import Path

from launcher.places import cache_home
from launcher.terminal import say

PYPI = {"cli-agent-orchestrator": "2.5.4", "pre-commit": "4.7.0", "gtrex": "1.1.0"}
NPM = {"lefthook": "2.3.3", "ccusage": "18.0.11"}


def installed(name: str) -> Path:
    """A virtual environment, or a folder with `node_modules`."""
    version = (PYPI | NPM)[name]
    folder = cache_home().with_name("launch-bench") / f"{name}-{version}"
    if not (folder / "installed").exists():
        say(f"Installing {name} {version} into {folder}...")
        if name in PYPI:
            uv = [sys.executable, "-m", "uv", "--quiet"]
            subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, folder], check=True)
            install = ["pip", "install", "--compile-bytecode", "--python", str(folder), f"{name}=={version}"]
            subprocess.run([*uv, *install], check=True)
        else:
            # lefthook's install script would put its hooks into the current repository.
            npm = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", str(folder)]
            subprocess.run([*npm, f"{name}@{version}"], check=True)
        (folder / "installed").touch()
    return folder
