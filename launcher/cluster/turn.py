"""One turn of a session on a machine. The launcher supervises it, and gets its work as it goes."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from launcher.client.activity import Activity
from launcher.client.hooks import Hook
from launcher.client.options import Json
from launcher.client.stream import Ending, News, Outcome, Spent
from launcher.cluster import transfer
from launcher.cluster.calls import ToLauncher
from launcher.cluster.jobs import first_free
from launcher.cluster.link import Link, LinkLost
from launcher.cluster.mirror import Mirror
from launcher.errors import LaunchError
from launcher.execute.specs import AttemptResult, AttemptSpec, Executor
from launcher.repo.commits import tree_of
from launcher.repo.refs import delete_refs, read_ref
from launcher.session.process import in_thread, uninterrupted
from launcher.worktrees.storing import LEFT_OUT, STRANDED
from launcher.worktrees.worktree import Saved

_SAVE_AFTER_SECONDS = 1
"""After a tool call. A session that ends sooner is saved only once."""
_REST_PER_SECOND_OF_SAVING = 10
"""In a large repository, saving must not take the machine from its workers."""


class RemoteSupervisor:
    """`redact` takes this machine's secrets out of what is said."""

    def __init__(self, link: Link, session: str, redact: Callable[[str], str]) -> None:
        self._link, self._session, self._redact = link, session, redact
        self.called_tools = asyncio.Event()

    async def on_hook(self, hook: Hook) -> Json:
        if hook.event == "PostToolBatch":
            self.called_tools.set()
        # Only a lead's tools are judged by their arguments, which can be whole files.
        return await self._link.call(ToLauncher.on_hook, self._session, replace(hook, arguments={}))

    async def on_usage(self, spent: Spent) -> Ending | None:
        return await self._link.call(ToLauncher.on_usage, self._session, spent)

    async def on_news(self, news: News) -> None:
        if isinstance(news, Activity):
            news = replace(news, text=self._redact(news.text))
        self._link.notify(ToLauncher.on_news, self._session, news)

    async def until_stop(self) -> Ending:
        try:
            return await self._link.call(ToLauncher.until_stop, self._session)
        except LinkLost:
            return Ending(Outcome.STOPPED, "the launcher is gone")

    async def on_end(self, ending: Ending) -> Ending:
        ending = replace(ending, text=self._redact(ending.text))
        return await self._link.call(ToLauncher.on_end, self._session, ending)


class WritingTurn:
    """If the launcher goes away, the session's last work stays here, and its next turn starts from that."""

    def __init__(self, link: Link, mirror: Mirror, executor: Executor, spec: AttemptSpec) -> None:
        self._link, self._executor, self._spec = link, executor, spec
        self._repo, self._clone = mirror.repo, mirror.project.clones[0]
        self._session = spec.turn.session
        self._ref = f"refs/launch/sessions/{self._session}"
        self._journal = self._repo.data_dir / "sessions" / self._session
        """Each commit of this turn that the launcher has. It is empty once the launcher has the last."""
        self._sent = spec.commit
        self._sending = asyncio.Lock()

    async def run(self, supervisor: RemoteSupervisor) -> AttemptResult:
        self._journal.parent.mkdir(parents=True, exist_ok=True)
        with await first_free([self._journal]):  # the last turn may still be saving
            spec = await in_thread(self._begin)
            saving = asyncio.create_task(self._save_after_tool_calls(supervisor.called_tools))
            result = None
            try:
                result = await self._executor.attempt(spec, supervisor)
                return result
            finally:
                saving.cancel()
                await uninterrupted(self._hand_over(result.saved if result else None))

    async def save(self) -> Saved | None:
        async with self._sending:
            saved = await self._executor.save(self._session)
            if saved:
                await self._send(saved.commit)
            return saved

    def _begin(self) -> AttemptSpec:
        spec = replace(self._spec, ref=self._ref)
        sent_before = self._journal.read_text().split()
        if unsent := sent_before and self._unsent_work(sent_before):
            spec = replace(spec, commit=unsent, has_work=True)
        elif sent_before:
            delete_refs(self._repo, self._ref)
        self._journal.write_text(f"{self._spec.commit}\n")
        return spec

    def _unsent_work(self, sent_before: list[str]) -> str | None:
        """None if the unit has moved on since, as when a person has changed its work."""
        with suppress(LaunchError):  # `git gc` prunes those commits in the end
            if tree_of(self._repo, self._spec.commit) in (tree_of(self._repo, each) for each in sent_before):
                return read_ref(self._repo, self._ref)
        return None

    async def _save_after_tool_calls(self, called_tools: asyncio.Event) -> None:
        while await called_tools.wait():
            await asyncio.sleep(_SAVE_AFTER_SECONDS)
            called_tools.clear()
            began = time.monotonic()
            with suppress(LaunchError, LinkLost):  # the last save will report it
                await self.save()
            await asyncio.sleep((time.monotonic() - began) * _REST_PER_SECOND_OF_SAVING)

    async def _hand_over(self, saved: Saved | None) -> None:
        """Without `saved` the turn was cut short, and whatever it wrote is in the refs."""
        async with self._sending:
            commit = saved.commit if saved else await in_thread(read_ref, self._repo, self._ref)
            if commit:
                await self._send(commit)
            if saved is None or saved.stranded:
                await self._send_aside(STRANDED)
            if saved is None or saved.left_out:
                await self._send_aside(LEFT_OUT)
            await in_thread(delete_refs, self._repo, self._ref)
            self._journal.write_text("")

    async def _send(self, commit: str) -> None:
        if commit == self._sent:
            return
        with self._journal.open("a") as journal:
            journal.write(f"{commit}\n")
        await self._send_to_keep(commit, "")
        self._sent = commit

    async def _send_aside(self, suffix: str) -> None:
        if commit := await in_thread(read_ref, self._repo, self._ref + suffix):
            await self._send_to_keep(commit, suffix)

    async def _send_to_keep(self, commit: str, suffix: str) -> None:
        await transfer.send(self._link, self._repo.root, self._clone, [commit], [self._spec.commit])
        await self._link.call(ToLauncher.keep, self._session, commit, suffix)
