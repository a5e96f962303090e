"""Run checks and record each run. A pass is remembered; a failure has to repeat before it is believed."""

import asyncio
import time
from collections import defaultdict
from contextvars import ContextVar
from dataclasses import replace

from launcher.client.activity import Activity, Kind
from launcher.errors import LaunchError
from launcher.execute.missing import missing_program
from launcher.execute.output import Count
from launcher.execute.results import CouldNotRun, Failed, Obstacle, Passed, Ran
from launcher.execute.specs import CheckSpec, Executor
from launcher.ledger import activity
from launcher.ledger.records import CheckRecord
from launcher.ledger.store import Ledger

RUNS = 2
RUNS_IF_FLAKY = 6
_RUNS_IF_SUSPENDED = 3


checked_for: ContextVar[tuple[str, str | None] | None] = ContextVar("checked_for", default=None)
"""The batch and the unit in whose log the checks of this task appear."""


class NoVerdict(LaunchError):
    """A check could not tell whether the work is right. Nobody is blamed, and a resume runs it again."""


class SetupFailed(NoVerdict):
    pass


class Checker:
    """One for a batch and the batches of its managers. The caller holds a job's slot."""

    def __init__(self, executor: Executor, ledger: Ledger, batch: str) -> None:
        self._executor = executor
        self._ledger = ledger
        self._batch = batch
        self._running: defaultdict[tuple[str, str], asyncio.Lock] = defaultdict(asyncio.Lock)
        self._failed: set[tuple[str, str]] = set()
        self.flaky: set[str] = set()
        """The commands that have both failed and passed on one commit."""
        self.skip_hints: dict[str, tuple[str, ...]] = {}
        """For each command, why its latest pass may have skipped tests."""

    async def baseline(self, spec: CheckSpec) -> Ran:
        """One run, before anyone is paid. Refuses a check whose program is not installed."""
        async with self._running[spec.commit, spec.command]:
            result = self.remembered(spec) or await self._last_failure_or_run(spec)
        if isinstance(result, Failed):
            program = missing_program(spec.command, result.exit_code, result.output)
            if program:
                self._failed.discard((spec.commit, spec.command))
                raise NoVerdict(
                    f"the check `{spec.command}` needs `{program}`, which is not installed where checks run. "
                    + (" ".join(result.hints) or "Install it, or correct the check")
                )
        return result

    async def witness(self, spec: CheckSpec) -> Ran:
        """How a check that passes with some work fares without it. A failure here blames nobody."""
        async with self._running[spec.commit, spec.command]:
            if known := self.remembered(spec) or self._confirmed_failure(spec):
                return known
            self._log(f"tries `{spec.command}` without the work, where it should fail")
            earlier = 1 if (spec.commit, spec.command) in self._failed else 0
            return self._confirm(spec, await self._repeat(spec, earlier))

    async def verdict(self, spec: CheckSpec) -> Ran:
        """Run a check for which someone may be blamed. No earlier failure counts."""
        spec = replace(spec, may_blame=True)
        async with self._running[spec.commit, spec.command]:
            result = self.remembered(spec) or await self._repeat(spec)
            if isinstance(result, Failed) and (good := self._last_good_commit(spec.command)):
                await self.require_passing(replace(spec, commit=good))
                # The surroundings are fine now, but they may not have been a moment ago.
                result = await self._repeat(spec, RUNS - 1)
            return self._confirm(spec, result)

    async def standing_verdict(self, spec: CheckSpec) -> Ran:
        """A verdict that is not sought again once it is confirmed."""
        return self.remembered(spec) or self._confirmed_failure(spec) or await self.verdict(spec)

    async def require_passing(self, spec: CheckSpec) -> None:
        """Run a check afresh where it has passed before."""
        first = await self.run(spec)
        if isinstance(first, Failed) and isinstance(again := await self._repeat(spec, 1), Failed):
            self._failed.discard((spec.commit, spec.command))
            raise NoVerdict(
                f"{again.summary}, and now fails on {spec.commit[:10]} too, where it had passed. "
                f"Something outside the repository has changed:\n\n{again.output[-600:]}".strip()
            )

    async def require_setup(self, commit: str) -> None:
        result = await self._executor.check(CheckSpec(commit, "true"))
        if isinstance(result, CouldNotRun):
            raise SetupFailed(result.cause)

    def remembered(self, spec: CheckSpec) -> Passed | None:
        for record in self._records(spec):
            if isinstance(result := _result_of(record, spec.command), Passed):
                return result
        return None

    async def run(self, spec: CheckSpec) -> Ran:
        """One fresh run."""
        for _ in range(_RUNS_IF_SUSPENDED):
            self._log(f"runs `{spec.command}` on {spec.commit[:10]}")
            started, result = time.time(), await self._executor.check(spec)
            if not isinstance(result, CouldNotRun):
                self._record(spec, result, started)
                self._log(result.evidence if isinstance(result, Failed) else f"`{spec.command}` passed")
                return result
            if result.obstacle is Obstacle.SETUP:
                raise SetupFailed(result.cause)
            cause = result.cause
            if result.obstacle is Obstacle.HIDDEN:
                break
        raise NoVerdict(cause)

    async def _last_failure_or_run(self, spec: CheckSpec) -> Ran:
        if (spec.commit, spec.command) in self._failed:
            return _result_of(self._records(spec)[-1], spec.command)
        return await self.run(spec)

    async def _repeat(self, spec: CheckSpec, failures: int = 0) -> Ran:
        """Run it until it passes or has failed often enough, given so many `failures` so far."""
        while True:
            result = await self.run(spec)
            failures += 1
            needed = RUNS_IF_FLAKY if spec.command in self.flaky else RUNS
            if isinstance(result, Passed) or failures >= needed:
                return result

    def _log(self, text: str) -> None:
        batch, unit = checked_for.get() or (self._batch, None)
        activity.log(self._ledger, batch, unit, Activity(Kind.CHECK, text))

    def _record(self, spec: CheckSpec, result: Ran, started: float) -> None:
        if isinstance(result, Failed):
            self._failed.add((spec.commit, spec.command))
        elif (spec.commit, spec.command) in self._failed:
            self.flaky.add(spec.command)
        if isinstance(result, Passed):
            self.skip_hints[spec.command] = result.hints
        run = max((record.run for record in self._records(spec)), default=0) + 1
        record = CheckRecord(
            self._batch, spec.commit, spec.command, result.exit_code, result.output, started, time.time(), run
        )
        if result.count:
            record = replace(record, tests=result.count.ran, skipped=result.count.skipped)
        self._ledger.save(record)

    def _confirm(self, spec: CheckSpec, result: Ran) -> Ran:
        if isinstance(result, Failed) and self._last_good_commit(spec.command):
            self._ledger.save(replace(self._records(spec)[-1], confirmed=True))
        return result

    def _confirmed_failure(self, spec: CheckSpec) -> Ran | None:
        confirmed = (record for record in self._records(spec) if record.confirmed)
        return next((_result_of(record, spec.command) for record in confirmed), None)

    def _last_good_commit(self, command: str) -> str | None:
        record = self._ledger.latest(CheckRecord, batch=self._batch, command=command, exit_code=0)
        return record.commit_id if record else None

    def _records(self, spec: CheckSpec) -> list[CheckRecord]:
        found = self._ledger.find(CheckRecord, batch=self._batch, command=spec.command, commit_id=spec.commit)
        return [record for record in found if record.run]


def _result_of(record: CheckRecord, command: str) -> Ran:
    """`command` is the whole one: the record's may have had a secret taken out."""
    count = None if record.tests is None else Count(record.tests, record.skipped or 0)
    if record.exit_code == 0:
        return Passed(command, record.output, count)
    return Failed(command, record.exit_code, record.output, count)
