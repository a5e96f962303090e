"""Dask as every member uses it: mutual TLS, short timeouts, and no output of its own."""

import asyncio
import logging
import socket
from contextlib import suppress
from typing import Any

import dask
from distributed import Security
from distributed.comm import Comm, connect
from distributed.comm.core import FatalCommClosedError

from launcher.cluster.folder import Folder
from launcher.cluster.link import LAUNCHERS_LEASE
from launcher.cluster.version import own_version
from launcher.errors import LaunchError

HELLO, MACHINES, OFFER, CLAIM = "launch-hello", "launch-machines", "launch-offer", "launch-claim"
"""What the scheduler answers, besides Dask's own messages."""

_CONNECT_SECONDS = 8
_READ_BYTES = 2**20
_SETTINGS = {
    "distributed.comm.timeouts.connect": "10s",
    "distributed.comm.timeouts.tcp": f"{LAUNCHERS_LEASE}s",
    "distributed.scheduler.worker-ttl": f"{LAUNCHERS_LEASE}s",
    "distributed.scheduler.allowed-failures": 0,
    "distributed.scheduler.work-stealing": False,
    "distributed.scheduler.active-memory-manager.start": False,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # These only feed the dashboard, and would keep an idle member busy.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "60s",
}


class Unreachable(LaunchError):
    """Nothing answers at the scheduler's address, as yet."""


def configure(folder: Folder) -> Security:
    dask.config.set(_SETTINGS)
    for name in list(logging.root.manager.loggerDict):
        if name.startswith(("distributed", "tornado")):  # Dask gives several of them a handler
            logging.getLogger(name).handlers = [logging.NullHandler()]
            logging.getLogger(name).propagate = False
    files = {"cert": str(folder.certificate), "key": str(folder.key)}
    roles = {
        f"tls_{role}_{kind}": files[kind] for role in ("client", "scheduler", "worker") for kind in files
    }
    return Security(require_encryption=True, tls_ca_file=str(folder.authority), **roles)


async def dial(folder: Folder, security: Security) -> Comm:
    arguments = security.get_connection_args("client")
    async with asyncio.timeout(LAUNCHERS_LEASE):
        comm: Comm = await connect(folder.address.url, _CONNECT_SECONDS, **arguments)
    return comm


async def ask(comm: Comm, op: str, **arguments: object) -> Any:
    async with asyncio.timeout(LAUNCHERS_LEASE):
        await comm.write({"op": op, **arguments})
        return await comm.read()


async def greet(folder: Folder, security: Security, name: str) -> Comm:
    """Connect to the scheduler as `name`. Raises unless each accepts the other's certificate and version."""
    try:
        comm = await dial(folder, security)
        theirs = await ask(comm, HELLO, name=name, version=own_version())
    except OSError as error:
        if isinstance(error, FatalCommClosedError) or "SSL" in str(error):
            raise LaunchError(
                f"The certificate in {folder.path} is a stranger's to the scheduler at {folder.address}. "
                "Copy the folder that it was started with."
            ) from error
        raise Unreachable(
            f"No scheduler answers at {folder.address}. `launch cluster serve` starts it on that host."
        ) from error
    if theirs != own_version():
        comm.abort()
        raise LaunchError(
            f"The scheduler at {folder.address} runs {theirs}, and this is {own_version()}. "
            "Install the same on both."
        )
    return comm


async def carry(comm: Comm, end: socket.socket) -> None:
    """Carry bytes both ways until either side closes, and then close both."""
    reader, writer = await asyncio.open_connection(sock=end, limit=_READ_BYTES)

    async def inward() -> None:
        with suppress(OSError):
            while True:
                writer.write((await comm.read())["bytes"])
        writer.transport.abort()

    receiving = asyncio.create_task(inward())
    try:
        with suppress(OSError):
            while piece := await reader.read(_READ_BYTES):
                await comm.write({"bytes": piece})
    finally:
        receiving.cancel()
        writer.transport.abort()
        comm.abort()
