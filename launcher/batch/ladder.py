"""What follows each verdict: merge, send back, redo under a fresh manager, or give up."""

from launcher.batch.attempt import Attempt
from launcher.batch.batch import Batch, note
from launcher.batch.judge import Verdict
from launcher.batch.merging import advance, merge_unit, message, start_from, without
from launcher.batch.text import brief
from launcher.errors import LaunchError
from launcher.ledger.records import AttemptRecord, Status, UnitRecord
from launcher.wording import listing, tail

CONFLICT_ROUNDS = 2


async def climb(batch: Batch, unit: UnitRecord) -> None:
    """Make attempts until the unit is merged, has failed, or is stopped."""
    async with batch.shop.slot() as slot:
        try:
            while unit.status is Status.WAITING:
                await slot.hold()  # a manager may have died while its slot was lent
                if batch.run.halt:
                    return batch.move(unit, Status.PARTIAL, batch.run.halt)
                attempt = await Attempt(batch, unit, slot).run()
                async with batch.merging:
                    status, reason = await _follow(batch, unit, attempt)
                    batch.move(unit, status, reason, attempt)
        except (LaunchError, OSError) as error:  # such as a full disk, which the next unit would meet too
            batch.run.outage = batch.run.outage or str(error)
            batch.move(unit, Status.PARTIAL, str(error))
    return None


async def _follow(batch: Batch, unit: UnitRecord, attempt: AttemptRecord) -> tuple[Status, str]:
    if attempt.verdict == Verdict.STOPPED:
        return Status.PARTIAL, attempt.reason
    if attempt.verdict == Verdict.ACCEPTED:
        conflicts = await merge_unit(batch, unit)
        if not conflicts:
            unit.start, unit.saved, unit.feedback = None, None, ""
            return Status.MERGED if batch.writes(unit) or unit.check_command else Status.REPORTED, ""
        attempt.verdict, attempt.reason = Verdict.CONFLICT, f"it conflicts in {listing(conflicts)}"
        note(unit, f"its worker was left to resolve a conflict in {listing(conflicts)}")
        unit.feedback = brief("conflict", paths=listing(conflicts, 100), commit=attempt.commit_id)
    elif attempt.verdict == Verdict.CONFLICT:
        unit.feedback = brief("rejected", evidence=f"Cause: {attempt.reason}.")

    if attempt.verdict == Verdict.CONFLICT and unit.conflicts < CONFLICT_ROUNDS:
        unit.conflicts += 1
        return Status.WAITING, attempt.reason
    if attempt.verdict in (Verdict.CONFLICT, Verdict.CANNOT) or unit.repairs:
        return await give_up(batch, unit), attempt.reason
    evidence = f"Cause: {attempt.reason}.\n\n{tail(attempt.output or '')}".strip()
    return await reject(batch, unit, evidence), attempt.reason


async def reject(batch: Batch, unit: UnitRecord, evidence: str) -> Status:
    """Take the unit one rung up. Like `give_up`, this needs `batch.merging`."""
    if not unit.redone and unit.send_backs < batch.shop.rules.limits.send_backs:
        unit.send_backs += 1
        unit.feedback = brief("rejected", evidence=evidence)
    elif not unit.redone and not batch.under_manager:
        await start_from(batch, unit, await without(batch, unit))
        unit.redone, unit.session, unit.inner_batch, unit.conflicts = True, None, None, 0
        unit.feedback, unit.notes = brief("redo", evidence=evidence), ["redone by a manager"]
    else:
        return await give_up(batch, unit)
    return Status.WAITING


async def give_up(batch: Batch, unit: UnitRecord) -> Status:
    """Take a failed unit's work back out, so that the result holds only what was accepted."""
    if tree := await without(batch, unit):
        await advance(batch, unit.id, tree, message(batch, unit, "Revert: "))
        unit.commit_id = None
    elif unit.commit_id:
        note(unit, "its work stays in the result, because later work builds on it")
    return Status.FAILED
