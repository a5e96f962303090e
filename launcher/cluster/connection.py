"""A launcher's connection to the scheduler, through which it lists machines and opens a link to each."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from uuid import uuid4

from distributed import Client, Security
from distributed.comm import Comm

from launcher.cluster import network
from launcher.cluster.folder import Folder
from launcher.cluster.link import LAUNCHERS_LEASE, Link, LinkLost
from launcher.cluster.remote import Member
from launcher.cluster.worker import serve_launcher
from launcher.session.process import uninterrupted

_CLOSE_SECONDS = 1


class Connection:
    def __init__(self, folder: Folder, security: Security, comm: Comm, client: Client) -> None:
        self._folder, self._security, self._comm, self._client = folder, security, comm, client

    async def members(self) -> list[Member]:
        try:
            return [Member(*each) for each in sorted(await network.ask(self._comm, network.MACHINES))]
        except OSError as error:
            raise network.Unreachable(f"the scheduler at {self._folder.address} was lost") from error

    @asynccontextmanager
    async def link_to(self, member: Member) -> AsyncIterator[Link]:
        token = uuid4().hex
        try:
            comm = await network.dial(self._folder, self._security)
            await network.ask(comm, network.OFFER, token=token)
        except OSError as error:
            raise LinkLost from error
        if self._client.status != "running":
            comm.abort()
            raise LinkLost
        task = self._client.submit(serve_launcher, token, key=f"launch-{token}", workers=[member.address])
        ours, theirs = socket.socketpair()
        carrying = asyncio.create_task(network.carry(comm, theirs))
        link = Link(*await asyncio.open_connection(sock=ours), lease=LAUNCHERS_LEASE)
        try:
            yield link
        finally:
            link.close()
            await uninterrupted(carrying)
            task.release()


@asynccontextmanager
async def connected(folder: Folder) -> AsyncIterator[Connection]:
    security = network.configure(folder)
    async with AsyncExitStack() as stack:
        comm = await network.greet(folder, security, f"a launcher on {socket.gethostname()}")
        stack.callback(comm.abort)
        client = await Client(folder.address.url, security=security, asynchronous=True, set_as_default=False)
        stack.push_async_callback(_close, client)
        yield Connection(folder, security, comm, client)


async def _close(client: Client) -> None:
    with suppress(OSError):  # it would wait for a scheduler that is gone
        await asyncio.wait_for(client.close(), _CLOSE_SECONDS)
