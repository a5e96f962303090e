"""The tools of leads and managers, as a model sees them. Each caller brings what a call does."""

from collections.abc import Awaitable, Callable
from typing import Self, TypeVar

from pydantic import Field, model_validator

from launcher.batch.aside import aside
from launcher.batch.plan import MAX_UNITS, Check, Fields, Task, Units
from launcher.batch.stored import find_batch
from launcher.batch.unit_report import find_unit, unit_report
from launcher.ledger.store import Ledger
from launcher.repo.git import Repo
from launcher.session.tools import Consent, Tool

O = TypeVar("O", bound=Units)  # noqa: E741

_PAGE_CHARACTERS = 20_000


class OfBatch(Fields):
    batch: str | None = Field(None, description="Its id; by default the latest.")


class OfUnitOrBatch(OfBatch):
    unit: str | None = None


class Tell(OfBatch):
    unit: str
    text: Task


class Retry(OfBatch):
    unit: str
    check: Check | None = Field(
        None, description="A corrected check, to which its work so far is held first."
    )


class Land(OfBatch):
    units: list[str] = Field([], description="Only these; by default all.")
    branch: str | None = Field(None, description="A new branch to land on, instead of the checkout.")
    message: Task | None = Field(None, description="Make one commit, with this message.")


class Comment(Fields):
    unit: str = Field(description="Its name in the table, such as `parser` or `goal/parser`.")
    reason: Task = Field(description="What is wrong, and how you know.")


class SendBack(OfBatch):
    unit: str | None = Field(None, description="Its name in the table, such as `parser` or `goal/parser`.")
    reason: Task | None = Field(None, description="What is wrong, and how you know.")
    units: list[Comment] = Field(
        [], max_length=MAX_UNITS, description="Instead: several, each with a reason."
    )

    @model_validator(mode="after")
    def _names_a_unit(self) -> Self:
        if bool(self.unit) != bool(self.reason) or not (self.unit or self.units):
            raise ValueError("Give `unit` and `reason`, or `units`.")
        return self

    @property
    def comments(self) -> list[tuple[str, str]]:
        single = [(self.unit, self.reason)] if self.unit and self.reason else []
        return [*single, *((each.unit, each.reason) for each in self.units)]


class Report(OfBatch):
    unit: str
    page: int = Field(1, ge=1)


def dispatch(
    order: type[O], run: Callable[[O], Awaitable[str]], consent: Consent = Consent.SANDBOXED
) -> Tool[O]:
    description = (
        "Run units of work in parallel, each by a worker in its own worktree. The launcher checks and merges "
        "them, and answers with one table when all have ended. Put all units in one call."
    )
    return Tool("dispatch", description, order, run, consent, waits=True)


def send_back(
    run: Callable[[SendBack], Awaitable[str]], consent: Consent = Consent.SANDBOXED
) -> Tool[SendBack]:
    description = (
        "Reject accepted work, of one unit or several. It is reworked and judged again, and the new table "
        "comes back. The accepted work stays in the result until its replacement is accepted."
    )
    return Tool("send_back", description, SendBack, run, consent, waits=True)


def land(run: Callable[[Land], Awaitable[str]], describe: Callable[[Land], str]) -> Tool[Land]:
    description = (
        "Merge a batch's accepted work into the user's checkout, or put it on a new `branch`. "
        "On a conflict, or if a check fails on what would be landed, nothing changes."
    )
    return Tool("land", description, Land, run, Consent.EDIT, describe=describe)


def status(run: Callable[[OfUnitOrBatch], Awaitable[str]]) -> Tool[OfUnitOrBatch]:
    description = (
        "A batch's table as it stands, or the end of one unit's log. For when the user asks: do not poll."
    )
    return Tool("status", description, OfUnitOrBatch, run)


def tell(run: Callable[[Tell], Awaitable[str]]) -> Tool[Tell]:
    return Tool(
        "tell", "Correct the worker of a unit that is running or waiting.", Tell, run, Consent.SANDBOXED
    )


def stop(run: Callable[[OfUnitOrBatch], Awaitable[str]]) -> Tool[OfUnitOrBatch]:
    return Tool(
        "stop",
        "Stop a running unit, or else the batch. Its work is kept.",
        OfUnitOrBatch,
        run,
        Consent.SANDBOXED,
    )


def retry(run: Callable[[Retry], Awaitable[str]], consent: Consent) -> Tool[Retry]:
    description = "Take up a FAILED, CANCELLED or PARTIAL unit from its work so far."
    return Tool("retry", description, Retry, run, consent, waits=True)


def resume(run: Callable[[OfBatch], Awaitable[str]], consent: Consent) -> Tool[OfBatch]:
    description = (
        "Go on with a PARTIAL batch. If its money ran out it gets as much again, so ask the user first."
    )
    return Tool("resume", description, OfBatch, run, consent, waits=True)


def report(repo: Repo, only_batch: str | None = None) -> Tool[Report]:
    def read(ledger: Ledger, request: Report) -> str:
        batch = only_batch or find_batch(ledger, request.batch).id
        return unit_report(repo, ledger, find_unit(ledger, batch, request.unit))

    async def run(request: Report) -> str:
        text, end = await aside(repo, lambda ledger: read(ledger, request)), request.page * _PAGE_CHARACTERS
        more = f"\n[more on page {request.page + 1}]" if len(text) > end else ""
        return (text[end - _PAGE_CHARACTERS : end] or "[no such page]") + more

    return Tool("report", "Read a unit's full report, its diff and its check output.", Report, run)
