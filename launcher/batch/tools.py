"""The tools of leads and managers, as a model sees them. Each caller brings what a call does."""

from collections.abc import Awaitable, Callable
from typing import Self, TypeVar

from pydantic import Field, model_validator

from launcher.batch.plan import MAX_UNITS, Fields, Task, Units
from launcher.batch.stored import find_batch
from launcher.batch.unit_report import find_unit, unit_report
from launcher.ledger.store import Ledger
from launcher.repo.git import Repo
from launcher.session.tools import Consent, Tool

O = TypeVar("O", bound=Units)  # noqa: E741

_PAGE_CHARACTERS = 20_000


class Land(Fields):
    batch: str | None = Field(None, description="The id at the top of its table; by default the latest.")


class Comment(Fields):
    unit: str = Field(description="Its name in the table, such as `parser` or `goal/parser`.")
    reason: Task = Field(description="What is wrong, and how you know.")


class SendBack(Land):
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


class Report(Land):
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


def land(run: Callable[[Land], Awaitable[str]]) -> Tool[Land]:
    description = "Merge a batch's result into the user's checkout. On a conflict nothing changes."
    return Tool("land", description, Land, run, Consent.EDIT)


def report(repo: Repo, ledger: Ledger, only_batch: str | None = None) -> Tool[Report]:
    async def run(request: Report) -> str:
        unit = find_unit(ledger, only_batch or find_batch(ledger, request.batch).id, request.unit)
        text, end = unit_report(repo, ledger, unit), request.page * _PAGE_CHARACTERS
        more = f"\n[more on page {request.page + 1}]" if len(text) > end else ""
        return (text[end - _PAGE_CHARACTERS : end] or "[no such page]") + more

    return Tool("report", "Read a unit's full report, its diff and its check output.", Report, run)
