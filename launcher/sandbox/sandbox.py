"""The way in: one Sandbox for a launcher, and from it one Shell for each use of a worktree."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from launcher.errors import LaunchError
from launcher.repo.files import remove
from launcher.repo.git import Repo
from launcher.rules import Access
from launcher.sandbox.policy import Policy
from launcher.sandbox.probe import unavailable
from launcher.sandbox.shell import Shell
from launcher.worktrees.dependencies.installed import DependencyFinder
from launcher.worktrees.layout import Layout


class Sandbox:
    def __init__(
        self, repo: Repo, access: Access, *, enabled: bool, dependencies: DependencyFinder | None = None
    ) -> None:
        """Pass a pool's `dependencies`, to spare a second search of the checkout."""
        self.enabled = enabled
        self.policy = Policy(repo, access, dependencies or DependencyFinder(repo))

    def require(self) -> None:
        if self.enabled and (cause := unavailable(relays=bool(self.policy.reachable.allowed))):
            raise LaunchError(f"{cause} On a disposable machine, `--no-sandbox` runs workers unconfined.")

    @contextmanager
    def shell(self, worktree: Path, env: Mapping[str, str]) -> Iterator[Shell]:
        """`env` is set inside the sandbox only, since its PATH may name folders that a worker writes."""
        with ExitStack() as stack:
            # Not under TMPDIR, which can be too long for the path of a Unix socket.
            scratch = Path(tempfile.mkdtemp(prefix="launch-", dir="/tmp")).resolve()
            stack.callback(remove, scratch)
            yield Shell(self.policy, Layout(worktree.resolve(), self.enabled), env, scratch, stack)
