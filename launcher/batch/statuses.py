"""The status of a unit and of a batch, as pure functions of what is known."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from launcher.ledger.records import BatchRecord, Doubt, Status, UnitRecord
from launcher.wording import counted, listing

if TYPE_CHECKING:  # `launch status` needs only the groups of statuses
    from launcher.batch.proof import Proof

ACCEPTED = (Status.MERGED, Status.DONE, Status.UNVERIFIED, Status.REPORTED)
LOST = (Status.FAILED, Status.BLOCKED)
AT_WORK = (Status.WAITING, Status.RUNNING, Status.CHECKING)
UNFINISHED = (*AT_WORK, Status.PARTIAL, Status.CANCELLED)
OPEN = (*UNFINISHED, Status.MERGED)
"""These have not had their last word."""

CHANGED_EXPECTATION = (Doubt.TESTS_CHANGED, Doubt.FEWER_TESTS)
NEEDS_AGREEMENT = (*CHANGED_EXPECTATION, Doubt.DROPPED_SIDE)
"""A person or a manager has to read such work before it lands."""


@dataclass(frozen=True)
class Rows:
    """The units that a manager dispatched."""

    units: Sequence[UnitRecord]
    failure: str | None
    """Why their batch is FAILED, if it is."""
    is_all_their_work: bool
    """False if the manager edited files itself, or replaced a row whose work was not proved."""


@dataclass(frozen=True)
class Findings:
    """What is known of a merged unit whose checks all pass on the merged tree."""

    writes: bool
    changed: bool
    proofs: "Sequence[Proof]" = ()
    """One from each check that covers it, and one from each other check that it weakened."""
    lost_dependency: UnitRecord | None = None
    rows: Rows | None = None
    is_goal: bool = False


def judged(unit: UnitRecord, findings: Findings) -> UnitRecord:
    """The last status of a merged unit. This is the only way to DONE."""
    rows = findings.rows
    if not (findings.writes or findings.changed):
        return replace(unit, status=Status.REPORTED)
    proved = next((proof for proof in findings.proofs if proof.doubt is None), None)
    if rows and not (proved or unit.check_command) and (failure := _failure_of(rows)):
        return replace(unit, status=Status.FAILED, reason=failure)
    if not findings.changed:
        return _unchanged(unit, findings)
    if doubted := _doubted_despite_proof(unit, findings):
        return doubted
    if proved:
        return replace(unit, status=Status.DONE, proof=proved.words)
    if rows and rows.is_all_their_work and _are_proved(rows):
        return replace(unit, status=Status.DONE, proof=f"proved by {counted(len(rows.units), 'unit')} below")
    for proof in findings.proofs:
        if proof.doubt:
            return _unverified(unit, proof.doubt, proof.words)
    return _unverified(unit, Doubt.UNCHECKED, "no check covers it")


def unjudged(unit: UnitRecord) -> UnitRecord:
    return replace(unit, reason="", proof="", doubt=None, changed_tests="")


def reopened(unit: UnitRecord, *, retry: bool) -> UnitRecord:
    """A unit's state when its batch starts to run again. With `retry`, a PARTIAL unit goes on too."""
    if unit.status in (Status.DONE, Status.UNVERIFIED):  # the tip may move, so its checks must pass again
        return replace(unjudged(unit), status=Status.MERGED)
    cut_short = unit.status in (Status.RUNNING, Status.CHECKING)
    may_be_free = unit.status is Status.BLOCKED  # a manager may have dispatched the failed unit anew
    if cut_short or may_be_free or (retry and unit.status is Status.PARTIAL):
        return replace(unit, status=Status.WAITING)
    return unit


def held_up(unit: UnitRecord, needed: Collection[UnitRecord]) -> UnitRecord | None:
    """The unit's state if one of the units that it waits for came to rest without being accepted."""
    for other in needed:
        if other.status in LOST:
            reason = f"it waits for {other.id}, which is {other.status}"
            return replace(unit, status=Status.BLOCKED, reason=reason)
    for other in needed:
        if other.status in UNFINISHED:
            return replace(unit, status=Status.PARTIAL, reason=f"it waits for {other.id}")
    return None


def lost_dependency(unit: UnitRecord, units: Mapping[str, UnitRecord]) -> UnitRecord | None:
    """A unit that this one builds on, directly or not, and that has failed since."""
    to_visit, seen = list(unit.after), set(unit.after)
    for id in to_visit:
        if units[id].status in LOST:
            return units[id]
        to_visit += [further for further in units[id].after if further not in seen]
        seen.update(units[id].after)
    return None


def waiting_for(id: str, units: Mapping[str, UnitRecord]) -> list[UnitRecord]:
    """The units that are held up by this one, directly or not."""
    found = [id]
    for needed in found:
        held_up = [unit for unit in units.values() if unit.status in (Status.PARTIAL, Status.BLOCKED)]
        found += [unit.id for unit in held_up if needed in unit.after and unit.id not in found]
    return [units[each] for each in found[1:]]


def to_judge_again(units: Collection[UnitRecord]) -> list[UnitRecord]:
    """Units were added after a final check, so the statuses that it gave no longer hold."""
    return [reopened(unit, retry=False) for unit in units if unit.status in (Status.DONE, Status.UNVERIFIED)]


def cancelled(unit: UnitRecord) -> UnitRecord:
    """Unless it came to rest by itself a moment before."""
    return (
        replace(unit, status=Status.CANCELLED, reason="stopped on request")
        if unit.status in AT_WORK
        else unit
    )


def stopped(unit: UnitRecord, cause: str) -> UnitRecord:
    """A unit's state once nothing of its batch runs any more."""
    if unit.status in AT_WORK:
        return replace(unit, status=Status.PARTIAL, reason=cause)
    return unit


def concluded(
    batch: BatchRecord, units: Collection[UnitRecord], *, stop: str | None, red_checks: Sequence[str]
) -> BatchRecord:
    """`stop` is what kept the batch from its end. `red_checks` describes the common checks that fail."""
    statuses = {unit.status for unit in units}
    any_lost = bool(statuses.intersection(LOST))
    if stop is not None or statuses.intersection(OPEN):
        causes = [unit.reason for unit in units if unit.status is Status.PARTIAL and unit.attempts]
        causes += [unit.reason for unit in units if unit.status in UNFINISHED]
        reason = stop or next(iter(causes), "")
        return replace(batch, status=Status.FAILED if any_lost else Status.PARTIAL, reason=reason)
    if any_lost or red_checks:
        return replace(batch, status=Status.FAILED, reason="; ".join(red_checks))
    return replace(
        batch, status=Status.UNVERIFIED if Status.UNVERIFIED in statuses else Status.DONE, reason=""
    )


def _unchanged(unit: UnitRecord, findings: Findings) -> UnitRecord:
    if not unit.tests:
        unit = replace(unit, commit_id=None)  # a rework may have undone all that it had merged
    rows = findings.rows.units if findings.rows else ()
    if findings.is_goal and {row.status for row in rows} == {Status.REPORTED}:
        return replace(unit, status=Status.DONE, proof="research only: its units reported")
    return _unverified(unit, Doubt.NO_CHANGE, "it changed nothing")


def _doubted_despite_proof(unit: UnitRecord, findings: Findings) -> UnitRecord | None:
    """No passing check lifts these doubts."""
    for proof in findings.proofs:
        if proof.doubt in CHANGED_EXPECTATION:
            return replace(_unverified(unit, proof.doubt, proof.words), changed_tests=proof.changed_lines)
    if unit.dropped:
        reason = f"a side of the conflict in {listing(unit.dropped)} was dropped"
        return _unverified(unit, Doubt.DROPPED_SIDE, reason)
    if lost := findings.lost_dependency:
        return _unverified(unit, Doubt.LOST_DEPENDENCY, f"it builds on {lost.id}, which is {lost.status}")
    for row in findings.rows.units if findings.rows else ():
        if row.doubt in NEEDS_AGREEMENT:
            return _unverified(unit, row.doubt, f"{row.id}: {row.reason}")
    return None


def _failure_of(rows: Rows) -> str | None:
    if lost := [row.id for row in rows.units if row.status in (*LOST, *OPEN)]:
        return f"these of its units did not succeed: {listing(lost)}"
    return rows.failure


def _are_proved(rows: Rows) -> bool:
    return rows.failure is None and {row.status for row in rows.units} - {Status.REPORTED} == {Status.DONE}


def _unverified(unit: UnitRecord, doubt: Doubt | None, reason: str) -> UnitRecord:
    return replace(unit, status=Status.UNVERIFIED, doubt=doubt, reason=reason)
