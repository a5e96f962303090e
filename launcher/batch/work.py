"""Where a unit's work is: two commits, whose difference is all that it has done."""

from typing import NamedTuple

from launcher.batch import given_tests, merging
from launcher.batch.merging import steps_of
from launcher.batch.statuses import UNFINISHED
from launcher.batch.stored import attempt_ref
from launcher.ledger.records import AttemptRecord, BatchRecord, UnitRecord
from launcher.ledger.store import Ledger
from launcher.repo.git import Repo
from launcher.repo.refs import read_ref


class Span(NamedTuple):
    start: str
    commit: str


def latest_work(repo: Repo, ledger: Ledger, unit: UnitRecord) -> Span | None:
    """Its last attempt that changed anything; None if there is none."""
    attempts = ledger.find(AttemptRecord, batch=unit.batch, unit=unit.id)
    if unit.status in UNFINISHED and unit.start:
        return Span(unit.start, _saved(repo, ledger, unit, attempts) or unit.saved or unit.start)
    for attempt in reversed(attempts):
        if attempt.commit_id not in (None, attempt.start):
            return Span(attempt.start, attempt.commit_id or attempt.start)
    return None


def untouched(repo: Repo, batch: BatchRecord, unit: UnitRecord, start: str) -> str:
    """`start`, less the unit's own steps in it: a commit where there is one, and else a tree."""
    commits = merging.history(batch)
    reached = commits.index(start) if start in commits else 0
    steps = [step for step in steps_of(batch, unit.id) if step < reached]
    while steps and steps[-1] == reached - 1:  # the last steps need no undoing: their start is a commit
        reached = steps.pop()
        start = commits[reached]
    return merging.without(repo, batch, steps, start).tree


def before(repo: Repo, batch: BatchRecord, unit: UnitRecord, start: str) -> str:
    """The commit on which its check should fail: `untouched`, plus the tests that it was given."""
    tree = untouched(repo, batch, unit, start)
    if unit.tests_commit:
        tree = given_tests.added_to(repo, unit, tree).tree
    return tree if tree in (start, *merging.history(batch)) else merging.trial(repo, batch, tree)


def _saved(repo: Repo, ledger: Ledger, unit: UnitRecord, attempts: list[AttemptRecord]) -> str | None:
    """What an attempt that is still open, or was cut short, has saved."""
    if not attempts or attempts[-1].start != unit.start or attempts[-1].session != unit.session:
        return None
    inner = ledger.get(BatchRecord, id=unit.inner_batch) if unit.inner_batch else None
    return inner.tip if inner else read_ref(repo, attempt_ref(attempts[-1]))
