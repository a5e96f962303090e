"""Worktrees from the pool, made ready for a session or a check."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, ExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path

from launcher.execute.commands import run_command
from launcher.execute.leasing import Leasing
from launcher.execute.results import CouldNotRun, Failed, Obstacle
from launcher.rules.config import Config
from launcher.sandbox import Hints, Sandbox, Shell
from launcher.session.process import in_thread
from launcher.session.runtime import Runtime
from launcher.worktrees.pool import Pool, Worktree


class Workspaces:
    def __init__(self, runtime: Runtime, pool: Pool, sandbox: Sandbox, config: Config) -> None:
        self._runtime = runtime
        # In a new pool, the first jobs must make their worktrees and use them before they hand them on.
        self._leasing = Leasing(pool, patience=4 * pool.seconds_to_make_one())
        self._sandbox = sandbox
        self._config = config
        self.sandboxed = sandbox.enabled
        self.dependencies = pool.dependencies
        self._shared: dict[str, tuple[Worktree, AsyncExitStack]] = {}
        self._readers: Counter[str] = Counter()
        self._opening_shared = asyncio.Lock()

    def own(self, prefer: str | None = None) -> AbstractAsyncContextManager[Worktree]:
        return self._leasing.lease(Path(prefer) if prefer else None)

    @asynccontextmanager
    async def shared(self, commit: str) -> AsyncIterator[Worktree]:
        """One worktree, without dependencies, for all sessions that read a commit and cannot write."""
        self._readers[commit] += 1
        try:
            async with self._opening_shared, AsyncExitStack() as stack:
                if commit not in self._shared:
                    worktree = await stack.enter_async_context(self.own())
                    await in_thread(worktree.reset, commit, dependencies=False)
                    self._shared[commit] = worktree, stack.pop_all()
            yield self._shared[commit][0]
        finally:
            self._readers[commit] -= 1
            if not self._readers[commit] and commit in self._shared:
                _, lease = self._shared.pop(commit)
                await lease.aclose()

    @asynccontextmanager
    async def shell(self, worktree: Worktree) -> AsyncIterator[Shell]:
        """Opening and closing a shell touch the disk, so neither is done on the loop that answers hooks."""
        stack = ExitStack()
        try:
            yield await in_thread(
                lambda: stack.enter_context(self._sandbox.shell(worktree.path, worktree.env()))
            )
        finally:
            await in_thread(stack.close)

    async def prepare(self, worktree: Worktree, commit: str, head: str | None = None) -> CouldNotRun | None:
        """Make the worktree hold `commit`, its dependencies and nothing else."""
        await in_thread(worktree.reset, commit, head=head)
        setup, minutes = self._config.setup, self._config.check_minutes
        if not setup or not await in_thread(worktree.needs_setup, setup):
            return None
        async with self.shell(worktree) as shell:
            command = await in_thread(shell.setup, setup)
            result = await run_command(self._runtime, setup, command, worktree.path, minutes)
        if isinstance(result, Failed):
            failure = await in_thread(explained, result, command.hints)
            return CouldNotRun(Obstacle.SETUP, f"the setup command {failure.evidence}")
        if isinstance(result, CouldNotRun):
            return result
        await in_thread(worktree.keep_setup, setup)
        return None


def explained(failure: Failed, hints: Hints) -> Failed:
    found = hints.about(failure.output)
    lines = "".join(f"\n[launch] {hint}" for hint in found)
    return replace(failure, output=failure.output + lines, hints=tuple(found))
