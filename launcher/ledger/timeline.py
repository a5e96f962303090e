"""A batch as lanes of bars: who ran when, by tier."""

from dataclasses import dataclass

from launcher.ledger.database import sql
from launcher.ledger.queries import Row, rows
from launcher.ledger.records import BatchRecord
from launcher.ledger.store import Ledger

TIERS = ("coordinator", "manager", "worker", "check")


@dataclass(frozen=True)
class Bar:
    role: str
    result: str
    detail: str
    seconds: float
    left: float
    width: float
    """`left` and `width` are percentages of the batch's length."""


@dataclass(frozen=True)
class Timeline:
    batch: BatchRecord
    seconds: float
    cost_usd: float | None
    known_usd: float
    tiers: dict[str, dict[str, list[Bar]]]
    """For each tier, the bars of each lane."""


def timeline(ledger: Ledger, batch: BatchRecord) -> Timeline:
    spans = rows(ledger, sql("timeline"), {"batch": batch.id})
    times = [time for span in spans for time in (span["started"], span["ended"]) if time]
    seconds = max([batch.ended or batch.started, *times]) - batch.started

    def bar(span: Row) -> Bar:
        start = max(span["started"] - batch.started, 0)
        length = max(span["ended"] - batch.started - start, 0) if span["ended"] else seconds - start
        scale = 100 / (seconds or 1)
        return Bar(span["role"], span["result"], span["detail"], length, start * scale, length * scale)

    tiers: dict[str, dict[str, list[Bar]]] = {tier: {} for tier in TIERS}
    for span in spans:
        tiers[span["tier"]].setdefault(span["lane"], []).append(bar(span))
    [(known, unpriced)] = ledger.query(
        "SELECT total(known_usd), total(unpriced_requests) FROM sessions "
        "WHERE batch = ?1 OR batch > ?1 || '+' AND batch < ?1 || ','",
        [batch.id],
    )
    used = {tier: lanes for tier, lanes in tiers.items() if lanes}
    return Timeline(batch, seconds, None if unpriced else known, known, used)
