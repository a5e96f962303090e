"""What all batches of one launcher share: job slots, worktrees and the sandbox."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, nullcontext
from pathlib import Path
from typing import Literal, Self

from launcher.batch import checks
from launcher.batch.checks import Result
from launcher.ledger.records import UnitRecord
from launcher.repo.git import Repo, require_room
from launcher.rules import Rules
from launcher.sandbox import Sandbox
from launcher.session.host import Host
from launcher.session.process import in_thread
from launcher.worktrees.pool import Pool, Worktree


class Slot:
    """One of `jobs`. A manager lends its slot while it waits, or `--jobs 1` would deadlock."""

    def __init__(self, slots: asyncio.Semaphore) -> None:
        self._slots = slots
        self._held = False

    async def hold(self) -> None:
        self._held = self._held or await self._slots.acquire()

    async def __aenter__(self) -> Self:
        await self.hold()
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._release()

    @asynccontextmanager
    async def lent(self) -> AsyncIterator[None]:
        self._release()
        yield
        await self.hold()

    def _release(self) -> None:
        if self._held:
            self._slots.release()
        self._held = False


class Workshop:
    def __init__(self, host: Host, repo: Repo, rules: Rules, *, sandboxed: bool) -> None:
        self.host = host
        self.ledger = host.ledger
        self.repo = repo
        self.rules = rules
        self.pool = Pool(repo, sandboxed=sandboxed)
        self.sandbox = Sandbox(repo, rules.config.sandbox, enabled=sandboxed, survey=self.pool.survey)
        self.on_change: Callable[[UnitRecord], None] = lambda unit: None
        self._slots = asyncio.Semaphore(rules.config.jobs)
        self._ports = asyncio.Lock() if rules.config.sandbox.local_ports else nullcontext()
        self._rooms: dict[str, tuple[Worktree, AsyncExitStack]] = {}
        self._readers: Counter[str] = Counter()
        self._opening_room = asyncio.Lock()

    def slot(self) -> Slot:
        return Slot(self._slots)

    @asynccontextmanager
    async def worktree(
        self, kind: Literal["work", "check"], prefer: str | None = None
    ) -> AsyncIterator[Worktree]:
        with ExitStack() as stack:

            def lease() -> Worktree:
                worktree = self.pool.lease(kind, Path(prefer) if prefer else None)
                stack.callback(worktree.release)
                return worktree

            yield await in_thread(lease)

    @asynccontextmanager
    async def reading_room(self, commit: str) -> AsyncIterator[Worktree]:
        """One worktree, without dependencies, for all sessions that read a commit and cannot write."""
        self._readers[commit] += 1
        try:
            async with self._opening_room, AsyncExitStack() as stack:
                if commit not in self._rooms:
                    worktree = await stack.enter_async_context(self.worktree("work"))
                    await in_thread(worktree.reset, commit, dependencies=False)
                    self._rooms[commit] = worktree, stack.pop_all()
            yield self._rooms[commit][0]
        finally:
            self._readers[commit] -= 1
            if not self._readers[commit] and commit in self._rooms:
                await self._rooms.pop(commit)[1].aclose()

    async def prepare(self, worktree: Worktree, commit: str) -> Result | None:
        """Make the worktree hold `commit`, its dependencies and nothing else. Returns a failed `setup`."""
        await in_thread(worktree.reset, commit)
        setup, minutes = self.rules.config.setup, self.rules.config.check_minutes
        if not setup or not await in_thread(worktree.needs_setup, setup):
            return None
        with self.sandbox.cell(worktree.path, worktree.env()) as cell:
            result = await checks.run(self.host.runtime, setup, cell.setup(setup), worktree.path, minutes)
        if not result.passed:
            return result
        await in_thread(worktree.keep_setup, setup)
        return None

    async def check(self, worktree: Worktree, commit: str, command: str) -> Result:
        if failed_setup := await self.prepare(worktree, commit):
            return failed_setup
        async with self._ports:  # two suites must not share one database
            with self.sandbox.cell(worktree.path, worktree.env()) as cell:
                minutes = self.rules.config.check_minutes
                result = await checks.run(
                    self.host.runtime, command, cell.command(command), worktree.path, minutes
                )
                if not result.passed:  # which is no verdict on the work if there was no room to write
                    require_room(worktree.path, cell.scratch)
        return result
