"""In a large order, one manager reads the diffs that no check covers, and adds a note to the table."""

from dataclasses import replace

from launcher.batch import tools
from launcher.batch.batch import Batch
from launcher.batch.confined import ConfinedSession
from launcher.batch.dossier import dossier
from launcher.batch.stored import UNFINISHED
from launcher.batch.table import Table
from launcher.batch.text import brief
from launcher.client.stream import Outcome
from launcher.ledger.records import Status, UnitRecord
from launcher.wording import cut

_BRIEF_CHARACTERS = 120_000
_NOTE_CHARACTERS = 2000


def uncovered(batch: Batch) -> list[UnitRecord]:
    """The units that still await an inspection."""
    units = batch.units.values()
    if (
        batch.under_manager
        or batch.record.note is not None
        or len(units) < batch.shop.rules.limits.manager_at
    ):
        return []
    if any(unit.status in UNFINISHED for unit in units):
        return []
    return [unit for unit in units if unit.status is Status.UNVERIFIED and unit.commit_id]


async def inspect(batch: Batch) -> str | None:
    """Returns what stopped the inspection, if anything did."""
    from launcher.batch.scheduler import send_back  # which settles this batch again

    shop, record, lines = batch.shop, batch.record, batch.shop.rules.limits.report_lines
    units = uncovered(batch)
    share = _BRIEF_CHARACTERS // len(units)
    dossiers = [cut(dossier(shop.repo, shop.ledger, unit), share) for unit in units]
    task = brief("inspection", batch=record.id, lines=lines, units="\n\n".join(dossiers))

    def remember(session: str) -> None:
        record.inspector = session
        shop.ledger.save(record)

    async def back(request: tools.SendBack) -> str:
        await send_back(batch, batch.accepted(request.unit), request.reason)
        table = Table.read(shop.ledger, record).text(lines)
        record.status = Status.RUNNING
        shop.ledger.save(record)
        return table

    reader = replace(shop.rules.role("manager"), tools=("Read", "Grep", "Glob"))
    inspector = ConfinedSession.open(batch, reader, None, record.inspector)
    remember(inspector.record.id)
    batch.under_inspection = True
    async with shop.reading_room(record.tip) as room:
        news = [] if inspector.is_new else [brief("interrupted")]
        ending = await inspector.work(
            room, task, news, [tools.send_back(back), tools.report(shop, record.id)], remember
        )
    if ending.outcome in (Outcome.STOPPED, Outcome.OUTAGE):
        return f"the inspection stopped: {ending.text.splitlines()[0]}"
    record.note = cut("\n".join(ending.text.splitlines()[:lines]), _NOTE_CHARACTERS)
    return None
