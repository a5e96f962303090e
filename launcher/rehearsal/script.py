"""What a scripted model is asked, and what it answers."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from launcher.client.options import Json


@dataclass(frozen=True)
class Call:
    name: str
    input: Json


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple[Call, ...] = ()
    delay: float = 0.0
    status: int = 200
    """Any other status makes the reply an API error, with `text` as its message."""
    usage: Mapping[str, Any] = field(default_factory=dict)
    """Overrides the token counts, which are otherwise a quarter of the bytes."""
    stop_reason: str | None = None
    """Such as `refusal` or `max_tokens`."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """Sent with an API error."""


def call(name: str, /, **arguments: Any) -> Reply:
    return Reply(calls=(Call(name, arguments),))


def bash(command: str) -> Reply:
    return call("Bash", command=command)


@dataclass
class Request:
    """One call of `POST /v1/messages`."""

    body: Json
    headers: dict[str, str]
    size: int
    time: float
    usage: Json = field(default_factory=dict)
    """The token counts that the answer reported."""

    @property
    def model(self) -> str:
        return str(self.body["model"])

    @property
    def effort(self) -> str | None:
        effort: str | None = self.body.get("output_config", {}).get("effort")
        return effort

    @property
    def system(self) -> str:
        return _text(self.body.get("system", ""))

    @property
    def tools(self) -> list[str]:
        return [tool["name"] for tool in self.body.get("tools", [])]

    @property
    def prompts(self) -> list[str]:
        """Each message that a person or the launcher sent, oldest first."""
        return [text for _, text in self._prompts()]

    @property
    def unit(self) -> str | None:
        """The id of the unit that this session was given, if it was given one."""
        found = re.match(r"# Unit `(.+?)`", self.prompts[0]) if self.prompts else None
        return found[1] if found else None

    @property
    def step(self) -> int:
        """How many times the model has answered since the last prompt."""
        start = max((index for index, _ in self._prompts()), default=0)
        return sum(message["role"] == "assistant" for message in self.body["messages"][start:])

    @property
    def results(self) -> list[str]:
        """The results of the model's latest tool calls."""
        last = next(message for message in reversed(self.body["messages"]) if message["role"] == "user")
        blocks = _blocks(last["content"])
        return [_text(block.get("content", "")) for block in blocks if block["type"] == "tool_result"]

    def _prompts(self) -> list[tuple[int, str]]:
        return [
            (index, block["text"])
            for index, message in enumerate(self.body["messages"])
            if message["role"] == "user"
            for block in _blocks(message["content"])
            if block["type"] == "text" and not _is_reminder(block["text"])
        ]


Script = Callable[[Request], Reply | str]


def steps(*replies: Reply | str) -> Script:
    """A model that answers each prompt with these replies in turn, and then repeats the last."""
    return lambda request: replies[min(request.step, len(replies) - 1)]


def _is_reminder(text: str) -> bool:
    return text.startswith("<system-reminder>") and "<task-notification>" not in text


def _blocks(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _text(content: str | list[Json]) -> str:
    return "\n".join(block["text"] for block in _blocks(content) if block["type"] == "text")
