"""A machine's jobs, which all launchers share. Each is a lock, so one that dies frees its own."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from launcher.locks import Lock
from launcher.places import state_home

_POLL_SECONDS = 0.05


class Jobs:
    def __init__(self, machine: str, count: int) -> None:
        folder = state_home() / "cluster" / machine
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._files = [folder / f"job-{number}" for number in range(count)]

    async def take(self) -> Lock:
        return await first_free(self._files)

    def busy(self) -> int:
        return sum(map(_is_held, self._files))


async def first_free(files: Sequence[Path]) -> Lock:
    """Unlike waiting for a lock in a thread, this can be cancelled."""
    while True:
        for file in files:
            if lock := Lock.if_free(file):
                return lock
        await asyncio.sleep(_POLL_SECONDS)


def _is_held(file: Path) -> bool:
    lock = Lock.if_free(file)
    if lock:
        lock.release()
    return lock is None
