"""Talk to a headless client: a prompt and the answers to hooks go in, and events come out."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from launcher.client import activity
from launcher.client.activity import Activity
from launcher.client.binary import sign_in_advice
from launcher.client.hooks import EVENTS, Hook
from launcher.client.models import Price, price_of
from launcher.client.options import Json
from launcher.client.usage import Usage
from launcher.wording import counted

_OUT_OF_CREDIT = re.compile(r"credit|billing|quota|usage limit|spend limit", re.IGNORECASE)
_LONGEST_RETRY_SECONDS = 600
_LONGEST_LIMIT_SECONDS = 5.5 * 3600  # a subscription's five-hour window, but not its weekly one
_WRITTEN_FOR_AN_HOUR = "cacheCreationEphemeral1hInputTokens"
_TOTALS = {
    "input_tokens": "inputTokens",
    "output_tokens": "outputTokens",
    "cache_read_input_tokens": "cacheReadInputTokens",
    "cache_creation_input_tokens": "cacheCreationInputTokens",
}


class Outcome(StrEnum):
    FINISHED = "finished"
    ERROR = "error"
    """The client died, or the session's own request was at fault."""
    OUTAGE = "outage"
    """Sign-in, quota or the API failed: any other session would fail too."""
    STOPPED = "stopped"
    """The launcher ended it."""
    FORGOTTEN = "forgotten"
    """There was no such conversation to resume."""
    LOST = "lost"
    """Its machine died, was cut off or broke down. Another can go on."""


class Fault(StrEnum):
    """An ERROR that another turn of the same conversation would only repeat."""

    REFUSAL = "refusal"
    TOKEN_LIMIT = "token_limit"


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    text: str
    """The model's last message if it finished, and otherwise the cause."""
    fault: Fault | None = None
    handed_in: str = ""
    """The last message of a session that was told to stop."""


@dataclass(frozen=True)
class Spent:
    usage: Usage
    goes_on: bool
    """The answer is complete and calls tools, so another request will follow."""


@dataclass(frozen=True)
class Priced:
    """What the client paid in this turn for a model that it has a price for, and we have not."""

    model: str
    price: Price


@dataclass(frozen=True)
class Switched:
    """The client has fallen back on another model."""

    model: str


@dataclass(frozen=True)
class Placed:
    """The turn runs on a machine of a cluster."""

    machine: str


News = Activity | Priced | Switched | Placed


@dataclass(frozen=True)
class Question:
    """A hook. The client waits for the answer."""

    id: str
    hook: Hook

    def answered(self, answer: Json) -> bytes:
        response = {"subtype": "success", "request_id": self.id, "response": answer}
        return _line({"type": "control_response", "response": response})


def opening(prompt: str) -> bytes:
    """Ask for the hooks, and give the prompt."""
    hooks = {event: [{"hookCallbackIds": [event]}] for event in EVENTS if event != "SessionEnd"}
    asking = {
        "type": "control_request",
        "request_id": "hooks",
        "request": {"subtype": "initialize", "hooks": hooks},
    }
    # Without `client_composed`, an @path in the text would make the client read that file.
    message = {"type": "user", "message": {"role": "user", "content": prompt}, "client_composed": True}
    return _line(asking) + _line(message)


def _line(value: Json) -> bytes:
    return json.dumps(value).encode() + b"\n"


class Stream:
    """Reads the lines of one turn. A request is reported when it starts, and again with its final counts."""

    def __init__(self) -> None:
        self._messages: dict[str, Json] = {}
        self._current: Json = {}
        self._limit: Json = {}

    def read(self, line: bytes) -> Iterator[Spent | News | Question | Ending]:
        try:
            event = json.loads(line)
        except ValueError:  # the last line of a client that was killed
            return
        match event:
            case {"type": "control_request", "request": {"subtype": "hook_callback", "input": hook}}:
                yield Question(event["request_id"], Hook.of(hook))
            case {"type": "stream_event", "event": {"type": "message_start", "message": message}}:
                self._current = self._messages[message["id"]] = message
                yield Spent(Usage.of(message), goes_on=False)
            case {"type": "stream_event", "event": {"type": "message_delta", "usage": usage, "delta": delta}}:
                self._current["usage"] |= {kind: count for kind, count in usage.items() if count}
                yield from _spent(self._current, delta.get("stop_reason"))
            case {"type": "assistant", "message": message}:
                yield from activity.of_message(message)
                if self._was_not_streamed(message):
                    self._messages[message["id"]] = message
                    yield from _spent(message, message.get("stop_reason"))
            case {"type": "user", "message": message}:
                yield from activity.of_message(message)
            case {"type": "system", "fallback_model": str(model)}:
                yield Switched(model)
            case {"subtype": "api_retry", "error_status": 401 | 403 as status, "attempt": 2}:
                # One retry may renew a token. The other nine would take minutes to change nothing.
                yield Ending(Outcome.OUTAGE, f"the API refused the sign-in ({status}). {sign_in_advice()}")
            case {"type": "rate_limit_event", "rate_limit_info": limit}:
                self._limit = limit if limit.get("status") == "rejected" else {}
            case {"subtype": "api_retry"}:
                event.setdefault("usage_limit", self._limit)  # older clients leave it out
                cause = _reason_to_give_up(event)
                yield Ending(Outcome.OUTAGE, cause) if cause else activity.of_retry(event)
            case {"type": "result"}:
                yield from self._unseen(event)
                yield from _prices(event)
                yield _ending(event)

    def _was_not_streamed(self, message: Json) -> bool:
        return message["id"] not in self._messages and message["model"] != "<synthetic>"

    def _unseen(self, result: Json) -> Iterator[Spent]:
        """Requests that only the totals show: compaction, and the summary of a fetched page."""
        seen: Counter[str] = Counter()
        for message in self._messages.values():
            advice = [
                step
                for step in message["usage"].get("iterations") or ()
                if step.get("type") == "advisor_message"
            ]
            for usage in (message["usage"], *advice):
                seen.update({kind: usage.get(kind) or 0 for kind in _TOTALS})
        streamed = {message["model"] for message in self._messages.values()}
        by_model = result.get("model_usage_since_last_result") or {}
        for model in sorted(by_model, key=lambda model: model not in streamed):
            totals = Counter({kind: by_model[model].get(name, 0) for kind, name in _TOTALS.items()})
            rest, seen = totals - seen, seen - totals
            if rest:
                message = {"id": f"{result['uuid']}:{model}", "model": model, "usage": rest}
                yield Spent(Usage.of(message), goes_on=False)


def _spent(message: Json, stop_reason: str | None) -> Iterator[Spent]:
    usage = Usage.of(message)
    for advice in usage.advice:
        yield Spent(advice, goes_on=False)
    yield Spent(usage, goes_on=stop_reason == "tool_use")


def _prices(result: Json) -> Iterator[Priced]:
    for model, total in (result.get("model_usage_since_last_result") or {}).items():
        is_a_guess = total.get("costBasis", "unknown") == "unknown"
        if price_of(model) is None and not is_a_guess:
            counts = {kind: total.get(name) for kind, name in _TOTALS.items()}
            counts["cache_creation"] = {"ephemeral_1h_input_tokens": total.get(_WRITTEN_FOR_AN_HOUR)}
            yield Priced(
                model, Usage.of({"id": "", "model": model, "usage": counts}).price_for(total["costUSD"])
            )


def _reason_to_give_up(retry: Json) -> str | None:
    """A patient client retries a busy API for ever, so the bound is ours."""
    answer, seconds = activity.failure_of(retry), retry["retry_delay_ms"] / 1000
    if seconds > (_LONGEST_LIMIT_SECONDS if retry.get("usage_limit") else _LONGEST_RETRY_SECONDS):
        return f"{answer}, and asks for a wait of about {seconds / 60:.0f} minutes"
    if retry["attempt"] > retry["max_retries"]:
        return f"{answer}, in {counted(retry['attempt'], 'try', 'tries')}"
    return None


def _ending(result: Json) -> Ending:
    """`subtype` and the exit code both say success after an API failure, so neither is read."""
    text = result.get("result") or "; ".join(result.get("errors", []))
    startup_failure = result.get("startup_failure_reason")
    if startup_failure == "resume_target_not_found":
        return Ending(Outcome.FORGOTTEN, text)
    if startup_failure:
        return Ending(Outcome.OUTAGE, f"the client did not start ({startup_failure}) {text}".strip())
    reason = result.get("terminal_reason", "completed")
    if not result.get("is_error") and reason == "completed":
        return Ending(Outcome.FINISHED, text)
    if result.get("stop_reason") == "refusal":
        return Ending(Outcome.ERROR, f"the model refused: {text}", Fault.REFUSAL)
    if result.get("api_error") == "max_output_tokens" or reason == "prompt_too_long":
        return Ending(Outcome.ERROR, f"it ran into a token limit: {text}", Fault.TOKEN_LIMIT)
    if "/login" in text:  # which only a person at the client's own prompt can type
        cause = re.sub(r"\W*(Please run|Run) /login\W*", ". ", text).strip(". ")
        return Ending(Outcome.OUTAGE, f"{cause}. {sign_in_advice()}")
    its_own_fault = result.get("api_error_status") in (400, 413) and not _OUT_OF_CREDIT.search(text)
    if reason == "api_error" and not its_own_fault:
        return Ending(Outcome.OUTAGE, text)
    return Ending(Outcome.ERROR, f"the client ended with an error: {text or reason}")
