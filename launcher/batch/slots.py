"""The `jobs` that all batches of one launcher share."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Self


class Slot:
    """One job. Whoever waits for other jobs lends it meanwhile, or `--jobs 1` would deadlock."""

    def __init__(self, jobs: asyncio.Semaphore) -> None:
        self._jobs = jobs
        self._held = False

    async def hold(self) -> None:
        if not self._held:
            await self._jobs.acquire()
            self._held = True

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
            self._jobs.release()
        self._held = False
