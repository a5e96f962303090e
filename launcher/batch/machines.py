"""Where a launcher's workers and checks run: on this machine, or on a cluster."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from launcher.execute.local import LocalExecutor
from launcher.execute.specs import Executor
from launcher.repo.git import Repo
from launcher.rules.config import Config
from launcher.session.runtime import Runtime

if TYPE_CHECKING:
    from launcher.cluster.executor import ClusterExecutor


@dataclass(frozen=True)
class Machines:
    home: Executor
    jobs: asyncio.Semaphore
    cluster: "ClusterExecutor | None" = None

    @property
    def executor(self) -> Executor:
        return self.cluster or self.home

    @property
    def cores(self) -> int | None:
        """None on a cluster, where each machine's jobs say how much it can take."""
        return None if self.cluster else os.cpu_count() or 1

    async def require_ready(self) -> None:
        self.executor.require_ready()
        if self.cluster:
            await self.cluster.connect()


@asynccontextmanager
async def machines_for(
    runtime: Runtime, repo: Repo, config: Config, *, sandboxed: bool
) -> AsyncIterator[Machines]:
    home = LocalExecutor(runtime, repo, config, sandboxed=sandboxed)
    if not config.cluster:
        yield Machines(home, asyncio.Semaphore(config.jobs))
        return
    from launcher.cluster.executor import ClusterExecutor
    from launcher.cluster.folder import Folder

    cluster = ClusterExecutor(home, Folder.open(Path(config.cluster)), repo, config, sandboxed=sandboxed)
    try:
        yield Machines(home, cluster.jobs, cluster)
    finally:
        await cluster.close()
