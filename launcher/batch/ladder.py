"""What follows each verdict: merge, send back, redo under a fresh manager, or give up.

Pure: each function takes a unit's state and returns its next one.
"""

from dataclasses import dataclass, field, replace

from launcher.batch.prompts import brief
from launcher.batch.proof import Proof
from launcher.batch.statuses import ACCEPTED, unjudged
from launcher.errors import LaunchError
from launcher.execute.results import Failed, Ran
from launcher.ledger.records import Conflict, Status, UnitRecord, Verdict
from launcher.wording import listing, tail

RESOLUTIONS = 3
"""Tries at one conflict. A further conflict costs none: it means that another unit got in."""


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str = ""
    evidence: str = ""
    """What the session is shown beside the reason."""
    check: Ran | None = None
    needs_new_session: bool = False
    dropped: dict[str, bool] = field(default_factory=dict)
    """The files in which its resolution drops a side of a conflict, and whether the other side is lost."""


@dataclass(frozen=True)
class Ladder:
    send_backs: int
    may_redo: bool
    """False under a manager, where a failure returns to that manager."""

    def rejected(self, unit: UnitRecord, judgement: Judgement) -> UnitRecord:
        """The state after any verdict but ACCEPTED."""
        verdict, unit = judgement.verdict, replace(unit, reason=judgement.reason, judge_only=False)
        evidence = f"Cause: {judgement.reason}.\n\n{judgement.evidence}".strip()
        if verdict is Verdict.STOPPED:
            return replace(unit, status=Status.PARTIAL)
        if verdict is Verdict.TESTS_CHANGED:
            return _questioned(unit, evidence)
        if verdict is Verdict.CONFLICT:
            return _unresolved(unit, evidence)
        if verdict in (Verdict.CANNOT, Verdict.REFUSED) or unit.repairs:
            return replace(unit, status=Status.FAILED)
        if judgement.needs_new_session:
            unit = replace(unit, session=None)
        return self._climbed(unit, brief("rejected", evidence=evidence)) or replace(
            unit, status=Status.FAILED
        )

    def sent_back(self, unit: UnitRecord, comment: str, steps: int) -> UnitRecord:
        """A lead rejects accepted work, of which the result holds so many `steps`."""
        if unit.status not in ACCEPTED:
            raise LaunchError(
                f"Only accepted work can be sent back. `{unit.id}` is {unit.status}: dispatch it anew."
            )
        commented = replace(_reworked(unit, steps), comments=[*unit.comments, comment])
        if climbed := self._climbed(commented, brief("sent-back", comment=comment)):
            return replace(climbed, reason=f"sent back: {comment}")
        raise LaunchError(
            f"`{unit.id}` has used up its send-backs, so nothing was sent. Its accepted work stays in the "
            "result. Dispatch a new unit for what is still wrong."
        )

    def _climbed(self, unit: UnitRecord, feedback: str) -> UnitRecord | None:
        """One rung up; None at the top."""
        if unit.redone:
            return None
        if unit.send_backs < self.send_backs:
            return replace(unit, status=Status.WAITING, send_backs=unit.send_backs + 1, feedback=feedback)
        if not self.may_redo:
            return None
        fresh = replace(unit, session=None, inner_batch=None, start=None, saved=None, conflict=None)
        notes = ["redone by a manager"]
        if unit.reason:
            notes.append(f"its worker was rejected: {unit.reason}")
        return replace(fresh, status=Status.WAITING, redone=True, questioned=False, feedback="", notes=notes)


def merged(unit: UnitRecord, commit: str | None, *, writes: bool) -> UnitRecord:
    """`commit` is the step that the merge added, if it added one."""
    needs_final_check = writes or unit.check_command or unit.commit_id
    at_rest = replace(unit, start=None, saved=None, conflict=None, judge_only=False, feedback="", reason="")
    status = Status.MERGED if needs_final_check else Status.REPORTED
    return replace(at_rest, status=status, commit_id=commit or unit.commit_id)


def conflicted(unit: UnitRecord, conflict: Conflict, tip: str, both_sides: str) -> UnitRecord:
    """Its worker is to resolve the conflict in `both_sides`, a commit on `tip`."""
    paths = listing(conflict.paths)
    return replace(
        noted(unit, f"its worker was left to resolve a conflict in {paths}"),
        status=Status.WAITING,
        reason=f"it conflicts in {paths}",
        start=tip,
        saved=both_sides,
        conflict=conflict,
        conflicts=unit.conflicts + 1,
        judge_only=False,
        feedback=brief("conflict", paths=listing(conflict.paths, 100), commit=conflict.own),
    )


def blamed(unit: UnitRecord, failure: Failed) -> UnitRecord:
    """Its merge broke a check. It gets one round to repair that."""
    reason = f"once it was merged, {failure.summary}"
    if unit.repairs:
        return replace(unit, status=Status.FAILED, reason=reason)
    return replace(
        noted(unit, f"sent to repair: {reason}"),
        status=Status.WAITING,
        reason=reason,
        repairs=1,
        feedback=brief("repair", evidence=failure.evidence),
    )


def objected(objection: Proof) -> Judgement:
    """The verdict on work that breaks rule 3 or 4."""
    evidence = f"{objection.changed_lines}\n\n{tail(objection.output, 3000)}".strip()
    return Judgement(Verdict.TESTS_CHANGED, objection.words, evidence)


def collecting(goal: UnitRecord, steps: int) -> UnitRecord:
    """A goal some of whose rows were sent back. That costs the goal no send-back of its own."""
    if goal.status in ACCEPTED:
        return replace(_reworked(goal, steps), status=Status.WAITING, judge_only=True)
    if goal.status is Status.FAILED:
        raise LaunchError(f"`{goal.id}` is FAILED, so its units cannot be sent back: dispatch it anew.")
    return replace(goal, status=Status.WAITING)


def afresh(unit: UnitRecord, check: str | None, steps: int) -> UnitRecord:
    """Back at the foot of the ladder, with a new session. The result holds so many `steps` of its work."""
    feedback = brief("retried", reason=unit.reason or unit.status)
    rungs_undone = replace(_reworked(unit, steps), send_backs=0, redone=False, notes=[], feedback=feedback)
    no_session = replace(rungs_undone, session=None, start=None, saved=None, conflict=None)
    inner_batch = None if unit.redone else unit.inner_batch
    return replace(
        no_session, status=Status.WAITING, check_command=check or unit.check_command, inner_batch=inner_batch
    )


def takes_over(old: UnitRecord, new: UnitRecord) -> bool:
    """Whether a unit that is dispatched under a used id answers for the old one's merged work.

    Work that was not proved must not pass as proved on the strength of another task's check.
    """
    return old.status is Status.DONE or old.task == new.task


def noted(unit: UnitRecord, *notes: str) -> UnitRecord:
    return replace(unit, notes=list(dict.fromkeys([*unit.notes, *notes])))


def _reworked(unit: UnitRecord, steps: int) -> UnitRecord:
    return replace(unjudged(unit), kept_steps=steps, repairs=0)


def _questioned(unit: UnitRecord, evidence: str) -> UnitRecord:
    feedback = brief("tests-changed", evidence=evidence)
    return replace(unit, status=Status.WAITING, questioned=True, feedback=feedback)


def _unresolved(unit: UnitRecord, evidence: str) -> UnitRecord:
    assert unit.conflict
    conflict = replace(unit.conflict, failed_resolutions=unit.conflict.failed_resolutions + 1)
    if conflict.failed_resolutions == RESOLUTIONS:
        return replace(unit, status=Status.FAILED)
    feedback = brief("rejected", evidence=evidence)
    return replace(unit, status=Status.WAITING, conflict=conflict, feedback=feedback)
