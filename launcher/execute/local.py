"""The executor for this machine: a worktree, the sandbox, and a client or a check inside."""

import asyncio
from collections import defaultdict
from dataclasses import replace

from launcher.client.command import long_cache
from launcher.client.stream import Ending, Outcome
from launcher.execute.checks import Checks
from launcher.execute.results import CheckResult
from launcher.execute.specs import AttemptResult, AttemptSpec, CheckSpec
from launcher.execute.workspaces import Workspaces
from launcher.repo.git import GitError, Repo
from launcher.repo.refs import set_ref
from launcher.rules.config import Config
from launcher.rules.stacks import missing_for_new_dependencies
from launcher.sandbox import Sandbox
from launcher.session.headless import Supervisor, run_turn
from launcher.session.process import in_thread, uninterrupted
from launcher.session.runtime import Runtime
from launcher.worktrees.pool import Pool, Saved, Worktree

_SAVED = "Keep a session's files"


class LocalExecutor:
    def __init__(self, runtime: Runtime, repo: Repo, config: Config, *, sandboxed: bool) -> None:
        self._runtime = runtime
        self._repo = repo
        self._config = config
        self._pool = Pool(repo, sandboxed=sandboxed, settings=repr((config.sandbox, config.setup)))
        self._sandbox = Sandbox(repo, config.sandbox, enabled=sandboxed, dependencies=self._pool.dependencies)
        self._workspaces = Workspaces(runtime, self._pool, self._sandbox, config)
        self._writing: dict[str, tuple[Worktree, str]] = {}
        """The worktree and the ref of each session that is at work."""
        self._saving: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._checks = Checks(runtime, self._workspaces, self._pool.warm, config)

    def require_ready(self) -> None:
        self._sandbox.require()

    async def attempt(self, spec: AttemptSpec, supervisor: Supervisor) -> AttemptResult:
        if spec.ref is None:
            async with self._workspaces.shared(spec.commit) as worktree:
                return await self._converse(spec, worktree, supervisor)
        async with self._workspaces.own(spec.place) as worktree:
            return await self._write(spec, spec.ref, worktree, supervisor)

    async def check(self, spec: CheckSpec) -> CheckResult:
        return await self._checks.run(spec)

    async def save(self, session: str) -> Saved | None:
        async with self._saving[session]:
            if session not in self._writing:
                return None
            worktree, ref = self._writing[session]
            return await in_thread(_save_and_go_on, worktree, ref)

    async def move(self, session: str, commit: str) -> None:
        worktree, ref = self._writing[session]
        try:
            await self._workspaces.prepare(worktree, commit)
        finally:
            await in_thread(set_ref, self._repo, ref, commit)
            await in_thread(worktree.claim, ref)

    async def rescue(self) -> None:
        await in_thread(self._pool.rescue)

    async def _write(
        self, spec: AttemptSpec, ref: str, worktree: Worktree, supervisor: Supervisor
    ) -> AttemptResult:
        place = str(worktree.path)
        obstacle = await self._workspaces.prepare(worktree, spec.commit, spec.head)
        if obstacle and not spec.has_work:
            return AttemptResult(await supervisor.on_end(Ending(Outcome.STOPPED, obstacle.cause)), place)
        if not obstacle:
            await in_thread(worktree.warm_up, self._pool.warm.for_command(spec.check))
        await in_thread(worktree.claim, ref)
        self._writing[spec.turn.session] = worktree, ref
        try:
            result = await self._converse(spec, worktree, supervisor)
        finally:
            await uninterrupted(self._stop_writing(spec.turn.session))
        try:
            saved = await in_thread(worktree.save, ref, _SAVED)
        except GitError as error:
            return AttemptResult(Ending(Outcome.ERROR, f"its files could not be committed: {error}"), place)
        advice = await in_thread(
            missing_for_new_dependencies, self._repo, self._config, spec.commit, saved.commit, saved.changed
        )
        return replace(result, saved=saved, advice=advice)

    async def _stop_writing(self, session: str) -> None:
        async with self._saving[session]:
            del self._writing[session]

    async def _converse(self, spec: AttemptSpec, worktree: Worktree, supervisor: Supervisor) -> AttemptResult:
        turn = spec.turn
        if turn.resume and spec.place != str(worktree.path) and worktree.seen_at == worktree.path:
            turn = replace(turn, prompt=f"{turn.prompt}\n\nThe working directory is now {worktree.path}.")
        async with self._workspaces.shell(worktree) as shell:
            confinement = await in_thread(shell.worker, turn.role)
            if turn.tools:
                confinement = long_cache() + confinement
            ending = await run_turn(self._runtime, turn, worktree.path, confinement, supervisor)
        return AttemptResult(ending, str(worktree.path), hints=tuple(shell.hints_given))


def _save_and_go_on(worktree: Worktree, ref: str) -> Saved:
    saved = worktree.save(ref, _SAVED)
    worktree.claim(ref)
    return saved
