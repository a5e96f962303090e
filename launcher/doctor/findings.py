"""What the doctor found."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    OK = "ok"
    NOTE = "note"
    """Worth knowing, but launch works."""
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    status: Status
    subject: str
    text: str
    """What is so and, if it failed, what to do."""


@dataclass(frozen=True)
class Arrival:
    """Every figure is read from the request, and is None if it was not there."""

    role: str
    way: str
    model: str | None
    effort: str | None
    protocol: str | None
    """Its version, if its text arrived exactly once."""
    ok: bool
    stands_for: list[str]


@dataclass(frozen=True)
class Prompt:
    role: str
    model: str
    tokens: int
