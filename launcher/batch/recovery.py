"""Make a stored batch fit to run again, whichever launcher and version stored it."""

from dataclasses import replace

from launcher.batch import ladder
from launcher.batch.state import BatchState
from launcher.batch.statuses import ACCEPTED, UNFINISHED
from launcher.errors import LaunchError
from launcher.ledger.records import Status, UnitRecord, Verdict
from launcher.redaction import REDACTED
from launcher.repo.commits import resolve
from launcher.repo.git import Repo


def recover(repo: Repo, state: BatchState) -> None:
    for unit in list(state.units.values()):
        rows = state.rows_under(unit)
        for each in (unit, *rows):
            _require_whole(each.check_command)
            _replace_pruned_work(repo, state, each)
        _prove_rows_again(state, state.units[unit.id], rows)
    _require_whole(state.record.check_command)


def _require_whole(check: str | None) -> None:
    """Only the launcher that was given a secret knows it: the ledger does not keep one."""
    if check and REDACTED in check:
        raise LaunchError(
            f"The check `{check}` held a secret, which was not stored, so it cannot run again. "
            "`launch land` takes the finished units, and `launch status --plan` prints a plan to edit."
        )


def _replace_pruned_work(repo: Repo, state: BatchState, unit: UnitRecord) -> None:
    """Version 0.1 kept no ref to a conflict that it had laid out. The unit's own side is still there."""
    if unit.status not in UNFINISHED or not unit.saved or resolve(repo, f"{unit.saved}^{{commit}}"):
        return
    conflicted = [each for each in state.attempts_of(unit) if each.verdict is Verdict.CONFLICT]
    start, saved = (conflicted[-1].start, conflicted[-1].commit_id) if conflicted else (None, None)
    state.save(replace(unit, start=start, saved=saved, conflict=None, session=None, feedback=""))


def _prove_rows_again(state: BatchState, goal: UnitRecord, rows: list[UnitRecord]) -> None:
    """Version 0.1 gave DONE for a passing check alone, and no goal may rest on that."""
    unproved = [row for row in rows if row.status is Status.DONE and not row.proof]
    if unproved:
        state.save(*(replace(row, status=Status.MERGED) for row in unproved))
    if unproved and goal.status in ACCEPTED:
        state.save(ladder.collecting(goal, len(state.steps_of(goal))))
