"""Run a role on the Messages API, for people who have a key and no Claude Code."""

import asyncio
import re
from base64 import b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import anthropic
import httpx2
from anthropic.types import (
    ImageBlockParam,
    Message,
    MessageParam,
    TextBlockParam,
    ToolResultBlockParam,
    ToolUseBlock,
)

from launcher.client.command import TOOL_PREFIX
from launcher.client.models import canonical, resolve_alias
from launcher.client.stream import Ending, Outcome
from launcher.client.usage import Usage
from launcher.errors import LaunchError
from launcher.ledger.store import Ledger
from launcher.review.engines import Assignment, Engine, in_a_session
from launcher.rules import Role, Rules
from launcher.session.budget import Budget, charge_for
from launcher.session.session import Session

_RETRIES = 6
_FIRST_WAIT_SECONDS = 0.5
_FIRST_TO_ADAPT = (4, 6)


@asynccontextmanager
async def engine(rules: Rules, ledger: Ledger, budget: Budget) -> AsyncIterator[Engine]:
    async def run(assignment: Assignment) -> Ending:
        async def converse(session: Session) -> Ending:
            return await _Conversation(client, rules, budget, assignment.role, session).tell(
                assignment.prompt
            )

        return await in_a_session(assignment, rules, ledger, converse)

    async with anthropic.AsyncAnthropic(max_retries=_RETRIES) as client:
        if not (client.api_key or client.auth_token or client.credentials):
            raise LaunchError("--engine api needs a key. Set ANTHROPIC_API_KEY.")
        yield run


@dataclass
class _Conversation:
    client: anthropic.AsyncAnthropic
    rules: Rules
    budget: Budget
    role: Role
    session: Session
    messages: list[MessageParam] = field(default_factory=list)

    async def tell(self, prompt: str) -> Ending:
        self.messages.append({"role": "user", "content": prompt})
        self.session.ledger.save(self.session.record)
        minutes = self.rules.config.unit_minutes
        ending = Ending(Outcome.STOPPED, "interrupted")
        try:
            async with asyncio.timeout(minutes * 60):
                ending = await self._until_it_ends()
        except TimeoutError:
            ending = Ending(Outcome.STOPPED, f"its time limit of {minutes:g} minutes is spent")
        except (anthropic.AnthropicError, httpx2.HTTPError) as error:  # the latter from a broken stream
            its_own = isinstance(error, anthropic.APIStatusError) and error.status_code in (400, 413)
            ending = Ending(Outcome.ERROR if its_own else Outcome.OUTAGE, f"the API failed: {error}")
        finally:
            await self.session.close(ending.outcome)
        return ending

    async def _until_it_ends(self) -> Ending:
        while not (cause := self.session.halt()):
            message = await self._ask()
            if message.content:
                self.messages.append({"role": "assistant", "content": message.content})
            if message.stop_reason == "end_turn":
                return Ending(Outcome.FINISHED, "")
            if message.stop_reason != "tool_use":  # a call that was cut off must not be run
                return Ending(Outcome.ERROR, f"the model stopped short ({message.stop_reason})")
            results = [await self._run(block) for block in message.content if block.type == "tool_use"]
            self.messages.append({"role": "user", "content": results})
        return Ending(Outcome.STOPPED, cause)

    async def _ask(self) -> Message:
        """The SDK repeats a request that is refused, but not one that fails once its answer has begun."""
        for attempt in range(_RETRIES):
            try:
                return await self._stream()
            except (anthropic.APIStatusError, httpx2.TransportError) as error:
                if isinstance(error, anthropic.APIStatusError) and error.status_code != 200:
                    raise
            await asyncio.sleep(_FIRST_WAIT_SECONDS * 2**attempt)
        return await self._stream()

    async def _stream(self) -> Message:
        model = resolve_alias(self.role.model)
        async with self.client.messages.stream(
            model=model,
            **_reasoning(model, self.role.effort),
            # One mark keeps the tools and the role for the next session; the other follows the messages.
            system=[
                {"type": "text", "text": self.rules.prompt(self.role), "cache_control": {"type": "ephemeral"}}
            ],
            cache_control={"type": "ephemeral"},
            tools=[
                {"name": TOOL_PREFIX + name, "description": tool.description, "input_schema": tool.schema}
                for name, tool in self.session.tools.items()
            ],
            messages=self.messages,
        ) as stream:
            message = await stream.get_final_message()
        usage = Usage.of(message.model_dump(include={"id", "model", "usage"}))
        self.session.record.model, self.session.record.effort = message.model, self.role.effort
        self.session.ledger.add_usage(self.session.record.id, usage)
        self.budget.spent += charge_for(usage)
        return message

    async def _run(self, call: ToolUseBlock) -> ToolResultBlockParam:
        self.session.calls.count([call.id])
        answer = await self.session.call(call.name.removeprefix(TOOL_PREFIX), call.input)
        content: list[TextBlockParam | ImageBlockParam] = [{"type": "text", "text": answer.text}]
        if answer.png:
            data = b64encode(answer.png).decode()
            content.append(
                {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}
            )
        return {
            "type": "tool_result",
            "tool_use_id": call.id,
            "content": content,
            "is_error": answer.is_error,
        }


def _reasoning(model: str, effort: str) -> dict[str, Any]:
    """Older models reject adaptive thinking and effort. A gateway's own name is taken for a recent one."""
    version = tuple(map(int, re.findall(r"\d+", canonical(model) or "")))
    if version and version < _FIRST_TO_ADAPT:
        return {"max_tokens": 32_000}
    return {"max_tokens": 64_000, "thinking": {"type": "adaptive"}, "output_config": {"effort": effort}}
