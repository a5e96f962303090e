"""Bring a batch to rest: a task for each open unit, the final check, and a status."""

import asyncio
import sys
import time
from collections.abc import Sequence
from dataclasses import replace

from launcher.batch import statuses
from launcher.batch.final import FinalCheck
from launcher.batch.findings import Gatherer
from launcher.batch.inspection import Inspection, to_inspect
from launcher.batch.ladder import Ladder
from launcher.batch.run import Run
from launcher.batch.scheduler import Scheduler
from launcher.batch.sending_back import Comments, sent_back
from launcher.batch.state import BatchState
from launcher.batch.statuses import AT_WORK
from launcher.batch.tip import Tip
from launcher.batch.trials import Trials
from launcher.batch.unit_task import UnitTask
from launcher.errors import LaunchError
from launcher.execute.specs import CheckSpec
from launcher.ledger.records import BatchRecord, Status, UnitRecord


class Runner:
    def __init__(self, run: Run, record: BatchRecord, settling: "dict[str, Runner]") -> None:
        """`settling` holds the runners that are at work, by batch. Those of its managers share it."""
        self._run = run
        self.settling = settling
        self.state = BatchState(run.ledger, run.rules, record, run.on_change)
        self._tip = Tip(run.repo, run.ledger, self.state)
        self._trials = Trials(run.repo, self.state, run.checker)
        cores = asyncio.Semaphore(run.cores or sys.maxsize)
        self._gatherer = Gatherer(run.repo, self.state, run.checker, self._trials, run.jobs, cores)
        self._scheduler = Scheduler(self.state, self._climb)
        self._under_manager = record.under_manager

    async def settle(self, *, retry: bool = True) -> None:
        """With `retry`, PARTIAL units go on too. However this ends, the batch can be resumed."""
        state = self.state
        running = replace(state.record, status=Status.RUNNING, reason="", ended=None)
        state.save(running, *(statuses.reopened(unit, retry=retry) for unit in state.units.values()))
        stop: str | None = "interrupted"
        red_checks: list[str] = []
        self.settling[running.id] = self
        try:
            red_checks = await self._run_to_rest()
            stop = await self._inspect()
            if state.with_status(Status.WAITING):  # they were taken up during the inspection
                red_checks = await self._run_to_rest()
        except (LaunchError, OSError) as error:
            stop = str(error)
        finally:
            self.settling.pop(running.id, None)
            self._conclude(stop, red_checks)

    async def cancel(self, id: str) -> None:
        def mark() -> None:
            self.state.save(statuses.cancelled(self.state.units[id]))

        if self.state.units[id].status not in AT_WORK:
            raise LaunchError(f"`{id}` is {self.state.units[id].status}, so there is nothing to stop.")
        await self._scheduler.end_task(id, mark)

    def take_up(self, units: Sequence[UnitRecord]) -> None:
        """Save units as waiting again, and with them the units that they held up."""
        freed = []
        for unit in units:
            siblings = {each.id: each for each in self._run.ledger.find(UnitRecord, batch=unit.batch)}
            freed += [
                replace(each, status=Status.WAITING) for each in statuses.waiting_for(unit.id, siblings)
            ]
        self.state.save(*freed, *units)
        self._scheduler.look_again()

    def add(self, units: Sequence[UnitRecord]) -> None:
        self.state.add(units)
        self._scheduler.look_again()

    def send_back(self, comments: Comments) -> None:
        """`settle` then reworks them."""
        self.state.save(*sent_back(self._run.ledger, self.state, self._ladder, comments))

    @property
    def _ladder(self) -> Ladder:
        return Ladder(self._run.rules.limits.send_backs, may_redo=not self._under_manager)

    async def _run_to_rest(self) -> list[str]:
        """Returns a description of each common check that fails."""
        await self._try_common_checks()
        final = FinalCheck(
            self._run.repo, self.state, self._run.checker, self._gatherer, self._tip, self._ladder
        )
        while True:
            await self._scheduler.run()
            self.state.save(*statuses.to_judge_again(self.state.units.values()))
            red_checks = await final.run()
            if red_checks is not None and not self.state.with_status(Status.WAITING):
                return red_checks

    async def _try_common_checks(self) -> None:
        """They run before any worker is paid, so that one that cannot run costs nothing."""
        state = self.state
        if any(state.writes(unit) and not unit.session for unit in state.with_status(Status.WAITING)):
            tip = state.record.tip
            specs = [
                CheckSpec(tip, command, base=state.as_base(tip), is_common=not state.record.parent)
                for command in state.common_checks
            ]
            await self._gatherer.as_jobs(map(self._run.checker.baseline, specs))

    async def _climb(self, id: str) -> None:
        task = UnitTask(self._run, self.state, self._tip, self._trials, self._ladder, self._open_inner, id)
        await task.climb()

    def _open_inner(self, run: Run, record: BatchRecord) -> "Runner":
        return Runner(run, record, self.settling)

    async def _inspect(self) -> str | None:
        """Returns what stopped the inspection, if anything did."""
        units = [] if self._under_manager else to_inspect(self.state, self._run.rules.limits.manager_at)
        if not units:
            return None
        self._under_manager = True
        return await Inspection(self._run, self).inspect(units)

    def _conclude(self, stop: str | None, red_checks: list[str]) -> None:
        units = [statuses.stopped(unit, stop or "") for unit in self.state.units.values()]
        if any(unit.status is Status.PARTIAL for unit in units):
            stop = stop or self._run.sessions.halt
        batch = statuses.concluded(self.state.record, units, stop=stop, red_checks=red_checks)
        self.state.save(replace(batch, ended=time.time()), *units)
