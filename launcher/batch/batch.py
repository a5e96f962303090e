"""A batch while it runs: its units, its tip and its money. Every change is in the ledger before it counts."""

import asyncio
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from launcher.batch.checks import Result
from launcher.batch.plan import Unit
from launcher.batch.stored import ACCEPTED
from launcher.batch.workshop import Workshop
from launcher.errors import LaunchError, suggestion
from launcher.ledger.records import BatchRecord, CheckRecord, Record, Status, UnitRecord
from launcher.rules import Role
from launcher.session.budget import Budget
from launcher.worktrees.pool import Worktree


@dataclass
class Run:
    """What a batch shares with the batches of its managers."""

    id: str
    budget: Budget
    outage: str | None = None
    checks: dict[tuple[str, str], asyncio.Lock] = field(default_factory=dict)

    @property
    def halt(self) -> str | None:
        """Why no session may start."""
        return self.outage or self.budget.halt


class Batch:
    def __init__(self, shop: Workshop, record: BatchRecord, run: Run) -> None:
        self.shop = shop
        self.record = record
        self.run = run
        self.units = {unit.id: unit for unit in shop.ledger.find(UnitRecord, batch=record.id)}
        self.merging = asyncio.Lock()
        self.under_inspection = False

    @property
    def under_manager(self) -> bool:
        return self.record.under_manager or self.under_inspection

    @property
    def common_checks(self) -> list[str]:
        """The checks that cover every unit."""
        return [check for check in (self.record.check_command, self.shop.rules.config.check) if check]

    def add(self, units: Iterable[Unit]) -> None:
        """An id that is given again replaces its row, unless the very same unit was accepted."""
        for unit in units:
            old = self.units.get(unit.id)
            new = UnitRecord(
                self.record.id, unit.id, unit.role, unit.task, unit.check, unit.paths, unit.after
            )
            if old and old.status in ACCEPTED and _terms(old) == _terms(new):
                continue
            if old:
                new.attempts = old.attempts
                for index in self.steps_of(old):
                    self.record.merges[index][0] = ""
            self.units[unit.id] = new
        self.shop.ledger.save(self.record, *self.units.values())

    def move(self, unit: UnitRecord, status: Status, reason: str = "", *also: Record) -> None:
        """Record the unit's new state, in one transaction with the batch and with `also`."""
        changed = status is not unit.status
        if changed and status is Status.RUNNING:
            unit.started, unit.ended = unit.started or time.time(), None
        elif unit.started and status not in (Status.WAITING, Status.RUNNING, Status.CHECKING):
            unit.ended = unit.ended or time.time()
        unit.status, unit.reason = status, reason
        self.shop.ledger.save(self.record, unit, *also)
        if changed:
            self.shop.on_change(unit)

    def accepted(self, id: str) -> UnitRecord:
        """The unit that a lead or a manager wants to send back."""
        unit = self.units.get(id)
        if unit is None:
            raise LaunchError(f"This batch has no unit `{id}` of its own.{suggestion(id, self.units)}")
        if unit.status not in ACCEPTED:
            raise LaunchError(
                f"Only accepted work can be sent back. `{id}` is {unit.status}: dispatch it anew."
            )
        return unit

    def role_of(self, unit: UnitRecord) -> Role:
        return self.shop.rules.role("manager" if unit.redone else unit.role)

    def is_goal(self, unit: UnitRecord) -> bool:
        return self.shop.rules.role(unit.role).dispatches

    def writes(self, unit: UnitRecord) -> bool:
        return unit.paths != [] and (self.shop.rules.role(unit.role).writes or self.is_goal(unit))

    def batch_under(self, unit: UnitRecord) -> BatchRecord | None:
        return self.shop.ledger.get(BatchRecord, id=unit.inner_batch)

    def rows_under(self, unit: UnitRecord) -> list[UnitRecord]:
        return self.shop.ledger.find(UnitRecord, batch=unit.inner_batch) if unit.inner_batch else []

    def steps_of(self, unit: UnitRecord) -> list[int]:
        """Where in `record.merges` the unit's work is."""
        return [index for index, (owner, _) in enumerate(self.record.merges) if owner == unit.id]

    def append(self, owner: str, commit: str) -> None:
        self.record.merges.append([owner, commit])
        self.record.tip = commit

    async def check(self, commit: str, command: str, worktree: Worktree | None = None) -> Result:
        """Run a check once for each commit; by default in a worktree that no worker has had."""
        shop, started = self.shop, time.time()
        if worktree is None:
            async with shop.slot(), shop.worktree("check") as clean:
                return await self.check(commit, command, clean)
        async with self.run.checks.setdefault((commit, command), asyncio.Lock()):
            if known := shop.ledger.get(CheckRecord, batch=self.run.id, commit_id=commit, command=command):
                return Result(command, known.exit_code, known.output)
            result = await shop.check(worktree, commit, command)
            shop.ledger.save(
                CheckRecord(
                    self.run.id, commit, command, result.exit_code, result.output, started, time.time()
                )
            )
            return result


def _terms(unit: UnitRecord) -> tuple[object, ...]:
    return unit.role, unit.task, unit.check_command, unit.paths, unit.after


def note(unit: UnitRecord, text: str) -> None:
    if text not in unit.notes:
        unit.notes.append(text)
