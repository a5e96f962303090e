"""The launcher's side of one session: it answers the client's hooks and runs the calls of our tools."""

import asyncio
import time
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from pathlib import Path

from launcher.client import hooks
from launcher.client.activity import Activity
from launcher.client.command import TOOL_PREFIX
from launcher.client.hooks import Hook
from launcher.client.options import Json
from launcher.ledger.follow import follow
from launcher.ledger.records import ProtocolRecord, SessionRecord
from launcher.ledger.store import Ledger
from launcher.rules import Role, Rules
from launcher.session.budget import Calls, Clock
from launcher.session.tools import Answer, AnyTool, Consent

_TOOLS_WAIT_SECONDS = 5


class Session:
    def __init__(
        self,
        ledger: Ledger,
        record: SessionRecord,
        tools: Iterable[AnyTool],
        call_limit: int | None,
        halt: Callable[[], str | None] = lambda: None,
    ) -> None:
        """`halt` is asked before each further request, and gives a reason not to make it."""
        self.halt = halt
        self.ledger = ledger
        self.record = record
        self.tools = {tool.name: tool for tool in tools}
        self.calls = Calls(record, call_limit)
        self.clock: Clock | None = None
        self.inbox: list[str] = []
        """What it is to be told with its next request."""
        self.on_activity: Callable[[Activity], None] = lambda activity: None
        self.heard = False
        """A hook has arrived. Without them no budget holds."""
        self.failure: str | None = None
        """Why the launcher ended its turn."""
        self.woken = False
        """A call that it waited on has returned. Several in one answer cost a single wake-up."""
        self.tools_listed = asyncio.Event()
        self._running: set[asyncio.Task[Answer]] = set()

    async def on_hook(self, hook: Hook) -> Json:
        self.heard = True
        self.record.model = hook.model or self.record.model
        self.record.effort = hook.effort or self.record.effort
        self.calls.count(hook.call_ids)  # a malformed call shows only in PostToolBatch
        if hook.event == "PostToolBatch" and self.woken:
            self.record.wakeups += 1
            self.woken = False
        answer: Json = {}
        if hook.event == "UserPromptSubmit":
            await self._wait_for_tools()
        elif hook.event == "PreToolUse":
            answer = self._decide(hook)
        elif hook.event == "PostToolBatch" and (cause := self.halt()):
            answer = self.fail(cause)
        elif hook.event == "PostToolBatch" and self.calls.exceeded:
            answer = hooks.end_turn(f"Stopped by launch: {self.calls.cause}.") if self.calls.warned else {}
            self.calls.warned = True
        if self.inbox and not answer and hook.event != "PreToolUse":
            answer = hooks.pass_on(hook, "\n\n".join(self.inbox))
            self.inbox.clear()
        self.ledger.save(self.record)
        return answer

    def fail(self, cause: str) -> Json:
        self.failure = cause
        return hooks.end_turn(f"Stopped by launch: {cause}")

    def call(self, name: str, arguments: Json) -> asyncio.Task[Answer]:
        """Start a call of one of this session's tools. It is cancelled if the session closes first."""
        task = asyncio.create_task(self._call(name, arguments))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task

    async def close(self, outcome: str) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        if self.clock:
            self.clock.stop()
        self.record.outcome, self.record.ended = outcome, time.time()
        self.ledger.save(self.record)

    async def _call(self, name: str, arguments: Json) -> Answer:
        tool = self.tools.get(name)
        if tool is None:
            return Answer(f"The role {self.record.role} has no tool called {name}.", is_error=True)
        with self.clock.paused() if self.clock and tool.waits else nullcontext():
            return await tool.call(arguments)

    def _decide(self, hook: Hook) -> Json:
        if self.calls.exceeded:
            return hooks.deny(
                f"Denied for this session: {self.calls.cause}. Call no more tools. Hand in what you have: "
                "say what is finished and what is left."
            )
        tool = self.tools.get(hook.tool.removeprefix(TOOL_PREFIX))
        if tool is None:
            return {}
        if hook.permission_mode == "plan" and tool.consent is not Consent.READ:
            return hooks.deny(f"`{tool.name}` changes things, so it is refused in plan mode.")
        if tool.consent.given(hook.permission_mode):
            return hooks.allow()
        shown = tool.for_the_prompt(hook.arguments)
        return hooks.with_arguments(shown) if shown else {}

    async def _wait_for_tools(self) -> None:
        """Hold a prompt that came with the command line, or its request would lack our tools."""
        if self.tools and not self.tools_listed.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self.tools_listed.wait(), _TOOLS_WAIT_SECONDS)
            self.tools_listed.set()
            await asyncio.sleep(0.1)


class LeadSession(Session):
    """A person's session. Its output is theirs, so its figures come from its transcript."""

    _transcript: Path | None = None
    _may_have_asked = True
    """Until a hook shows that it ended without a prompt."""

    async def on_hook(self, hook: Hook) -> Json:
        if hook.event == "SessionEnd" and not self.heard:
            self._may_have_asked = False
        self._transcript = hook.transcript
        if hook.event == "UserPromptSubmit" and hook.wakeup:
            self.record.wakeups += 1
        elif hook.event == "UserPromptSubmit":
            self.calls.renew()
        elif hook.event != "PreToolUse":
            follow(self.ledger, self.record, hook.transcript)
        return await super().on_hook(hook)

    async def close(self, outcome: str) -> None:
        await super().close(outcome)
        if self._transcript:
            follow(self.ledger, self.record, self._transcript)
        if not (self._transcript and self._transcript.exists()) and self._may_have_asked:
            self.ledger.note_unknown_cost(self.record.id)


def tier_of(role: Role) -> str:
    if role.name == "coordinator":
        return "coordinator"
    return {"dispatch": "manager", "review": "reviewer"}.get(role.protocol or "", "worker")


def new_record(ledger: Ledger, rules: Rules, role: Role, id: str) -> SessionRecord:
    """Start a session's record, and keep the text of the protocol that it runs under."""
    protocol = rules.protocol_of(role) or rules.protocol
    ledger.save(
        ProtocolRecord(protocol.version, protocol.name, protocol.source, protocol.text, vars(protocol.limits))
    )
    return SessionRecord(
        id,
        role.name,
        tier_of(role),
        protocol_version=protocol.version,
        pinned_model=role.model,
        pinned_effort=role.effort,
    )
