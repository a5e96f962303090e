"""Hand out worktrees in turn. In a large repository, waiting for one is often quicker than making one."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path

from launcher.session.process import in_thread
from launcher.worktrees.pool import Pool, Worktree


class Leasing:
    def __init__(self, pool: Pool, patience: float) -> None:
        """A job makes a new worktree once it has waited `patience` seconds for a used one."""
        self._pool = pool
        self._patience = patience
        self._queue = asyncio.Lock()
        self._released = asyncio.Event()

    @asynccontextmanager
    async def lease(self, prefer: Path | None) -> AsyncIterator[Worktree]:
        leased = ExitStack()
        try:
            yield await self._wait_for_one(prefer, leased)
        finally:
            try:
                await in_thread(leased.close)
            finally:
                self._released.set()

    async def _wait_for_one(self, prefer: Path | None, leased: ExitStack) -> Worktree:
        def take(lease: Callable[[Path | None], Worktree | None]) -> Worktree | None:
            # Noted in the thread, so that a job that is cancelled meanwhile still hands it back.
            if worktree := lease(prefer):
                leased.callback(worktree.release)
            return worktree

        deadline = time.monotonic() + self._patience
        async with self._queue:
            while True:
                self._released.clear()
                seconds_left = deadline - time.monotonic()
                lease = self._pool.lease_idle if seconds_left > 0 else self._pool.lease
                if worktree := await in_thread(take, lease):
                    return worktree
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._released.wait(), seconds_left)
