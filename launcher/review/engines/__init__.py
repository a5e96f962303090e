"""Two ways to reach a model. Prompts, tools, validation and accounts are the same under both."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from uuid import uuid4

from launcher.client.stream import Ending
from launcher.ledger.store import Ledger
from launcher.rules import Role, Rules
from launcher.session.session import Session, new_record
from launcher.session.tools import AnyTool


@dataclass(frozen=True)
class Assignment:
    role: Role
    prompt: str
    tools: list[AnyTool]
    halt: Callable[[], str | None]
    """Asked before each further request, and gives a reason not to make it."""


Engine = Callable[[Assignment], Awaitable[Ending]]
"""Runs one new session to its end. None is ever resumed, so none has to be kept."""


def open_session(assignment: Assignment, rules: Rules, ledger: Ledger) -> Session:
    record = new_record(ledger, rules, assignment.role, str(uuid4()))
    return Session(ledger, record, assignment.tools, call_limit=None, halt=assignment.halt)
