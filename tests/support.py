"""Drive git and `launch` as a user does."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from tests import forked

PROJECT = Path(__file__).parent.parent
LAUNCH = [sys.executable, "-m", "launcher"]


def launch(*args, cwd=None, code=0, stdin=""):
    """Run `launch`, and assert its exit code unless `code` is None."""
    args = [*map(str, args)]
    if any(name.startswith(("PYTHON", "LC_")) for name in os.environ):  # only a new interpreter heeds these
        result = subprocess.run([*LAUNCH, *args], cwd=cwd, input=stdin, capture_output=True, text=True)
    else:
        result = forked.run(args, cwd, stdin)
    assert code in (None, result.returncode), f"exit {result.returncode}\n{result.stdout}\n{result.stderr}"
    return result


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


@dataclass
class Checkout:
    path: Path

    def git(self, *args):
        result = subprocess.run(["git", *map(str, args)], cwd=self.path, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout.rstrip("\n")

    def write(self, files):
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files=None, message="Change files"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "-m", message)

    def launch(self, *args, **options):
        return launch(*args, cwd=self.path, **options)
