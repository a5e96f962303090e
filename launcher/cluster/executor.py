"""The executor for several machines. Managers stay on this one, where their tools are."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import replace

from launcher.client.stream import Ending, Outcome, Placed
from launcher.cluster.fitness import Fitness, Trial, grade_of
from launcher.cluster.fleet import Fleet, NoMachine
from launcher.cluster.folder import Folder
from launcher.cluster.link import LinkLost
from launcher.cluster.project import describe
from launcher.cluster.remote import Remote, Turn, machine_of
from launcher.errors import LaunchError
from launcher.execute.results import CheckResult, CouldNotRun, Passed
from launcher.execute.specs import MOST_LOSSES, AttemptResult, AttemptSpec, CheckSpec, Executor
from launcher.repo.git import GitError, Repo
from launcher.rules.config import Config
from launcher.session.headless import Supervisor
from launcher.session.process import in_thread, together, uninterrupted
from launcher.wording import cut
from launcher.worktrees.dependencies.installed import INCLUDE
from launcher.worktrees.worktree import Saved

_WAIT_FOR_CONVERSATION_SECONDS = 120
"""Only the machine that ran a session has its conversation. Elsewhere it starts anew, from its files."""


class _Lost(LaunchError):
    """The machine died, was cut off or broke down. Another can take over."""


class ClusterExecutor:
    def __init__(
        self, home: Executor, folder: Folder, repo: Repo, config: Config, *, sandboxed: bool
    ) -> None:
        self._home, self._repo, self._config, self._sandboxed = home, repo, config, sandboxed
        self._fleet = Fleet(folder, repo, config.cluster_jobs, self._tell)
        self.jobs = self._fleet.jobs
        self.on_notice: Callable[[str], None] = lambda text: None
        self.on_check: Callable[[str], None] = lambda machine: None
        """Called in the task that asked for the check."""
        self._fitness = Fitness()
        self._trying: defaultdict[tuple[str, str], asyncio.Lock] = defaultdict(asyncio.Lock)
        self._complaints: dict[tuple[str, str], str] = {}
        """By machine and command."""
        self._at_work: dict[str, Remote] = {}
        """By session."""

    def require_ready(self) -> None:
        self._home.require_ready()

    async def connect(self) -> None:
        """Before each batch. Raises if no machine can work."""
        self._fleet.project = await in_thread(describe, self._repo, self._config, sandboxed=self._sandboxed)
        if self._fleet.is_idle:  # the machines may have been mended, and this batch has checks of its own
            self._fitness = Fitness()
            self._complaints.clear()
        await self._fleet.connect()
        if (self._repo.root / INCLUDE).is_file() and not self._config.cluster_include:
            self._tell(
                f"The files in {INCLUDE} stay here. `cluster_include = true` in launch.toml sends them."
            )

    async def close(self) -> None:
        await self._fleet.close()

    async def check(self, spec: CheckSpec) -> CheckResult:
        trial = self._fitness.first_trial(spec)
        is_first_run = spec.commit == trial.spec.commit and not trial.results
        if spec.is_common and is_first_run and (everywhere := await self._try_everywhere(trial)):
            return everywhere
        losses = 0
        while True:
            try:
                if result := await self._check_somewhere(spec):
                    return result
            except _Lost:
                losses += 1
                if losses == MOST_LOSSES:
                    raise

    async def attempt(self, spec: AttemptSpec, supervisor: Supervisor) -> AttemptResult:
        if spec.turn.tools:
            return await self._attempt_at_home(spec, supervisor)
        try:
            while True:
                if result := await self._attempt_somewhere(spec, supervisor):
                    return result
        except _Lost as loss:
            return await _lost(supervisor, loss)

    async def save(self, session: str) -> Saved | None:
        if session not in self._at_work:
            return await self._home.save(session)
        with suppress(LinkLost):
            return await self._at_work[session].save(session)
        return None

    async def move(self, session: str, commit: str) -> None:
        await self._home.move(session, commit)

    async def rescue(self) -> None:
        """Each machine rescues its own, when its link opens."""
        await self._home.rescue()

    async def _try_everywhere(self, trial: Trial) -> CheckResult | None:
        """All build the base at once, and none can pass its own lack off as the base's fault."""

        async def try_on(name: str) -> None:
            with suppress(_Lost, NoMachine):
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
        preferred = [machine_of(spec.place) or ""] if spec.place else list(trials[-1].results)
        async with self._job(trials, preferred) as remote:
            result = await self._run(remote, spec)
            if isinstance(result, Passed) or await self._is_fit(remote, self._fitness.for_a_failure(spec)):
                return result
        return None

    async def _attempt_somewhere(self, spec: AttemptSpec, supervisor: Supervisor) -> AttemptResult | None:
        """None if the machine turns out to be unfit. It runs the checks before its worker is paid."""
        trials = list(self._fitness.common) if spec.ref else []
        if spec.ref and spec.check:
            trials.append(self._fitness.first_trial(CheckSpec(spec.head or spec.commit, spec.check)))
        if spec.turn.resume and spec.machine:
            preferred, patience = [spec.machine], _WAIT_FOR_CONVERSATION_SECONDS
        else:
            preferred, patience = list(trials[-1].results) if trials else [], 0
        async with self._job(trials, preferred, patience) as remote:
            if not await self._is_fit(remote, trials):
                return None
            for trial in trials:
                if trial.missing_on(remote.name):
                    raise NoMachine(f"On {remote.name}, {trial.complaint(remote.name)}.")
            return await self._attempt_on(remote, spec, supervisor)

    async def _attempt_on(self, remote: Remote, spec: AttemptSpec, supervisor: Supervisor) -> AttemptResult:
        if spec.turn.resume and spec.machine != remote.name:
            forgotten = Ending(Outcome.FORGOTTEN, f"{remote.name} does not have the conversation")
            return AttemptResult(await supervisor.on_end(forgotten), "")
        turn = Turn(supervisor, spec.ref)
        await supervisor.on_news(Placed(remote.name))
        self._at_work[spec.turn.session] = remote
        try:
            with self._minding(remote):
                result = await remote.attempt(spec, turn)
        except _Lost as loss:
            saved = Saved(turn.saved, (), (), ()) if turn.saved else None
            return replace(await _lost(supervisor, loss), saved=saved)
        finally:
            del self._at_work[spec.turn.session]
        if result.ending.outcome is not Outcome.OUTAGE:
            return result
        # Each machine has its own sign-in and its own quota, so another may well go on.
        cause = f"on {remote.name}, {result.ending.text}"
        if not self._fleet.ready.keys() - {remote.name}:
            return replace(result, ending=replace(result.ending, text=cause))
        self._fleet.refuse(remote.name, result.ending.text)
        return replace(result, ending=Ending(Outcome.LOST, cause))

    async def _attempt_at_home(self, spec: AttemptSpec, supervisor: Supervisor) -> AttemptResult:
        """Without the scheduler a manager could start nobody, so it ends with it."""
        watching = asyncio.create_task(self._fleet.fail_with_the_scheduler())
        working = asyncio.create_task(self._home.attempt(spec, supervisor))
        try:
            await asyncio.wait([watching, working], return_when=asyncio.FIRST_COMPLETED)
        finally:
            watching.cancel()
            working.cancel()
            await uninterrupted(asyncio.gather(watching, working, return_exceptions=True))
        if working.cancelled():
            watching.result()
        return working.result()

    @asynccontextmanager
    async def _job(
        self, trials: Sequence[Trial], preferred: Sequence[str], patience: float = 0
    ) -> AsyncIterator[Remote]:
        try:
            async with self._fleet.job(
                lambda name: self._allows(name, trials), preferred, patience
            ) as remote:
                yield remote
        except NoMachine as error:
            commands = {trial.spec.command for trial in trials}
            causes = [text for (_, command), text in self._complaints.items() if command in commands]
            raise NoMachine("\n".join([str(error), *causes])) from error

    def _allows(self, name: str, trials: Sequence[Trial]) -> bool:
        return not any(trial.bars(name, self._fleet.ready) for trial in trials)

    async def _is_fit(self, remote: Remote, trials: Sequence[Trial]) -> bool:
        for trial in trials:
            await self._try(remote, trial)
            self._complain(remote.name, trial)
            if not self._allows(remote.name, [trial]):
                return False
        return True

    async def _try(self, remote: Remote, trial: Trial) -> None:
        async with self._trying[remote.name, trial.spec.command]:
            while trial.is_due(remote.name):
                await self._run(remote, trial.spec, trial)

    async def _run(self, remote: Remote, spec: CheckSpec, trial: Trial | None = None) -> CheckResult:
        self.on_check(remote.name)
        with self._minding(remote):
            result = await remote.check(spec)
        self._fitness.record(remote.name, spec, result, trial)
        if isinstance(result, CouldNotRun):
            return replace(result, cause=f"on {remote.name}, {result.cause}")
        return result

    @contextmanager
    def _minding(self, remote: Remote) -> Iterator[None]:
        """Tell a machine's own failures from those of the work."""
        try:
            yield
        except LinkLost:
            self._fleet.lose(remote)
            raise _Lost(f"the machine {remote.name} was lost") from None
        except GitError as error:
            raise GitError(f"on {remote.name}, {error}") from error
        except LaunchError as error:  # such as a full disk
            self._fleet.refuse(remote.name, str(error))
            raise _Lost(f"on {remote.name}, {error}") from error

    def _complain(self, name: str, trial: Trial) -> None:
        cause = trial.complaint(name)
        if cause and (name, trial.spec.command) not in self._complaints:
            self._complaints[name, trial.spec.command] = f"{name} cannot run a check: {cut(cause, 1000)}"
            self._tell(self._complaints[name, trial.spec.command])

    def _tell(self, text: str) -> None:
        self.on_notice(text)


async def _lost(supervisor: Supervisor, loss: _Lost) -> AttemptResult:
    return AttemptResult(await supervisor.on_end(Ending(Outcome.LOST, str(loss))), "")
