"""A batch's state and its one writer. A change counts only once it is in the ledger."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace

from launcher.batch import ladder
from launcher.batch.merging import steps_of
from launcher.batch.statuses import ACCEPTED, AT_WORK, CHANGED_EXPECTATION, waiting_for
from launcher.ledger.records import AttemptRecord, BatchRecord, Status, Step, UnitRecord
from launcher.ledger.store import Ledger
from launcher.rules import Role, Rules

Change = BatchRecord | UnitRecord | AttemptRecord


class BatchState:
    """The records are frozen. Read one again after every `await`, since another task may have replaced it."""

    def __init__(
        self, ledger: Ledger, rules: Rules, record: BatchRecord, on_change: Callable[[UnitRecord], None]
    ) -> None:
        self._ledger = ledger
        self._rules = rules
        self._on_change = on_change
        self.record = record
        self.units = {unit.id: unit for unit in ledger.find(UnitRecord, batch=record.id)}

    def save(self, *changes: Change) -> None:
        """Store all of the changes or none. They may include rows of a batch below this one."""
        timed = [_timed(change) if isinstance(change, UnitRecord) else change for change in changes]
        self._ledger.save(*timed)
        for change in timed:
            if isinstance(change, BatchRecord) and change.id == self.record.id:
                self.record = change
            elif isinstance(change, UnitRecord) and change.batch == self.record.id:
                old, self.units[change.id] = self.units.get(change.id), change
                if old and old.status is not change.status:
                    self._on_change(change)

    def add(self, ordered: Iterable[UnitRecord]) -> None:
        """An id that is given again replaces its row, unless the very same unit was accepted."""
        merges, units = self.record.merges, []
        for new in ordered:
            old = self.units.get(new.id)
            if old is None:
                units.append(new)
            elif old.status in ACCEPTED and _order_of(old) == _order_of(new):
                continue
            elif ladder.takes_over(old, new):
                inherited = replace(new, commit_id=old.commit_id, dropped=old.dropped)
                units.append(replace(inherited, attempts=old.attempts, kept_steps=len(self.steps_of(old))))
            else:
                merges = [Step("", step.commit) if step.unit == old.id else step for step in merges]
                units.append(replace(new, attempts=old.attempts))
        held_up = [
            each for unit in units if unit.id in self.units for each in waiting_for(unit.id, self.units)
        ]
        freed = [replace(each, status=Status.WAITING) for each in held_up]
        self.save(replace(self.record, merges=merges), *freed, *units)

    def advanced(self, step: Step | None) -> BatchRecord:
        """The batch with one more step, for the caller to save."""
        if step is None:
            return self.record
        return replace(self.record, tip=step.commit, merges=[*self.record.merges, step])

    def as_base(self, commit: str) -> str | None:
        """`commit`, if it is the user's own base: one with no work of a unit or a manager in it."""
        outermost = (
            self._ledger.get(BatchRecord, id=self.record.parent) if self.record.parent else self.record
        )
        return commit if outermost and commit == outermost.base else None

    def steps_of(self, unit: UnitRecord) -> list[int]:
        return steps_of(self.record, unit.id)

    def with_status(self, status: Status) -> list[UnitRecord]:
        return [unit for unit in self.units.values() if unit.status is status]

    def attempts_of(self, unit: UnitRecord) -> list[AttemptRecord]:
        return self._ledger.find(AttemptRecord, batch=unit.batch, unit=unit.id)

    def batch_under(self, unit: UnitRecord) -> BatchRecord | None:
        return self._ledger.get(BatchRecord, id=unit.inner_batch) if unit.inner_batch else None

    def rows_under(self, unit: UnitRecord) -> list[UnitRecord]:
        return self._ledger.find(UnitRecord, batch=unit.inner_batch) if unit.inner_batch else []

    def goal_over(self, row: UnitRecord) -> UnitRecord | None:
        return next((unit for unit in self.units.values() if unit.inner_batch == row.batch), None)

    def is_questioned(self, unit: UnitRecord) -> bool:
        """Whether it, or a row under it, has been sent back for changing existing tests."""
        return unit.questioned or any(row.doubt in CHANGED_EXPECTATION for row in self.rows_under(unit))

    @property
    def common_checks(self) -> list[str]:
        """The checks that cover every unit."""
        return list(dict.fromkeys(filter(None, (self.record.check_command, self._rules.config.check))))

    def role_of(self, unit: UnitRecord) -> Role:
        return self._rules.role("manager" if unit.redone else unit.role)

    def is_goal(self, unit: UnitRecord) -> bool:
        return self._rules.role(unit.role).dispatches

    def writes(self, unit: UnitRecord) -> bool:
        return unit.paths != [] and (self._rules.role(unit.role).writes or self.is_goal(unit))


def _timed(unit: UnitRecord) -> UnitRecord:
    if unit.status is Status.RUNNING:
        return replace(unit, started=unit.started or time.time(), ended=None)
    if unit.started and not unit.ended and unit.status not in AT_WORK:
        return replace(unit, ended=time.time())
    return unit


def _order_of(unit: UnitRecord) -> tuple[object, ...]:
    return unit.role, unit.task, unit.check_command, unit.paths, unit.after, unit.tests_commit, unit.refactor
