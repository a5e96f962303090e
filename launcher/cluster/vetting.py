"""Give a check only to a machine that can run it, and believe its failure only there."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from launcher.cluster.fitness import Fitness, Trial, grade_of
from launcher.cluster.fleet import Fleet, MachineLost, NoMachine
from launcher.cluster.remote import Remote, machine_of
from launcher.execute.results import CheckResult, CouldNotRun, Passed
from launcher.execute.specs import MOST_LOSSES, AttemptSpec, CheckSpec
from launcher.session.process import together
from launcher.wording import cut

_COMPLAINT_CHARACTERS = 1000


class Vetting:
    def __init__(self, fleet: Fleet, tell: Callable[[str], None], on_check: Callable[[str], None]) -> None:
        self._fleet, self._tell, self._on_check = fleet, tell, on_check
        self._fitness = Fitness()
        self._trying: defaultdict[tuple[str, str], asyncio.Lock] = defaultdict(asyncio.Lock)
        self._complaints: dict[tuple[str, str], str] = {}
        """By machine and command."""

    async def check(self, spec: CheckSpec) -> CheckResult:
        trial = self._fitness.first_trial(spec)
        is_first_run = spec.commit == trial.spec.commit and not trial.results
        if spec.is_common and is_first_run and (best := await self._try_everywhere(trial)):
            return best
        losses = 0
        while True:
            try:
                if result := await self._check_somewhere(spec):
                    return result
            except MachineLost:
                losses += 1
                if losses == MOST_LOSSES:
                    raise

    @asynccontextmanager
    async def job_for(self, spec: AttemptSpec, patience: float) -> AsyncIterator[Remote]:
        """A job on a machine that has run the unit's checks. It waits `patience` for the session's own."""
        trials = self._fitness.for_an_attempt(spec)
        if spec.turn.resume and spec.machine:
            preferred = [spec.machine]
        else:
            preferred, patience = list(trials[-1].results) if trials else [], 0
        while True:
            async with self._job(trials, preferred, patience) as remote:
                if await self._is_fit(remote, trials):
                    _require_programs(remote.name, trials)
                    yield remote
                    return

    async def _try_everywhere(self, trial: Trial) -> CheckResult | None:
        """All build the base at once, and none can pass its own lack off as the base's fault."""

        async def try_on(name: str) -> None:
            with suppress(MachineLost, NoMachine):
                async with self._fleet.job(lambda each: each == name, (), return_seconds=0) as remote:
                    await self._try(remote, trial)

        names = list(self._fleet.ready)
        await together(map(try_on, names))
        await together(try_on(name) for name in names if trial.is_due(name))
        for name in names:
            self._complain(name, trial)
        return max(map(trial.best_of, trial.results), key=grade_of, default=None)

    async def _check_somewhere(self, spec: CheckSpec) -> CheckResult | None:
        """None if it failed on a machine whose failures turn out to mean nothing."""
        trials = self._fitness.for_a_failure(spec)
        preferred = [machine_of(spec.place)] if spec.place else list(trials[-1].results)
        async with self._job(trials, preferred) as remote:
            result = await self._run(remote, spec)
            if isinstance(result, Passed) or await self._is_fit(remote, self._fitness.for_a_failure(spec)):
                return result
        return None

    @asynccontextmanager
    async def _job(
        self, trials: Sequence[Trial], preferred: Sequence[str], patience: float = 0
    ) -> AsyncIterator[Remote]:
        def is_allowed(name: str) -> bool:
            return not any(trial.bars(name, self._fleet.ready) for trial in trials)

        try:
            async with self._fleet.job(is_allowed, preferred, patience) as remote:
                yield remote
        except NoMachine as error:
            commands = {trial.spec.command for trial in trials}
            causes = [text for (_, command), text in self._complaints.items() if command in commands]
            raise NoMachine("\n".join([str(error), *causes])) from error

    async def _is_fit(self, remote: Remote, trials: Sequence[Trial]) -> bool:
        for trial in trials:
            await self._try(remote, trial)
            self._complain(remote.name, trial)
            if trial.bars(remote.name, self._fleet.ready):
                return False
        return True

    async def _try(self, remote: Remote, trial: Trial) -> None:
        async with self._trying[remote.name, trial.spec.command]:
            while trial.is_due(remote.name):
                await self._run(remote, trial.spec, trial)

    async def _run(self, remote: Remote, spec: CheckSpec, trial: Trial | None = None) -> CheckResult:
        self._on_check(remote.name)
        with self._fleet.minding(remote):
            result = await remote.check(spec)
        self._fitness.record(remote.name, spec, result, trial)
        for name in self._fitness.without_setup(spec.command):
            self._fleet.refuse(name, "`setup` fails there, and not on another machine.")
        if isinstance(result, CouldNotRun):
            return replace(result, cause=f"on {remote.name}, {result.cause}")
        return result

    def _complain(self, name: str, trial: Trial) -> None:
        cause = trial.complaint(name)
        if cause and (name, trial.spec.command) not in self._complaints:
            complaint = f"{name} cannot run a check: {cut(cause, _COMPLAINT_CHARACTERS)}"
            self._complaints[name, trial.spec.command] = complaint
            self._tell(complaint)


def _require_programs(name: str, trials: Sequence[Trial]) -> None:
    """No machine has them. A resumed batch may not have found that out for itself."""
    if any(trial.missing_on(name) for trial in trials):
        raise NoMachine("No machine can run the checks.")
