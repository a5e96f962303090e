"""What a headless session is doing, read from its stream, for a person to follow."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from launcher.client.options import Json

_MAIN_ARGUMENTS = ("command", "file_path", "notebook_path", "pattern", "url", "query", "skill")


class Kind(StrEnum):
    PROMPT = "prompt"
    SAYS = "says"
    CALLS = "calls"
    RESULT = "result"
    WAITS = "waits"
    CHECK = "check"
    MACHINE = "machine"


@dataclass(frozen=True)
class Activity:
    kind: Kind
    text: str
    seconds: float = 0
    """How long it waits."""


def of_message(message: Json) -> Iterator[Activity]:
    blocks = message.get("content")
    for block in blocks if isinstance(blocks, list) else ():
        match block:
            case {"type": "text", "text": text} if message.get("role") == "assistant":
                yield Activity(Kind.SAYS, text)
            case {"type": "tool_use", "name": name, "input": arguments}:
                yield Activity(Kind.CALLS, f"{name}: {_main_argument(arguments)}")
            case {"type": "tool_result"}:
                yield Activity(Kind.RESULT, _text_of(block.get("content", "")))


def of_retry(retry: Json) -> Activity:
    seconds = retry["retry_delay_ms"] / 1000
    if retry.get("usage_limit"):
        until = time.strftime("%H:%M", time.localtime(time.time() + seconds))
        return Activity(Kind.WAITS, f"the usage limit is reached; waiting until {until}", seconds)
    return Activity(Kind.WAITS, f"{failure_of(retry)}; trying again in {seconds:.0f} s", seconds)


def failure_of(retry: Json) -> str:
    if status := retry.get("error_status"):
        return f"the API answered {status} ({retry.get('error')})"
    return "the API cannot be reached"


def _main_argument(arguments: object) -> str:
    for name in _MAIN_ARGUMENTS:
        if isinstance(arguments, dict) and name in arguments:
            return str(arguments[name])
    return json.dumps(arguments, ensure_ascii=False)


def _text_of(content: str | list[Json]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text", f"[{block.get('type')}]") for block in content)
