"""What a batch shares with the batches of its managers."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from launcher.batch.checks import Checker
from launcher.batch.sessions import Sessions
from launcher.execute.specs import Executor
from launcher.ledger.records import UnitRecord
from launcher.ledger.store import Ledger
from launcher.repo.git import Repo
from launcher.rules import Rules


@dataclass(frozen=True)
class Run:
    repo: Repo
    ledger: Ledger
    rules: Rules
    executor: Executor
    sessions: Sessions
    checker: Checker
    jobs: asyncio.Semaphore
    cores: int | None
    """How many checks are worth running at once, if not as many as there are jobs."""
    on_change: Callable[[UnitRecord], None]
