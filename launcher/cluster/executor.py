"""The executor for several machines. Managers stay on this one, where their tools are."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from launcher.client.stream import Ending, Outcome, Placed
from launcher.cluster.fleet import Fleet, MachineLost
from launcher.cluster.folder import Folder
from launcher.cluster.link import LinkLost
from launcher.cluster.project import describe
from launcher.cluster.remote import Remote, Turn
from launcher.cluster.vetting import Vetting
from launcher.execute.results import CheckResult
from launcher.execute.specs import AttemptResult, AttemptSpec, CheckSpec, Executor
from launcher.repo.git import Repo
from launcher.rules.config import Config
from launcher.session.headless import Supervisor
from launcher.session.process import in_thread, uninterrupted
from launcher.worktrees.dependencies.installed import INCLUDE
from launcher.worktrees.worktree import Saved

_WAIT_FOR_CONVERSATION_SECONDS = 120
"""Only the machine that ran a session has its conversation. Elsewhere it starts anew, from its files."""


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
        self._vetting = self._new_vetting()
        self._at_work: dict[str, Remote] = {}
        """By session."""

    def require_ready(self) -> None:
        self._home.require_ready()

    async def connect(self) -> None:
        """Before each batch. Raises if no machine can work."""
        self._fleet.project = await in_thread(describe, self._repo, self._config, sandboxed=self._sandboxed)
        if self._fleet.is_idle:  # the machines may have been mended, and this batch has checks of its own
            self._vetting = self._new_vetting()
        await self._fleet.connect()
        if (self._repo.root / INCLUDE).is_file() and not self._config.cluster_include:
            self._tell(
                f"The files in {INCLUDE} stay here. `cluster_include = true` in launch.toml sends them."
            )

    async def close(self) -> None:
        await self._fleet.close()

    async def check(self, spec: CheckSpec) -> CheckResult:
        return await self._vetting.check(spec)

    async def attempt(self, spec: AttemptSpec, supervisor: Supervisor) -> AttemptResult:
        if spec.turn.tools:
            return await self._attempt_at_home(spec, supervisor)
        try:
            async with self._vetting.job_for(spec, _WAIT_FOR_CONVERSATION_SECONDS) as remote:
                return await self._attempt_on(remote, spec, supervisor)
        except MachineLost as loss:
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

    async def _attempt_on(self, remote: Remote, spec: AttemptSpec, supervisor: Supervisor) -> AttemptResult:
        if spec.turn.resume and spec.machine != remote.name:
            forgotten = Ending(Outcome.FORGOTTEN, f"{remote.name} does not have the conversation")
            return AttemptResult(await supervisor.on_end(forgotten), "")
        turn = Turn(supervisor, spec.ref)
        await supervisor.on_news(Placed(remote.name))
        self._at_work[spec.turn.session] = remote
        try:
            with self._fleet.minding(remote):
                result = await remote.attempt(spec, turn)
        except MachineLost as loss:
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

    def _new_vetting(self) -> Vetting:
        return Vetting(self._fleet, self._tell, lambda machine: self.on_check(machine))

    def _tell(self, text: str) -> None:
        self.on_notice(text)


async def _lost(supervisor: Supervisor, loss: MachineLost) -> AttemptResult:
    return AttemptResult(await supervisor.on_end(Ending(Outcome.LOST, str(loss))), "")
