"""The log of what each session and check of a batch did."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from launcher.client.activity import Activity, Kind
from launcher.ledger.store import Ledger

_KEPT_CHARACTERS = 4000
_DISPATCHING = ("mcp__launch__dispatch", "mcp__launch__send_back")
# The batch and those of its managers, whose ids go on with a plus sign.
_FAMILY = "(batch = :batch OR batch > :batch || '+' AND batch < :batch || ',')"


class Entry(NamedTuple):
    number: int
    batch: str
    unit: str | None
    time: float
    kind: str
    text: str


def log(ledger: Ledger, batch: str, unit: str | None, activity: Activity) -> None:
    text = ledger.storable(activity.text)
    if len(text) > _KEPT_CHARACTERS:
        half = _KEPT_CHARACTERS // 2
        text = f"{text[:half]}\n[{len(text) - _KEPT_CHARACTERS:,} characters cut]\n{text[-half:]}"
    ledger.query(
        "INSERT INTO activity VALUES (?, ?, ?, ?, ?)", (batch, unit, time.time(), activity.kind, text)
    )


def entries(ledger: Ledger, batch: str, unit: str | None, *, after: int = 0) -> list[Entry]:
    """Those of one unit of the batch, or else of the whole batch with its managers' units."""
    whose = "batch = :batch AND unit = :unit" if unit else _FAMILY
    statement = f"SELECT rowid, * FROM activity WHERE {whose} AND rowid > :after ORDER BY rowid"
    return [Entry(*row) for row in ledger.query(statement, {"batch": batch, "unit": unit, "after": after})]


def as_text(entries: Iterable[Entry], *, named: bool) -> str:
    """Every line but an entry's first is indented, so that no output can pass for an entry."""
    lines = []
    for entry in entries:
        clock = time.strftime("%H:%M:%S", time.localtime(entry.time))
        name = "/".join([*entry.batch.split("+")[1:2], entry.unit or "(batch)"])
        text = entry.text.strip().replace("\n", "\n    ")
        lines.append(f"{clock} {name} {entry.kind}: {text}" if named else f"{clock} {entry.kind}: {text}")
    return "\n".join(lines)


def doing(ledger: Ledger, batch: str, unit: str) -> str:
    """What a unit that is at work does now, in one line."""
    latest = (
        "SELECT kind, substr(text, 1, 200) FROM activity WHERE batch = ? AND unit = ? AND kind != ? "
        "ORDER BY rowid DESC LIMIT 1"
    )
    for kind, text in ledger.query(latest, (batch, unit, Kind.MACHINE)):
        if kind == Kind.CALLS and text.startswith(_DISPATCHING):
            return "waits for its units"
        if kind in (Kind.CALLS, Kind.WAITS, Kind.CHECK):
            return " ".join(text.split())
        return "waits for the model"
    return ""


def forget(ledger: Ledger, batch: str) -> None:
    ledger.query(f"DELETE FROM activity WHERE {_FAMILY}", {"batch": batch})
