"""`launch cluster join`: a Dask worker, which starts a `machine` process for each launcher that asks."""

import asyncio
import socket
import sys
import time
from asyncio.subprocess import DEVNULL
from typing import Any

from distributed import Security, Worker, get_worker
from distributed.comm import get_address_host

from launcher.cluster import network
from launcher.cluster.folder import Address, Folder
from launcher.cluster.link import LAUNCHERS_LEASE
from launcher.errors import LaunchError
from launcher.places import cache_home
from launcher.session.process import uninterrupted
from launcher.terminal import say
from launcher.wording import counted

_MOST_LAUNCHERS = 1000
_RETRY_SECONDS = 1
_NAME_FREED_SECONDS = 3 * LAUNCHERS_LEASE
"""By then the scheduler has dropped an earlier self that went silent."""


async def join(folder: Folder, name: str, jobs: int) -> None:
    """Runs until it is cancelled. It outlives a scheduler, and joins the next."""
    security = network.configure(folder)
    while True:
        host = await _until_welcome(folder, security, name)
        worker = _Worker(folder, security, name, jobs, host)
        try:
            await asyncio.wait_for(worker, LAUNCHERS_LEASE)
            say(f"Joined {folder.address} as {name}, with {counted(jobs, 'job')}.")
            await worker.finished()
        except (OSError, RuntimeError) as error:
            say(f"Could not join: {error.__cause__ or error}")
            await asyncio.sleep(_RETRY_SECONDS)
        finally:
            await uninterrupted(worker.leave())
        say("Lost the scheduler.")


async def serve_launcher(token: str) -> None:
    """The one task that Dask runs."""
    await get_worker().serve_launcher(token)


async def _until_welcome(folder: Folder, security: Security, name: str) -> str:
    """Returns the address from which this machine reaches the scheduler."""
    said, taken_since = "", None
    while True:
        try:
            comm = await network.greet(folder, security, name)
            names = [each for each, _, _ in await network.ask(comm, network.MACHINES)]
            comm.abort()
            if name not in names:
                return str(get_address_host(comm.local_address))
            taken_since = taken_since or time.monotonic()
            if time.monotonic() > taken_since + _NAME_FREED_SECONDS:
                raise LaunchError(f"Another machine has joined as {name}. Give this one a --name.")
            cause = f"The scheduler already has a machine called {name}."
        except (network.Unreachable, OSError) as error:
            cause = str(error)
        if cause != said:
            say(f"{cause} Waiting.")
        said = cause
        await asyncio.sleep(_RETRY_SECONDS)


class _Worker(Worker):  # type: ignore[misc]
    def __init__(self, folder: Folder, security: Security, name: str, jobs: int, own_host: str) -> None:
        super().__init__(
            folder.address.url,
            name=name,
            host="tls://127.0.0.1",  # a worker must listen, but nobody ever calls this one
            protocol="tls",
            security=security,
            nthreads=_MOST_LAUNCHERS,
            resources={"jobs": jobs},
            memory_limit=0,
            local_directory=str(cache_home() / "cluster"),
        )
        self._folder, self._jobs, self._own_host = folder, jobs, own_host
        self._launchers: set[asyncio.Task[None]] = set()

    def start_http_server(self, *args: Any, **kwargs: Any) -> None:
        """It would answer anyone."""

    async def listen(self, *args: Any, **kwargs: Any) -> None:
        await super().listen(*args, **kwargs)
        self.contact_address = Address(
            self._own_host, self.port
        ).url  # the scheduler tells workers apart by it

    async def serve_launcher(self, token: str) -> None:
        task = asyncio.create_task(self._serve(token))
        self._launchers.add(task)
        task.add_done_callback(self._launchers.discard)
        await task

    async def leave(self) -> None:
        """Returns once every child has ended."""
        for task in self._launchers:
            task.cancel()
        await asyncio.gather(*self._launchers, return_exceptions=True)
        await self.close(timeout=_RETRY_SECONDS, executor_wait=False)

    async def _serve(self, token: str) -> None:
        comm = await network.dial(self._folder, self.security)
        if not await network.ask(comm, network.CLAIM, token=token):
            comm.abort()
            return
        ours, theirs = socket.socketpair()
        with theirs:
            # With -P, no folder called `launcher` in the current one can pass for this package.
            command = [sys.executable, "-P", "-X", "utf8", "-m", "launcher.cluster.machine"]
            process = await asyncio.create_subprocess_exec(
                *command,
                *(str(theirs.fileno()), self.name, str(self._jobs)),
                stdin=DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        try:
            await network.carry(comm, ours)
        finally:
            await uninterrupted(process.wait())
