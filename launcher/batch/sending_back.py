"""A lead or a manager rejects accepted work: of several units at once, and of rows under a goal too."""

from collections.abc import Sequence
from dataclasses import replace

from launcher.batch.ladder import Ladder, collecting
from launcher.batch.merging import steps_of
from launcher.batch.state import BatchState
from launcher.batch.unit_report import find_unit
from launcher.ledger.records import BatchRecord, UnitRecord
from launcher.ledger.store import Ledger

Comments = Sequence[tuple[str, str]]
"""Each is a unit's name, and what is wrong with its work."""


def sent_back(ledger: Ledger, state: BatchState, ladder: Ladder, comments: Comments) -> list[UnitRecord]:
    """The next state of each unit that is concerned. If one cannot be sent back, it raises and none is."""
    own: dict[str, UnitRecord] = {}
    rows: list[UnitRecord] = []
    for unit, comment in _by_unit(ledger, state.record.id, comments):
        if unit.batch == state.record.id:
            own[unit.id] = ladder.sent_back(unit, comment, len(state.steps_of(unit)))
        else:
            inner = ledger.get(BatchRecord, id=unit.batch)
            assert inner
            under_manager = replace(ladder, may_redo=False)
            rows.append(under_manager.sent_back(unit, comment, len(steps_of(inner, unit.id))))
    for goal in filter(None, map(state.goal_over, rows)):
        if goal.id not in own:
            own[goal.id] = collecting(goal, len(state.steps_of(goal)))
    return [*own.values(), *rows]


def _by_unit(ledger: Ledger, batch: str, comments: Comments) -> list[tuple[UnitRecord, str]]:
    """Several comments on one unit cost it one send-back."""
    found: dict[tuple[str, str], tuple[UnitRecord, list[str]]] = {}
    for name, comment in comments:
        unit = find_unit(ledger, batch, name)
        _, its_comments = found.setdefault((unit.batch, unit.id), (unit, []))
        its_comments.append(comment)
    return [(unit, "\n\n".join(its_comments)) for unit, its_comments in found.values()]
