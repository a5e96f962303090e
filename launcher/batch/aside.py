"""Keep slow work with the ledger off the event loop, which has to answer hooks."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from launcher.ledger.store import Ledger
from launcher.repo.git import Repo

T = TypeVar("T")


async def aside(repo: Repo, work: Callable[[Ledger], T]) -> T:
    """Run `work` in a thread, with a connection of its own."""

    def with_own_ledger() -> T:
        with closing(Ledger.open(repo)) as ledger:
            return work(ledger)

    return await asyncio.to_thread(with_own_ledger)
