"""What `launch audit` reports. The terminal, the JSON and the page all show this one value."""

from collections import Counter
from dataclasses import dataclass

from launcher.client.usage import Usage
from launcher.ledger.queries import Row, rows
from launcher.ledger.store import Ledger


@dataclass(frozen=True)
class Wakeups:
    happened: int
    absorbed: int
    estimated_warm_usd: float | None
    """What the absorbed ones would have cost with the context in the cache. None if a price is unknown."""
    estimated_cold_usd: float | None
    """The same, with the context written to the cache anew each time."""


@dataclass(frozen=True)
class Audit:
    violation_counts: dict[str, int]
    violations: list[Row]
    """Newest first."""
    cost_by_role: list[Row]
    cost_by_protocol: list[Row]
    first_try: list[Row]
    wakeups: Wakeups


def audit(ledger: Ledger) -> Audit:
    violations = rows(ledger, "SELECT * FROM violations ORDER BY time DESC")
    return Audit(
        violation_counts=dict(Counter(row["rule"] for row in violations).most_common()),
        violations=violations,
        cost_by_role=rows(ledger, "SELECT * FROM cost_by_role ORDER BY known_usd DESC"),
        cost_by_protocol=rows(ledger, "SELECT * FROM cost_by_protocol ORDER BY last_used DESC"),
        first_try=rows(ledger, "SELECT * FROM first_try ORDER BY units DESC"),
        wakeups=_wakeups(ledger),
    )


def _wakeups(ledger: Ledger) -> Wakeups:
    found = ledger.query("SELECT happened, absorbed, model, context_tokens FROM wakeups")
    warm, cold = [], []
    for _, absorbed, model, tokens in found:
        if absorbed:
            known = model if tokens is not None else ""
            warm.append((absorbed, Usage("", known, cache_read_tokens=tokens).cost_usd))
            cold.append((absorbed, Usage("", known, cache_write_5m_tokens=tokens).cost_usd))
    return Wakeups(sum(row[0] for row in found), sum(row[1] for row in found), _total(warm), _total(cold))


def _total(costs: list[tuple[int, float | None]]) -> float | None:
    known = [times * usd for times, usd in costs if usd is not None]
    return round(sum(known), 10) if len(known) == len(costs) else None
