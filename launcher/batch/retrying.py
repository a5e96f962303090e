"""Take up a unit that failed or was stopped, perhaps with a corrected check or a person's own work."""

from dataclasses import replace

from launcher.batch import ladder, merging, opening, work
from launcher.batch.aside import aside
from launcher.batch.commit_message import commit_message
from launcher.batch.merging import steps_of
from launcher.batch.runner import Runner
from launcher.batch.statuses import ACCEPTED, AT_WORK
from launcher.batch.work import Span
from launcher.errors import LaunchError
from launcher.ledger.records import BatchRecord, Conflict, Status, UnitRecord
from launcher.ledger.store import Ledger
from launcher.repo.commits import changes, commit_tree, merge
from launcher.repo.git import Repo
from launcher.session.process import in_thread


async def retry(repo: Repo, runner: Runner, unit: UnitRecord, check: str | None) -> None:
    """The unit may be a row under one of the runner's goals. `settle` then runs it."""
    if unit.status in AT_WORK:
        raise LaunchError(f"`{unit.id}` is {unit.status} already.")
    by_hand = await in_thread(opening.edited, unit)
    if unit.status in ACCEPTED and not (by_hand or check):
        raise LaunchError(
            f"`{unit.id}` is {unit.status}, so there is nothing to retry. Give another --check, or "
            "change its work after `launch open`."
        )
    changed = [await aside(repo, lambda ledger: _retried(repo, ledger, unit, check, by_hand))]
    goal = runner.state.goal_over(unit)
    if goal and goal.status is Status.FAILED:
        revived = await aside(repo, lambda ledger: _retried(repo, ledger, goal, None, None))
        changed.append(replace(revived, judge_only=True))
    elif goal:
        changed.append(ladder.collecting(goal, len(runner.state.steps_of(goal))))
    runner.take_up(changed)
    if by_hand:
        await in_thread(opening.mark_taken, unit, by_hand)


def _retried(
    repo: Repo, ledger: Ledger, unit: UnitRecord, check: str | None, by_hand: Span | None
) -> UnitRecord:
    batch = ledger.get(BatchRecord, id=unit.batch)
    assert batch
    if unit.status in (Status.PARTIAL, Status.CANCELLED, Status.BLOCKED) and not by_hand:
        return replace(unit, status=Status.WAITING, check_command=check or unit.check_command)
    fresh = ladder.afresh(unit, check, len(steps_of(batch, unit.id)))
    if by_hand:
        noted = ladder.noted(fresh, "a person changed its work")
        return replace(_carrying(repo, ledger, batch, noted, by_hand), judge_only=True)
    span = None if unit.status in ACCEPTED else work.latest_work(repo, ledger, unit)
    if span is None:
        return replace(fresh, judge_only=unit.status in ACCEPTED)
    # Its earlier steps may have been reverted, so all of its work is applied again.
    whole = Span(work.untouched(repo, batch, unit, span.start), span.commit)
    carrying = _carrying(repo, ledger, batch, fresh, whole)
    return replace(carrying, judge_only=bool(check) and not carrying.conflict)


def _carrying(repo: Repo, ledger: Ledger, batch: BatchRecord, unit: UnitRecord, span: Span) -> UnitRecord:
    """The unit with that work, moved onto the tip, as its work so far."""
    merged = merge(repo, span.start, batch.tip, span.commit)
    if not changes(repo, batch.tip, merged.tree):
        return unit
    saved = merging.keep(repo, batch, commit_tree(repo, merged.tree, batch.tip, commit_message(ledger, unit)))
    if merged.conflicts:
        start, own = (merging.trial(repo, batch, tree) for tree in span)
        return ladder.conflicted(unit, Conflict(start, own, list(merged.conflicts)), batch.tip, saved)
    return replace(unit, start=batch.tip, saved=saved)
