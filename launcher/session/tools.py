"""A tool that the launcher serves: one pydantic model gives both its schema and its validation."""

import asyncio
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from launcher import crashes
from launcher.client.options import Json
from launcher.errors import LaunchError

Arguments = TypeVar("Arguments", bound=BaseModel)


_ACCOUNT = "launch says"

announcement: ContextVar[asyncio.Future[str] | None] = ContextVar("announcement", default=None)
"""Set for a call whose caller does not wait for its result, and can be told something at once."""


def announce(text: str) -> None:
    first_words = announcement.get()
    if first_words and not first_words.done():
        first_words.set_result(text)


class Consent(Enum):
    """When a call needs no permission prompt. Only READ may be called in plan mode."""

    READ = auto()
    SANDBOXED = auto()
    EDIT = auto()
    """Only where the user accepts edits."""
    ASK = auto()

    def given(self, permission_mode: str | None) -> bool:
        return permission_mode == "acceptEdits" if self is Consent.EDIT else self is not Consent.ASK


@dataclass(frozen=True)
class Answer:
    text: str
    is_error: bool = False
    png: bytes | None = None
    """A picture, shown after the text."""


@dataclass(frozen=True)
class Tool(Generic[Arguments]):
    name: str
    description: str
    arguments: type[Arguments]
    run: Callable[[Arguments], Awaitable[str | Answer]]
    """Raises LaunchError to tell the model what it did wrong."""
    consent: Consent = Consent.READ
    waits: bool = False
    """It waits on other sessions, so the caller's clock stops, and a person can type meanwhile."""
    describe: Callable[[Arguments], str] | None = None
    """What a call would do, for whoever is asked to allow it."""

    @cached_property
    def schema(self) -> Json:
        return self.arguments.model_json_schema()

    def for_the_prompt(self, arguments: Json) -> Json | None:
        """A permission prompt shows only a call's arguments, so our account of it becomes the first."""
        if self.describe is None:
            return None
        given = _without_account(arguments)
        try:
            return {_ACCOUNT: self.describe(self.arguments.model_validate(given)), **given}
        except (ValidationError, LaunchError):
            return given  # the call itself will say what is wrong

    async def call(self, arguments: Json) -> Answer:
        try:
            result = await self.run(self.arguments.model_validate(_without_account(arguments)))
        except ValidationError as error:
            return Answer("\n".join(explain(error)), is_error=True)
        except (LaunchError, OSError) as error:
            return Answer(str(error), is_error=True)
        except Exception as error:
            return Answer(f"launch: {crashes.report(error)}", is_error=True)
        return Answer(result) if isinstance(result, str) else result


AnyTool = Tool[Any]


def _without_account(arguments: Json) -> Json:
    return {name: value for name, value in arguments.items() if name != _ACCOUNT}


def explain(error: ValidationError) -> list[str]:
    """One line for each fault, such as `units.2.id: ...`, with items counted from 1."""
    lines = []
    for fault in error.errors():
        where = ".".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        lines.append(f"{where}: " * bool(where) + fault["msg"].removeprefix("Value error, "))
    return lines
