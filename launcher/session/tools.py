"""A tool that the launcher serves: one pydantic model gives both its schema and its validation."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from launcher import crashes
from launcher.client.options import Json
from launcher.errors import LaunchError

Arguments = TypeVar("Arguments", bound=BaseModel)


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

    @property
    def schema(self) -> Json:
        return self.arguments.model_json_schema()

    async def call(self, arguments: Json) -> Answer:
        try:
            result = await self.run(self.arguments.model_validate(arguments))
        except ValidationError as error:
            return Answer("\n".join(explain(error)), is_error=True)
        except (LaunchError, OSError) as error:
            return Answer(str(error), is_error=True)
        except Exception as error:
            return Answer(f"launch: {crashes.report(error)}", is_error=True)
        return Answer(result) if isinstance(result, str) else result


AnyTool = Tool[Any]


def explain(error: ValidationError) -> list[str]:
    """One line for each fault, such as `units.2.id: ...`, with items counted from 1."""
    lines = []
    for fault in error.errors():
        where = ".".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        lines.append(f"{where}: " * bool(where) + fault["msg"].removeprefix("Value error, "))
    return lines
