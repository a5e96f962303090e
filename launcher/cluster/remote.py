"""A machine as its launcher sees it: commits go there, and events, results and commits come back."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from launcher.client.hooks import Hook
from launcher.client.options import Json
from launcher.client.stream import Ending, News, Spent
from launcher.cluster import transfer
from launcher.cluster.calls import ToLauncher, ToMachine
from launcher.cluster.link import Link
from launcher.cluster.project import Project
from launcher.cluster.version import own_version
from launcher.errors import LaunchError
from launcher.execute.results import CheckResult
from launcher.execute.specs import AttemptResult, AttemptSpec, CheckSpec
from launcher.repo.commits import commit_tree
from launcher.repo.git import Repo
from launcher.repo.refs import read_ref, set_ref
from launcher.session.headless import Supervisor
from launcher.session.process import in_thread, together, uninterrupted
from launcher.worktrees.worktree import Saved

_RECENT_COMMITS = 50
"""A new commit builds on one of the latest, so a bundle need not be told of all that a machine holds."""


@dataclass(frozen=True)
class Member:
    """A machine as the scheduler lists it."""

    name: str
    address: str
    """It is another each time that the machine joins."""
    jobs: int


@dataclass
class Turn:
    supervisor: Supervisor
    ref: str | None
    saved: str | None = None
    """The last of its work that has arrived."""


class Remote(transfer.Receiver, ToLauncher):
    def __init__(self, member: Member, link: Link, repo: Repo, project: Project) -> None:
        super().__init__()
        self.root = repo.root
        self.name, self.jobs = member.name, member.jobs
        self.link, self._repo, self._project = link, repo, project
        self._turns: dict[str, Turn] = {}
        self._holds = {project.clones[0].commit}
        self._recent: deque[str] = deque(maxlen=_RECENT_COMMITS)
        self._sending = asyncio.Lock()
        self._keeping = asyncio.Lock()

    async def prepare(self) -> None:
        """Raises if the machine cannot work for this project."""
        await require_same_version(self.link)
        await together([self._require_sign_in(), self._send_project()])

    async def check(self, spec: CheckSpec) -> CheckResult:
        await self._send([spec.commit, spec.base])
        return await self.link.call(ToMachine.check, replace(spec, place=self._own(spec.place)))

    async def attempt(self, spec: AttemptSpec, turn: Turn) -> AttemptResult:
        await self._send([spec.commit, spec.head])
        self._turns[spec.turn.session] = turn
        try:
            result = await self.link.call(ToMachine.attempt, replace(spec, place=self._own(spec.place)))
        finally:
            await uninterrupted(self._end(spec.turn.session))
        return replace(result, place=f"{self.name}:{result.place}")

    async def save(self, session: str) -> Saved | None:
        return await self.link.call(ToMachine.save, session)

    async def on_hook(self, session: str, hook: Hook) -> Json:
        return await self._turn(session).supervisor.on_hook(hook)

    async def on_usage(self, session: str, spent: Spent) -> Ending | None:
        return await self._turn(session).supervisor.on_usage(spent)

    async def on_news(self, session: str, news: News) -> None:
        await self._turn(session).supervisor.on_news(news)

    async def until_stop(self, session: str) -> Ending:
        return await self._turn(session).supervisor.until_stop()

    async def on_end(self, session: str, ending: Ending) -> Ending:
        return await self._turn(session).supervisor.on_end(ending)

    async def keep(self, session: str, commit: str, suffix: str) -> None:
        async with self._keeping:
            turn = self._turn(session)
            assert turn.ref, "only a session that writes is saved"
            if suffix:
                await in_thread(self._keep_aside, turn.ref + suffix, commit)
            else:
                turn.saved = commit
                await in_thread(set_ref, self._repo, turn.ref, commit)

    def _turn(self, session: str) -> Turn:
        if session not in self._turns:
            raise LaunchError(f"the session {session} is no longer this machine's")
        return self._turns[session]

    async def _end(self, session: str) -> None:
        """From here on this machine cannot move the unit's ref, which another may now be given."""
        async with self._keeping:
            del self._turns[session]

    def _keep_aside(self, ref: str, commit: str) -> None:
        earlier = read_ref(self._repo, ref)
        set_ref(
            self._repo,
            ref,
            commit_tree(self._repo, commit, earlier, "Keep files that the unit's commit lacks"),
        )

    def _own(self, place: str | None) -> str | None:
        return place.partition(":")[2] if place and machine_of(place) == self.name else None

    async def _require_sign_in(self) -> None:
        facts = await self.link.call(ToMachine.examine)
        if facts.cannot_sign_in:
            raise LaunchError(facts.cannot_sign_in)

    async def _send_project(self) -> None:
        await self.link.call(ToMachine.open, self._project)
        for clone in self._project.clones:
            held = await self.link.call(ToMachine.open_clone, clone)
            await transfer.send(self.link, self.root, clone, [clone.commit], held, clone.refs.values())
            await self.link.call(ToMachine.fill_clone, clone)
        await self.link.call(ToMachine.start)

    async def _send(self, commits: Iterable[str | None]) -> None:
        wanted = {commit for commit in commits if commit}
        if wanted <= self._holds:
            return
        async with self._sending:
            if missing := wanted - self._holds:
                clone = self._project.clones[0]
                await transfer.send(self.link, self.root, clone, missing, [clone.commit, *self._recent])
                self._holds |= missing
                self._recent += missing


def machine_of(place: str) -> str:
    """A place on a machine is `NAME:PATH`."""
    return place.partition(":")[0]


async def require_same_version(link: Link) -> None:
    """The scheduler has checked it too, but launch may have been upgraded there since it joined."""
    theirs = await link.call(ToMachine.version)
    if theirs != own_version():
        raise LaunchError(f"it runs {theirs}, and this is {own_version()}. Install the same on both.")


@asynccontextmanager
async def serving(link: Link, served: object) -> AsyncIterator[asyncio.Task[None]]:
    """Yields a task that ends when the link is lost."""
    task = asyncio.create_task(link.serve(served))
    try:
        yield task
    finally:
        link.close()
        await uninterrupted(task)
