"""The three things that a session can run out of: calls, money and time."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from launcher.client.models import likely_price, price_of
from launcher.client.usage import Usage
from launcher.ledger.records import SessionRecord
from launcher.rules import Limits
from launcher.wording import dollars


def call_limit(tier: str, limits: Limits) -> int | None:
    return {"manager": limits.manager_calls, "worker": limits.worker_calls}.get(tier)


class Calls:
    """Counts in the session's record, so that the count survives a crash."""

    def __init__(self, record: SessionRecord, limit: int | None) -> None:
        self._record = record
        self._limit = limit
        self._counted: set[str] = set()
        self.warned = False
        """The model has seen a denial, so a further call is defiance and not a parallel call."""

    @property
    def exceeded(self) -> bool:
        return self._limit is not None and self._record.budget_calls > self._limit

    @property
    def cause(self) -> str:
        return f"its budget of {self._limit} tool calls is spent"

    def count(self, call_ids: Iterable[str]) -> None:
        new = set(call_ids) - self._counted
        self._counted |= new
        self._record.calls += len(new)
        self._record.budget_calls += len(new)
        self._record.peak_calls = max(self._record.peak_calls, self._record.budget_calls)

    def renew(self) -> None:
        self._record.budgets += self._record.budget_calls > 0
        self._record.budget_calls = 0
        self.warned = False


@dataclass
class Budget:
    """The money of one batch or review, which all of its sessions share."""

    limit: float
    spent: float = 0.0

    @property
    def halt(self) -> str | None:
        if self.spent < self.limit:
            return None
        return f"max_usd is spent ({dollars(self.spent)} of {dollars(self.limit)})"


def charge_for(usage: Usage) -> float:
    """A model whose price is unknown is charged a likely one, so that the cap still holds."""
    return usage.at(price_of(usage.model) or likely_price(usage.model))


class Clock:
    """Rings once it has run for its time. It does not run while the session waits for others."""

    def __init__(self, seconds: float, ring: Callable[[], None]) -> None:
        self._left = seconds
        self._ring = ring
        self._timer: asyncio.TimerHandle | None = None

    def start(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(self._left, self._ring)

    def stop(self) -> None:
        if self._timer:
            self._left = self._timer.when() - asyncio.get_running_loop().time()
            self._timer.cancel()
            self._timer = None

    def extend(self, seconds: float) -> None:
        with self.paused():
            self._left += seconds

    @contextmanager
    def paused(self) -> Iterator[None]:
        running = self._timer is not None
        self.stop()
        try:
            yield
        finally:
            if running:
                self.start()
