"""An audit as titled tables of text, for the terminal and the page alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from launcher.ledger.audit import Audit
from launcher.ledger.queries import Row
from launcher.wording import date, dollars


@dataclass(frozen=True)
class Section:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    words: int = 1
    """How many columns hold words. The rest hold figures, and are aligned right."""


def sections(audit: Audit, limit: int) -> list[Section]:
    """`limit` bounds the two lists that grow without end: violations and protocol versions."""
    return [
        _violations(audit, limit),
        _cost_by_role(audit),
        _cost_by_protocol(audit, limit),
        _first_try(audit),
        _wakeups(audit),
    ]


def _violations(audit: Audit, limit: int) -> Section:
    def where(row: Row) -> str:
        return f"{row['batch']}/{row['unit']}" if row["unit"] else str(row["session"])

    rows = [(v["rule"], date(v["time"]), v["role"], where(v), v["detail"]) for v in audit.violations[:limit]]
    counts = ", ".join(f"{count:,} {rule}" for rule, count in audit.violation_counts.items())
    note = f"{counts or 'None'}.{_rest(audit.violations, limit)}"
    return Section("Violations", ("rule", "when", "role", "unit or session", "detail"), rows, note, words=5)


def _cost_by_role(audit: Audit) -> Section:
    counts = ("sessions", "calls", "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
    headings = ("role", *(name.removesuffix("_tokens").replace("_", " ") for name in counts), "cost")
    rows = [(row["role"], *(f"{row[name]:,}" for name in counts), _cost(row)) for row in audit.cost_by_role]
    known = sum(row["known_usd"] for row in audit.cost_by_role)
    total = None if any(row["cost_usd"] is None for row in audit.cost_by_role) else known
    return Section(
        "Cost by role", headings, rows, f"In all {dollars(total, known)}, at the API's list prices."
    )


def _cost_by_protocol(audit: Audit, limit: int) -> Section:
    rows = [
        (
            (row["protocol_version"] or "none")[:12],
            date(row["first_used"]),
            date(row["last_used"]),
            f"{row['sessions']:,}",
            _cost(row),
        )
        for row in audit.cost_by_protocol[:limit]
    ]
    headings = ("version", "first used", "last used", "sessions", "cost")
    note = f"`launch audit --protocol VERSION` prints one.{_rest(audit.cost_by_protocol, limit)}"
    return Section("Cost by protocol version", headings, rows, note, words=3)


def _first_try(audit: Audit) -> Section:
    rows = [
        (r["role"], f"{r['units']:,}", f"{r['passed']:,}", f"{r['pass_rate']:.0%}") for r in audit.first_try
    ]
    note = "" if rows else "No unit has been checked yet."
    return Section("First-try pass rate", ("role", "units", "passed", "rate"), rows, note)


def _wakeups(audit: Audit) -> Section:
    wakeups = audit.wakeups
    headings = ("happened", "absorbed", "saved if warm (estimate)", "saved if cold (estimate)")
    saved = (dollars(wakeups.estimated_warm_usd), dollars(wakeups.estimated_cold_usd))
    note = "The estimate is what rereading the lead's context would have cost, once per absorbed wake-up."
    return Section(
        "Wake-ups", headings, [(f"{wakeups.happened:,}", f"{wakeups.absorbed:,}", *saved)], note, 0
    )


def _cost(row: Row) -> str:
    return dollars(row["cost_usd"], row["known_usd"])


def _rest(rows: Sequence[Row], limit: int) -> str:
    return f" These are the newest {limit}; --json has all {len(rows):,}." if len(rows) > limit else ""
