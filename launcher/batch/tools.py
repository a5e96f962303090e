"""The tools of leads and managers, as a model sees them. Each caller brings what a call does."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from pydantic import Field

from launcher.batch.dossier import dossier, find_unit
from launcher.batch.plan import Fields, Task, Units
from launcher.batch.stored import find_batch
from launcher.batch.workshop import Workshop
from launcher.session.tools import Consent, Tool

O = TypeVar("O", bound=Units)  # noqa: E741

_PAGE_CHARACTERS = 20_000


class Land(Fields):
    batch: str | None = Field(None, description="The id at the top of its table; by default the latest.")


class SendBack(Land):
    unit: str
    reason: Task = Field(description="What is wrong, and how you know.")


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
    description = "Reject a unit's accepted work. It is reworked and judged again; the new table comes back."
    return Tool("send_back", description, SendBack, run, consent, waits=True)


def land(run: Callable[[Land], Awaitable[str]]) -> Tool[Land]:
    description = "Merge a batch's result into the user's checkout. On a conflict nothing changes."
    return Tool("land", description, Land, run, Consent.EDIT)


def report(shop: Workshop, only_batch: str | None = None) -> Tool[Report]:
    async def run(request: Report) -> str:
        unit = find_unit(shop.ledger, only_batch or find_batch(shop.ledger, request.batch).id, request.unit)
        text, end = dossier(shop.repo, shop.ledger, unit), request.page * _PAGE_CHARACTERS
        more = f"\n[more on page {request.page + 1}]" if len(text) > end else ""
        return (text[end - _PAGE_CHARACTERS : end] or "[no such page]") + more

    return Tool("report", "Read a unit's full report, its diff and its check output.", Report, run)
