"""The few fields of a transcript's line that we use. msgspec passes over the rest without building it."""

import json
from datetime import datetime
from typing import Annotated, Any, TypedDict

import msgspec
from msgspec import Struct

from launcher.client.usage import Usage

Count = Annotated[int, msgspec.Meta(ge=0, le=10**12)]


class _Usage(TypedDict, total=False):
    input_tokens: Count | None
    output_tokens: Count | None
    cache_read_input_tokens: Count | None
    cache_creation_input_tokens: Count | None
    cache_creation: "_Details | None"
    server_tool_use: "_Details | None"
    speed: str | None
    inference_geo: str | None
    iterations: "list[_Usage] | None"
    # Only an iteration has these.
    type: str | None
    model: str | None


class _Details(TypedDict, total=False):
    ephemeral_1h_input_tokens: Count | None
    web_search_requests: Count | None


class _Block(Struct):
    type: str = ""
    id: str = ""
    text: str = ""


class _Message(Struct):
    id: str | None = None
    model: str | None = None
    usage: _Usage | None = None
    content: str | list[_Block] | None = None


class _ToolResult(Struct, rename="camel"):
    agent_id: Any = None
    status: Any = None


class ModelTotal(Struct, rename="camel"):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    for_an_hour: Count = msgspec.field(default=0, name="cacheCreationEphemeral1hInputTokens")
    cost_usd: float | None = msgspec.field(default=None, name="costUSD")

    @property
    def tokens(self) -> tuple[int, int, int, int, int]:
        """In the order of `Usage.tokens`."""
        writes = (self.cache_creation_input_tokens - self.for_an_hour, self.for_an_hour)
        return (self.input_tokens, self.output_tokens, self.cache_read_input_tokens, *writes)


Totals = dict[str, ModelTotal]


class Line(Struct, rename="camel"):
    type: str = ""
    uuid: str | None = None
    timestamp: datetime | None = None
    cwd: str | None = None
    session_id: str | None = None
    request_session_id: str | None = None
    """In a fork, the session that really made a copied request."""
    agent_id: str | None = None
    agent_setting: str | None = None
    entrypoint: str | None = None
    effort: Any = None
    origin: Any = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    message: _Message | None = None
    tool_use_result: _ToolResult | list[msgspec.Raw] | str | None = None
    model_usage: Totals = {}
    has_unknown_model_cost: bool | None = None
    fallback_model: Any = None

    @property
    def time(self) -> float | None:
        return self.timestamp.timestamp() if self.timestamp else None

    def usage(self) -> Usage | None:
        """None unless the API sent this. The client writes its own errors as the model `<synthetic>`."""
        message = self.message
        if self.type != "assistant" or not message or message.model == "<synthetic>":
            return None
        key = message.id or self.uuid
        return (
            Usage.of({"id": key, "model": message.model or "unknown", "usage": message.usage})
            if key
            else None
        )

    def calls(self) -> list[str]:
        return [block.id for block in self._blocks() if block.type == "tool_use"]

    def cause(self) -> str | None:
        """What a user's line starts: `wakeup`, `prompt`, or nothing."""
        blocks, result = self._blocks(), self.tool_use_result
        if any(block.type == "tool_result" for block in blocks):
            waited = isinstance(result, _ToolResult) and result.agent_id and result.status == "completed"
            return "wakeup" if waited else None
        if any(block.text.startswith("<task-notification>") for block in blocks):
            return "wakeup"
        return None if self.is_compact_summary or (self.is_meta and not self.origin) else "prompt"

    def _blocks(self) -> list[_Block]:
        content = self.message.content if self.message else None
        return [_Block("text", text=content)] if isinstance(content, str) else content or []


_decode = msgspec.json.Decoder(Line).decode


def parse(text: bytes) -> Line | None:
    """None for a line that is cut short or has a shape that we do not know."""
    try:
        return _decode(text)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        pass
    # The client cuts long text by UTF-16 units, and so writes halves of emoji, which msgspec refuses.
    try:
        mended = json.dumps(json.loads(text.decode("utf-8-sig", "replace")), ensure_ascii=False)
        return _decode(mended.encode(errors="replace"))
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None
