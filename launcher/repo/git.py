"""Find a repository, and run git in it."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from launcher.errors import LaunchError

# Hooks and the file monitor are commands that a worker may have written.
_NO_HOOKS = ("-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false")


class GitError(LaunchError):
    """git failed, or found no repository."""


@dataclass(frozen=True)
class Repo:
    root: Path
    common_dir: Path
    """The folder that all worktrees of the repository share: usually `.git`."""

    @classmethod
    def find(cls, start: Path | None = None) -> "Repo":
        start = start or Path.cwd()
        found = _query(start, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
        if found.returncode:
            cause = os.fsdecode(found.stderr).strip().removeprefix("fatal: ")
            raise GitError(f"{start}: {cause}. Run launch inside a git checkout (`git init` makes one).")
        root, common_dir = os.fsdecode(found.stdout).splitlines()
        return cls(Path(root), Path(common_dir))

    @property
    def data_dir(self) -> Path:
        """Where launch keeps this repository's ledger and locks."""
        return self.common_dir / "launch"

    def git(self, *args: str, env: Mapping[str, str] | None = None, cwd: Path | None = None) -> str:
        """Run git with hooks off, and return its output without the last newline."""
        from git import Git, GitCommandError

        try:
            return Git(cwd or self.root).execute(["git", *_NO_HOOKS, *args], env=env)  # type: ignore
        except GitCommandError as error:
            raise GitError(f"git {args[0]} failed:{error.stderr}") from error

    def query(self, *args: str, stdin: bytes = b"") -> bytes | None:
        """Ask git a read-only question; None if it has no answer.

        For the commit hook and for starting a lead, where importing GitPython would double the wait.
        """
        answer = _query(self.root, *args, stdin=stdin)
        return None if answer.returncode else answer.stdout


def _query(cwd: Path, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["git", *args], cwd=cwd, input=stdin, capture_output=True)
