"""Read the requests out of a transcript, a line at a time, from any point where reading last stopped."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

from launcher.client.models import Price, price_of
from launcher.client.transcript_lines import Line, Totals, parse
from launcher.client.usage import Usage

# Each content block is a line of its own, and lines of different messages can alternate.
_OPEN_MESSAGES = 32


@dataclass
class Request:
    line: Line
    """Its first line."""
    usage: Usage
    time: float
    asked: float
    """When the message that it answers was written."""
    cause: str | None
    """`prompt`, `wakeup`, or None for a step within a turn."""
    calls: set[str] = field(default_factory=set)


class Reader:
    """Its attributes describe the lines that `requests` has passed so far."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.resume_at = file.tell()
        """Where to start next time: before the last request, which may still be growing."""
        self.unreadable = 0
        self.agent: str | None = None
        """As in `claude --agent NAME`."""
        self.totals: list[tuple[float, Totals]] = []
        """The running totals that the client writes on exit, each with the last time seen before it."""
        self.prices: dict[str, Price] = {}
        """What the client paid for models that we have no price for."""
        self.switches: list[tuple[float, str]] = []
        """When the client fell back on another model, and on which."""

    def requests(self) -> Iterator[Request]:
        pending: dict[str, Request] = {}
        cause: str | None = None
        asked: float | None = None
        position = answered = self.resume_at
        time = 0.0
        for text in self._file:
            position += len(text)
            line = parse(text)
            if line is None:
                self.unreadable += text.endswith(b"\n") and not text.isspace()
            elif usage := line.usage():
                time = line.time or time
                request = pending.get(usage.id)
                if request is None:
                    request = pending[usage.id] = Request(line, usage, time, asked or time, cause)
                    self.resume_at, cause, asked = answered, None, None
                elif usage.output_tokens >= request.usage.output_tokens:
                    request.usage = usage
                request.calls.update(line.calls())
                answered = position
                if len(pending) > _OPEN_MESSAGES:
                    yield pending.pop(next(iter(pending)))
            elif line.type == "user":
                cause, asked = line.cause() or cause, line.time
            elif line.type == "system":  # not a user's line: the client postdates some of those
                time = line.time or time
                if isinstance(line.fallback_model, str):
                    self.switches.append((time, line.fallback_model))
            elif line.type == "agent-setting":
                self.agent = line.agent_setting
            elif line.type == "cost-state":
                self.totals.append((time, line.model_usage))
                self.prices |= _prices_in(line)
        yield from pending.values()


def _prices_in(totals: Line) -> dict[str, Price]:
    if totals.has_unknown_model_cost is not False:  # then the client has only guessed
        return {}
    return {
        model: Usage("", model, *total.tokens).price_for(total.cost_usd)
        for model, total in totals.model_usage.items()
        if total.cost_usd is not None and price_of(model) is None
    }
