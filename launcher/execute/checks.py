"""Run a check in a worktree, from a warm build where that cannot change its result."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import replace

from launcher.execute.commands import run_command
from launcher.execute.results import TIMED_OUT, CheckResult, CouldNotRun, Failed, Obstacle, Passed
from launcher.execute.specs import CheckSpec
from launcher.execute.workspaces import Workspaces, explained
from launcher.repo.git import require_room
from launcher.rules.config import Config
from launcher.sandbox import Hints
from launcher.session.process import in_thread
from launcher.session.runtime import Runtime
from launcher.worktrees.pool import Worktree
from launcher.worktrees.warm import WarmBuilds

_BUILD_TOOL = re.compile(r"(?<![\w.-])(cargo|[cg]?make|ninja|meson|go|mvnw?|gradlew?|tsc)(?![\w.-])")


class Checks:
    def __init__(self, runtime: Runtime, workspaces: Workspaces, warm: WarmBuilds, config: Config) -> None:
        self._runtime = runtime
        self._workspaces = workspaces
        self._warm = warm
        self._config = config
        self._built: dict[tuple[str, str], asyncio.Event] = {}
        # Two suites must not share one database.
        self._ports = asyncio.Lock() if config.sandbox.local_ports else nullcontext()

    async def run(self, spec: CheckSpec) -> CheckResult:
        result = await self._run_in_a_worktree(spec)
        if isinstance(result, Failed) and self._workspaces.dependencies.copy_if_written_to(result.output):
            return await self._run_in_a_worktree(spec)
        return result

    async def _run_in_a_worktree(self, spec: CheckSpec) -> CheckResult:
        async with self._workspaces.own(spec.place) as worktree:
            if obstacle := await self._workspaces.prepare(worktree, spec.commit):
                return obstacle
            if spec.base:
                return await self._run_on_base(worktree, spec, spec.base)
            return await self._run_warm(worktree, spec)

    async def _run_warm(self, worktree: Worktree, spec: CheckSpec) -> CheckResult:
        loan = await in_thread(worktree.warm_up, self._warm.for_command(spec.command))
        result = await self._run(worktree, spec)
        passed = isinstance(result, Passed)
        if await in_thread(loan.bears_out, worktree.path, passed=passed, may_blame=spec.may_blame):
            return result
        obstacle = await self._workspaces.prepare(worktree, spec.commit)
        return obstacle or await self._run(worktree, spec)

    async def _run_on_base(self, worktree: Worktree, spec: CheckSpec, base: str) -> CheckResult:
        async with self._first_build(base, spec.command) as is_first:
            result = await self._run_warm(worktree, spec)
            if is_first and isinstance(result, Failed) and self._may_have_skipped_its_build(spec.command):
                await self._run(worktree, replace(spec, command=spec.command.replace("&&", ";")))
            # A build that was cut off may have left half a file.
            if isinstance(result, Passed) or (isinstance(result, Failed) and result.exit_code != TIMED_OUT):
                await in_thread(worktree.keep_build, self._warm.for_command(spec.command), base)
        return result

    @asynccontextmanager
    async def _first_build(self, base: str, command: str) -> AsyncIterator[bool]:
        """One check builds the base while the others wait for it. Yields whether this is the one."""
        tool = _BUILD_TOOL.search(command)
        ours = asyncio.Event()
        built = self._built.setdefault((base, tool[0] if tool else ""), ours)
        if built is not ours:
            await built.wait()
        try:
            yield built is ours
        finally:
            built.set()

    def _may_have_skipped_its_build(self, command: str) -> bool:
        """As `test -f new.rs && cargo test` does. Going on past a failure is safe only with nothing open."""
        access = self._config.sandbox
        is_sealed = self._workspaces.sandboxed and not (access.writable or access.local_ports or access.hosts)
        tool = _BUILD_TOOL.search(command)
        steps_before = command[: tool.start()].split("&&")[:-1] if tool else []
        return is_sealed and any(not step.lstrip().startswith("cd ") for step in steps_before)

    async def _run(self, worktree: Worktree, spec: CheckSpec) -> CheckResult:
        minutes = self._config.check_minutes
        async with self._ports, self._workspaces.shell(worktree) as shell:
            start = await in_thread(shell.command_on_base if spec.base else shell.command, spec.command)
            result = await run_command(self._runtime, spec.command, start, worktree.path, minutes)
            if isinstance(result, Failed):
                require_room(worktree.path, shell.scratch)  # A full disk fails a check too; blame nobody.
        return await in_thread(_with_hints, result, spec, start.hints)


def _with_hints(result: CheckResult, spec: CheckSpec, hints: Hints) -> CheckResult:
    if isinstance(result, Passed) and result.count and result.count.skipped:
        return replace(result, hints=tuple(hints.about_skipped_tests(result.count.skipped)))
    if not isinstance(result, Failed):
        return result
    if spec.base and (hidden := hints.about_hidden_neighbours(spec.command, result.output)):
        return CouldNotRun(Obstacle.HIDDEN, f"the check `{spec.command}` cannot pass. {' '.join(hidden)}")
    return explained(result, hints)
