"""One turn of a headless session: a client process, from its prompt to its result."""

import asyncio
import os
from dataclasses import dataclass
from pathlib import Path

from launcher.client.command import HEADLESS, Command, no_proxy, pins, tools_at
from launcher.client.options import Options
from launcher.client.stream import Ending, Outcome, Question, Spent, Stream, opening
from launcher.rules import Role
from launcher.session.budget import Budget, Clock, charge_for
from launcher.session.host import Host
from launcher.session.process import Child, spawn, uninterrupted
from launcher.session.session import Session

_NO_HOOKS = (
    "the client ran none of launch's hooks, so no budget could hold and the session was stopped; "
    "look for disableAllHooks or allowManagedHooksOnly in the managed settings"
)


@dataclass
class Turn:
    host: Host
    session: Session
    role: Role
    system_prompt: str
    cwd: Path
    options: Options
    """The session's confinement. The pins, the hooks and the tools are added here."""
    budget: Budget
    minutes: float

    async def run(self, prompt: str, *, resume: bool = False) -> Ending:
        """Every way of ending is an Ending, except that being cancelled raises."""
        session, runtime = self.session, self.host.runtime
        token = runtime.token()
        options = self.options + HEADLESS + pins(self.role)
        options += Options(args=("--resume" if resume else "--session-id", session.record.id))
        if session.tools:
            options += tools_at(runtime.url, token.secret) + no_proxy({**os.environ, **options.env})
        command = Command.build(options, "--system-prompt-file", self.system_prompt, token.folder)
        ending = Ending(Outcome.STOPPED, "interrupted")
        session.record.outcome = session.record.ended = None
        session.tools_listed.clear()  # each client process asks for them anew
        with self.host.admit(session, token):
            try:
                command.write_files()
                async with spawn(runtime, command.argv, command.env, self.cwd) as client:
                    ending = await _Reader(self, client).read(prompt)
            finally:
                await uninterrupted(session.close(ending.outcome))
        return ending


class _Reader:
    """Follows a client's stream, keeps the accounts, and stops the client when something has run out."""

    def __init__(self, turn: Turn, client: Child) -> None:
        self._turn = turn
        self._client = client
        self._charged: dict[str, float] = {}
        self._stopped: Ending | None = None

    async def read(self, prompt: str) -> Ending:
        client, session = self._client, self._turn.session
        timeout = Ending(Outcome.STOPPED, f"its time limit of {self._turn.minutes:g} minutes is spent")
        session.clock = Clock(self._turn.minutes * 60, lambda: self._stop(timeout))
        session.clock.start()
        client.input.write(opening(prompt))
        stream, ending, complaint = Stream(), None, b""
        async for line in client.output:
            complaint = complaint if line.startswith(b"{") else (complaint + line)[-1000:]
            for event in stream.read(line):
                if isinstance(event, Spent):
                    self._pay(event)
                elif isinstance(event, Question):
                    answer = await session.on_hook(event.hook)
                    if not self._stopped:  # unanswered, the tool never runs
                        client.input.write(event.answered(answer))
                elif event.outcome is Outcome.OUTAGE:
                    self._stop(event)
                else:
                    ending = event
                    client.input.close()
        code = await client.process.wait()
        died = f"the client died (exit {code}) {complaint.decode(errors='replace')}".strip()
        if ending and ending.outcome is Outcome.FINISHED and not self._charged:
            return Ending(Outcome.OUTAGE, f"the client made no request: {ending.text}")  # a managed hook, say
        if session.failure:
            return Ending(Outcome.STOPPED, session.failure)
        if session.calls.exceeded and not self._stopped:
            handed_in = ending.text if ending and ending.outcome is Outcome.FINISHED else ""
            return Ending(Outcome.STOPPED, f"{session.calls.cause}\n{handed_in}".strip())
        return self._stopped or ending or Ending(Outcome.ERROR, died)

    def _pay(self, spent: Spent) -> None:
        session, budget = self._turn.session, self._turn.budget
        session.ledger.add_usage(session.record.id, spent.usage)
        charge = charge_for(spent.usage)
        budget.spent += charge - self._charged.get(spent.usage.id, 0.0)
        self._charged[spent.usage.id] = charge
        if not session.heard:
            self._stop(Ending(Outcome.OUTAGE, _NO_HOOKS))
        elif budget.halt and spent.goes_on:
            self._stop(Ending(Outcome.STOPPED, budget.halt))

    def _stop(self, ending: Ending) -> None:
        if not self._stopped:
            self._stopped = ending
            self._ending = asyncio.create_task(self._client.end())
