"""The process that serves one launcher on a machine: `python -m launcher.cluster.machine SOCKET NAME JOBS`.

SOCKET is the link's descriptor. When that ends or falls silent, it ends its children and saves their work.
"""

import asyncio
import os
import socket
import sys
from dataclasses import replace

from launcher.cluster import facts
from launcher.cluster.calls import ToMachine
from launcher.cluster.jobs import Jobs
from launcher.cluster.link import MACHINES_LEASE, Link
from launcher.cluster.mirror import Mirror
from launcher.cluster.project import Clone, Project
from launcher.cluster.transfer import Receiver
from launcher.cluster.turn import RemoteSupervisor, WritingTurn
from launcher.cluster.version import own_version
from launcher.execute.local import LocalExecutor
from launcher.execute.results import CheckResult, CouldNotRun
from launcher.execute.specs import AttemptResult, AttemptSpec, CheckSpec
from launcher.redaction import Redactor
from launcher.session.process import in_thread
from launcher.session.runtime import Runtime
from launcher.worktrees.worktree import Saved


class Machine(Receiver, ToMachine):
    _mirror: Mirror
    _executor: LocalExecutor

    def __init__(self, link: Link, runtime: Runtime, jobs: Jobs) -> None:
        super().__init__()
        self._link, self._runtime, self._jobs = link, runtime, jobs
        self._writing: dict[str, WritingTurn] = {}
        self._redact = Redactor(os.environ)
        """`setup` has this machine's sign-ins for registries, and may print them."""

    async def version(self) -> str:
        return own_version()

    async def examine(self) -> facts.Facts:
        return await in_thread(facts.examine)

    async def busy(self) -> int:
        return self._jobs.busy()

    async def open(self, project: Project) -> None:
        self._mirror = Mirror(project)
        self.root = self._mirror.repo.root

    async def open_clone(self, clone: Clone) -> list[str]:
        return await in_thread(self._mirror.open, clone)

    async def fill_clone(self, clone: Clone) -> None:
        await in_thread(self._mirror.fill, clone)

    async def start(self) -> None:
        project, repo = self._mirror.project, self._mirror.repo
        self._executor = LocalExecutor(self._runtime, repo, project.config, sandboxed=project.sandboxed)
        await in_thread(self._executor.require_ready)
        await self._executor.rescue()

    async def check(self, spec: CheckSpec) -> CheckResult:
        with await self._jobs.take():
            result = await self._executor.check(spec)
        if isinstance(result, CouldNotRun):
            return replace(result, cause=self._redact(result.cause))
        return replace(result, output=self._redact(result.output))

    async def attempt(self, spec: AttemptSpec) -> AttemptResult:
        session = spec.turn.session
        supervisor = RemoteSupervisor(self._link, session, self._redact)
        with await self._jobs.take():
            if spec.ref is None:
                return await self._executor.attempt(spec, supervisor)
            self._writing[session] = WritingTurn(self._link, self._mirror, self._executor, spec)
            try:
                return await self._writing[session].run(supervisor)
            finally:
                del self._writing[session]

    async def save(self, session: str) -> Saved | None:
        return await self._writing[session].save() if session in self._writing else None


async def _serve(descriptor: str, name: str, jobs: str) -> None:
    streams = await asyncio.open_connection(sock=socket.socket(fileno=int(descriptor)))
    link = Link(*streams, lease=MACHINES_LEASE)
    with Runtime() as runtime:
        await link.serve(Machine(link, runtime, Jobs(name, int(jobs))))


if __name__ == "__main__":
    asyncio.run(_serve(*sys.argv[1:]))
