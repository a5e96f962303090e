"""`launch cluster serve`: Dask's scheduler, which also passes each link's bytes on. Only it listens."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

from distributed import Scheduler
from distributed.comm import Comm
from distributed.core import Status

from launcher.cluster import network
from launcher.cluster.claims import Claims
from launcher.cluster.folder import Folder
from launcher.cluster.link import LAUNCHERS_LEASE
from launcher.cluster.version import own_version
from launcher.errors import LaunchError
from launcher.terminal import say


async def serve(folder: Folder) -> None:
    scheduler = _Scheduler(folder)
    logging.getLogger("distributed.comm.tcp").addHandler(_Refusals())
    try:
        await scheduler
    except RuntimeError as error:
        raise LaunchError(
            f"Cannot listen on {folder.address}: {error.__cause__ or error}. "
            "Run this on the host that has that address, once."
        ) from error
    say(f"Listening on {folder.address}, with {own_version()}.")
    try:
        await scheduler.finished()
    finally:
        await scheduler.close()


class _Scheduler(Scheduler):  # type: ignore[misc]
    def __init__(self, folder: Folder) -> None:
        security, address = network.configure(folder), folder.address
        super().__init__(host=address.url, protocol="tls", security=security, dashboard=False)
        self._claims: Claims[tuple[Comm, asyncio.Future[Comm]]] = Claims()
        self.handlers[network.HELLO] = self._hello
        self.handlers[network.MACHINES] = self._machines
        self.handlers[network.OFFER] = self._offer
        self.handlers[network.CLAIM] = self._claim

    def start_http_server(self, *args: Any, **kwargs: Any) -> None:
        """Even without a dashboard, Dask would answer anyone on port 8787 of every address."""

    def _hello(self, comm: Comm, name: str, version: str) -> str:
        if version != own_version():
            say(f"Refused {name} at {comm.peer_address}: it runs {version}.")
        return own_version()

    def _machines(self) -> list[tuple[str, str, int]]:
        running = [each for each in self.workers.values() if each.status is Status.running]
        return [(each.name, each.address, int(each.resources["jobs"])) for each in running]

    async def _offer(self, comm: Comm, token: str) -> object:
        """A launcher's end of a link."""
        claimed = asyncio.Future[Comm]()
        with suppress(OSError), self._claims.offering(token, (comm, claimed)):
            await comm.write(True)
            await asyncio.wait([claimed], timeout=LAUNCHERS_LEASE)
        if claimed.done():
            await _pass_on(comm, claimed.result())
        comm.abort()
        return Status.dont_reply

    async def _claim(self, comm: Comm, token: str) -> object:
        """A machine's end."""
        offer = self._claims.claim(token)
        if offer is None:
            return False
        launcher, claimed = offer
        await comm.write(True)
        claimed.set_result(comm)
        await _pass_on(comm, launcher)
        return Status.dont_reply


async def _pass_on(source: Comm, target: Comm) -> None:
    try:
        with suppress(OSError):
            while True:
                await target.write(await source.read())
    finally:
        source.abort()
        target.abort()


class _Refusals(logging.Handler):
    """Dask tells only its log of a failed handshake."""

    def emit(self, record: logging.LogRecord) -> None:
        if "TLS handshake failed" in str(record.msg) and isinstance(record.args, tuple):
            _, peer, cause = record.args
            say(f"Refused {peer}: it showed no certificate of this cluster ({cause}).")
