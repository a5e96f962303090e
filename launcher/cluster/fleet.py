"""The machines that work for this launcher, as they come and go, and their jobs."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING

from launcher import crashes
from launcher.cluster.folder import Folder
from launcher.cluster.link import LAUNCHERS_LEASE, LinkLost
from launcher.cluster.placement import Load, choose
from launcher.cluster.project import Project
from launcher.cluster.remote import Member, Remote, serving
from launcher.errors import LaunchError
from launcher.repo.git import GitError, Repo
from launcher.session.process import uninterrupted

if TYPE_CHECKING:
    from launcher.cluster.connection import Connection

_POLL_SECONDS = 1
_FIRST_MACHINE_SECONDS = 10
"""After a scheduler has started, its machines need a moment to find it."""
_STRAGGLER_SECONDS = 5
"""A batch starts without those that take longer. They get work when they are ready."""
_RETURN_SECONDS = 60
"""How long work waits for a lost machine, if no other can do it."""


class NoMachine(LaunchError):
    """None is left that could do the work."""


class MachineLost(LaunchError):
    """It died, was cut off or broke down. Another can take over."""


class Fleet:
    project: Project
    """What a machine is given when its link opens."""

    def __init__(
        self, folder: Folder, repo: Repo, most_jobs: int | None, tell: Callable[[str], None]
    ) -> None:
        self._folder, self._repo, self._most_jobs, self._tell = folder, repo, most_jobs, tell
        self.ready: dict[str, Remote] = {}
        self.jobs = asyncio.Semaphore(0)
        """As many as the machines have had at the most. Those of a lost machine wait in `job`."""
        self._granted = 0
        self._loads: dict[str, Load] = {}
        self._links: dict[str, asyncio.Task[None]] = {}
        self._refused: dict[str, str] = {}
        """By name, why a machine gets no work."""
        self._lost: set[str] = set()
        self._watching: asyncio.Task[None] | None = None
        self._failure: str | None = None
        """Why there is no connection to the scheduler."""
        self._connecting = asyncio.Lock()
        self._is_listed = False
        self._changed = asyncio.Event()

    @property
    def is_idle(self) -> bool:
        return not any(load.busy for load in self._loads.values())

    async def connect(self) -> None:
        """Returns once machines are ready."""
        async with self._connecting:
            if self._watching is None or self._failure:
                await self._watch_anew()
            elif self._refused:
                await self._forgive()
        await self._until(lambda: self._is_listed)
        await self._until(lambda: bool(self._links or self._refused), _FIRST_MACHINE_SECONDS)
        await self._until(lambda: bool(self.ready) or not self._opening)
        await self._until(lambda: bool(self.ready) or not self._lost, LAUNCHERS_LEASE)
        await self._until(lambda: not self._opening, _STRAGGLER_SECONDS)
        if not self.ready:
            raise NoMachine(self._why_none())

    async def close(self) -> None:
        if self._watching:
            self._watching.cancel()
            await uninterrupted(asyncio.wait([self._watching]))

    async def fail_with_the_scheduler(self) -> None:
        await self._until(lambda: False)

    @asynccontextmanager
    async def job(
        self,
        is_allowed: Callable[[str], bool],
        preferred: Collection[str],
        patience: float = 0,
        return_seconds: float = _RETURN_SECONDS,
    ) -> AsyncIterator[Remote]:
        """Hold one job of a machine. For `patience` seconds, wait for room on a preferred one."""

        def allowed() -> list[Load]:
            return [self._loads[name] for name in self.ready if is_allowed(name)]

        def is_worth_waiting() -> bool:
            wanted = [load for load in allowed() if load.name in preferred]
            return bool(wanted) and not any(load.has_room for load in wanted)

        await self._until(lambda: not is_worth_waiting(), patience)
        while not (load := choose(allowed(), preferred)):
            await self._until(lambda: not allowed() or any(each.has_room for each in allowed()))
            await self._until(lambda: bool(allowed()) or not (self._lost or self._opening), return_seconds)
            if not allowed():
                raise NoMachine(self._why_none())
        load.busy += 1
        try:
            yield self.ready[load.name]
        finally:
            load.busy, load.freed = load.busy - 1, time.monotonic()
            self._announce()

    @contextmanager
    def minding(self, remote: Remote) -> Iterator[None]:
        """Tell a machine's own failures from those of the work."""
        try:
            yield
        except LinkLost:
            self._lose(remote)
            raise MachineLost(f"the machine {remote.name} was lost") from None
        except GitError as error:
            raise GitError(f"on {remote.name}, {error}") from error
        except LaunchError as error:  # such as a full disk
            self.refuse(remote.name, str(error))
            raise MachineLost(f"on {remote.name}, {error}") from error

    def refuse(self, name: str, cause: str) -> None:
        """Give it no more work. What it is doing goes on."""
        if name not in self._refused:
            self._tell(f"{name} gets no work: {cause}")
        self._refused[name] = cause
        self.ready.pop(name, None)
        self._lost.discard(name)
        self._announce()

    def _lose(self, remote: Remote) -> None:
        if self.ready.get(remote.name) is remote:
            del self.ready[remote.name]
            self._lost.add(remote.name)
            self._tell(f"{remote.name} was lost.")
            self._announce()

    @property
    def _opening(self) -> set[str]:
        return self._links.keys() - self.ready.keys() - self._refused.keys() - self._lost

    def _why_none(self) -> str:
        causes = [f"{name}: {cause}" for name, cause in self._refused.items()]
        causes += [f"{name} was lost." for name in sorted(self._lost)]
        if not causes and not self.ready:
            causes = ["`launch cluster join` adds one."]
        return "\n".join([f"No machine of the cluster at {self._folder.address} can do the work.", *causes])

    async def _until(self, condition: Callable[[], bool], seconds: float | None = None) -> None:
        """Returns after `seconds` at the latest. Raises once the scheduler is lost."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not (self._failure or condition()):
                    await self._changed.wait()
        if self._failure:
            raise LaunchError(self._failure)

    def _announce(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def _watch_anew(self) -> None:
        await self.close()
        self._refused.clear()
        self._lost.clear()
        self._failure, self._is_listed = None, False
        self._watching = asyncio.create_task(self._watch())

    async def _forgive(self) -> None:
        """Try again the machines that were refused for an earlier batch."""
        links = [self._links[name] for name in self._refused if name in self._links]
        for link in links:
            link.cancel()
        await asyncio.gather(*links, return_exceptions=True)
        self._refused.clear()
        self._is_listed = False

    async def _watch(self) -> None:
        try:
            # Importing Dask takes a second, in which a lead's hooks must still be answered.
            await asyncio.to_thread(import_module, "launcher.cluster.connection")
            from launcher.cluster.connection import connected

            async with connected(self._folder) as connection:
                await self._follow(connection)
        except (LaunchError, OSError) as error:
            self._fail(str(error))
        except Exception as error:
            self._fail(crashes.report(error))

    async def _follow(self, connection: "Connection") -> None:
        addresses: dict[str, str] = {}
        try:
            while True:
                for member in await connection.members():
                    if addresses.get(member.name, member.address) != member.address:
                        self._refused.pop(member.name, None)  # it has joined anew, perhaps mended
                    addresses[member.name] = member.address
                    if member.name not in self._links and member.name not in self._refused:
                        self._links[member.name] = asyncio.create_task(self._employ(connection, member))
                self._is_listed = True
                self._announce()
                await asyncio.sleep(_POLL_SECONDS)
        except LaunchError as error:
            self._fail(str(error))  # at once: closing the connection can take a while
        finally:
            self.ready.clear()
            for task in self._links.values():
                task.cancel()
            await uninterrupted(asyncio.gather(*self._links.values(), return_exceptions=True))
            self._links.clear()

    def _fail(self, cause: str) -> None:
        self._failure = self._failure or cause
        self._announce()

    async def _employ(self, connection: "Connection", member: Member) -> None:
        """Keep a link to the machine for as long as it lasts."""
        try:
            async with connection.link_to(member) as link:
                remote = Remote(member, link, self._repo, self.project)
                async with serving(link, remote) as until_lost:
                    await remote.prepare()
                    self._add(remote)
                    await asyncio.wait([until_lost])
                    self._lose(remote)
        except LinkLost:
            self._lost.add(member.name)
        except (LaunchError, OSError) as error:
            self.refuse(member.name, str(error))
        except Exception as error:
            self.refuse(member.name, crashes.report(error))
        finally:
            del self._links[member.name]
            self._announce()

    def _add(self, remote: Remote) -> None:
        if remote.name in self._lost:
            self._tell(f"{remote.name} is back.")
        self._lost.discard(remote.name)
        self.ready[remote.name] = remote
        self._loads[remote.name] = Load(remote.name, remote.jobs)
        total = sum(each.jobs for each in self.ready.values())
        while self._granted < min(total, self._most_jobs or total):
            self._granted += 1
            self.jobs.release()
        self._announce()
