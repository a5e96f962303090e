"""Two ways to reach a model. Prompts, tools, validation and accounts are the same under both."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from uuid import uuid4

from launcher.client.stream import Ending, Outcome
from launcher.ledger.store import Ledger
from launcher.rules import Role, Rules
from launcher.session.session import Session, new_record
from launcher.session.tools import AnyTool


@dataclass(frozen=True)
class Assignment:
    role: Role
    prompt: str
    tools: list[AnyTool]
    is_done: Callable[[], bool]
    halt: Callable[[], str | None]
    """Asked before each further request, and gives a reason not to make it."""


Engine = Callable[[Assignment], Awaitable[Ending]]
"""Runs one new session to its end. None is ever resumed, so none has to be kept."""


async def in_a_session(
    assignment: Assignment, rules: Rules, ledger: Ledger, converse: Callable[[Session], Awaitable[Ending]]
) -> Ending:
    """A role that is done is spared its last request, which would pay for its whole context to say so."""

    def halt() -> str | None:
        return "it has finished" if assignment.is_done() else assignment.halt()

    record = new_record(ledger, rules, assignment.role, str(uuid4()))
    session = Session(ledger, record, assignment.tools, call_limit=None, halt=halt)
    ending = await converse(session)
    if not assignment.is_done():
        return ending
    await session.close(Outcome.FINISHED)
    return Ending(Outcome.FINISHED, "")
