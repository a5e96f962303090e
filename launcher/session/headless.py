"""Run a headless client for one turn. Whoever supervises it keeps the accounts, and says when to stop."""

import asyncio
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from launcher.client.command import HEADLESS, Command, no_proxy, patient, pins, tools_at
from launcher.client.hooks import Hook
from launcher.client.options import Json, Options
from launcher.client.stream import Ending, News, Outcome, Question, Spent, Stream, opening
from launcher.rules import Role
from launcher.session.process import Child, spawn, uninterrupted
from launcher.session.runtime import Runtime

_COMPLAINT_BYTES = 1000


@dataclass(frozen=True)
class ToolAccess:
    """Where the launcher serves a session's tools."""

    url: str
    secret: str


@dataclass(frozen=True)
class TurnSpec:
    session: str
    resume: bool
    role: Role
    system_prompt: str
    prompt: str
    tools: ToolAccess | None = None


class Supervisor(Protocol):
    """Events go up to it and commands come down, all as plain data."""

    async def on_hook(self, hook: Hook) -> Json:
        """Count a call, and allow or deny it."""

    async def on_usage(self, spent: Spent) -> Ending | None:
        """Pay for a request. An ending is the order to stop."""

    async def on_news(self, news: News) -> None:
        """Take note of something that needs no answer."""

    async def until_stop(self) -> Ending:
        """Asked once, when the client starts. It returns if the client is to be stopped."""

    async def on_end(self, ending: Ending) -> Ending:
        """The client is gone. Returns how the turn counts."""


async def run_turn(
    runtime: Runtime, spec: TurnSpec, cwd: Path, confinement: Options, supervisor: Supervisor
) -> Ending:
    """Every way of ending is an Ending, except that being cancelled raises."""
    folder = runtime.token().folder
    command = Command.build(_options(spec, confinement), "--system-prompt-file", spec.system_prompt, folder)
    ending = Ending(Outcome.STOPPED, "interrupted")
    try:
        command.write_files()
        async with spawn(runtime, command.argv, command.env, cwd) as client:
            ending = await _Reader(client, supervisor).read(spec.prompt)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        ending = await uninterrupted(supervisor.on_end(ending))
    return ending


def _options(spec: TurnSpec, confinement: Options) -> Options:
    options = patient() + confinement + HEADLESS + pins(spec.role)
    options += Options(args=("--resume" if spec.resume else "--session-id", spec.session))
    if spec.tools:
        options += tools_at(spec.tools.url, spec.tools.secret)
        options += no_proxy({**os.environ, **options.env})
    return options


class _Reader:
    """Follows a client's stream, and carries each event to the supervisor."""

    def __init__(self, client: Child, supervisor: Supervisor) -> None:
        self._client = client
        self._supervisor = supervisor
        self._began = False
        """The client got as far as the prompt."""
        self._result: Ending | None = None
        self._stopped: Ending | None = None

    async def read(self, prompt: str) -> Ending:
        watching = asyncio.create_task(self._obey_stop())
        try:
            self._client.input.write(opening(prompt))
            complaint = await self._follow_stream()
            exit_code = await self._client.process.wait()
        finally:
            watching.cancel()
        if ending := self._stopped or self._result:
            return ending
        if self._began:
            return Ending(Outcome.ERROR, f"the client died (exit {exit_code}) {complaint}".strip())
        return Ending(Outcome.OUTAGE, f"the client did not start (exit {exit_code}) {complaint}".strip())

    async def _follow_stream(self) -> str:
        """Returns the last of what the client printed beside its stream."""
        stream, complaint = Stream(), b""
        async for line in self._client.output:
            if not line.startswith(b"{"):
                complaint = (complaint + line)[-_COMPLAINT_BYTES:]
            for event in stream.read(line):
                await self._take(event)
        return complaint.decode(errors="replace")

    async def _take(self, event: Spent | News | Question | Ending) -> None:
        self._began = True
        if isinstance(event, Spent):
            if order := await self._supervisor.on_usage(event):
                self._stop(order)
        elif isinstance(event, Question):
            answer = await self._supervisor.on_hook(event.hook)
            if not self._stopped:  # unanswered, the tool never runs
                self._client.input.write(event.answered(answer))
        elif not isinstance(event, Ending):
            await self._supervisor.on_news(event)
        elif event.outcome is Outcome.OUTAGE:
            self._stop(event)
        else:
            self._result = event
            self._client.input.close()

    async def _obey_stop(self) -> None:
        self._stop(await self._supervisor.until_stop())

    def _stop(self, ending: Ending) -> None:
        if not self._stopped:
            self._stopped = ending
            self._ending = asyncio.create_task(self._client.end())
