"""The final check: every check again on the merged tree, a culprit for each that breaks, and the statuses."""

import asyncio
import os

from launcher.batch.batch import Batch, note
from launcher.batch.checks import Result
from launcher.batch.ladder import give_up
from launcher.batch.manager import OWN_EDITS
from launcher.batch.merging import as_of
from launcher.batch.stored import LOST, UNFINISHED
from launcher.batch.text import brief
from launcher.ledger.records import AttemptRecord, Status, UnitRecord
from launcher.session.process import together
from launcher.wording import listing


async def final_check(batch: Batch) -> bool:
    """Give each merged unit its status; or return False, having sent a culprit back or taken it out."""
    merged = [unit for unit in batch.units.values() if unit.status is Status.MERGED]
    checks = {unit.id: _checks_of(batch, unit) for unit in merged}
    common = batch.common_checks if batch.record.merges else []
    results = await _run_all(batch, [*common, *(check for own in checks.values() for check in own)])
    red = {command: result for command, result in results.items() if not result.passed}

    culprits: dict[str, Result] = {}
    for command, result in red.items():
        owners = [unit for unit in merged if command in checks[unit.id]]
        if culprit := await _culprit(batch, command, owners):
            culprits.setdefault(culprit, result)
    # One that a budget stopped in its repair round is left for a resume.
    at_hand = {id: result for id, result in culprits.items() if batch.units[id].status is Status.MERGED}
    for id, result in at_hand.items():
        await _blame(batch, batch.units[id], result)
    if at_hand:
        return False

    green = next((results[command] for command in common if command not in red), None)
    for unit in merged:
        broken = [red[command] for command in checks[unit.id] if command in red]
        if not broken:
            batch.move(unit, *_status(batch, unit, bool(green or unit.check_command)))
            if green and unit.status is Status.DONE:
                _attribute(batch, unit, green)
        elif not culprits:
            if unit.commit_id:
                note(unit, "its work stays in the result, because no single merge broke its check")
            batch.move(unit, Status.FAILED, f"on the merged tree, its check {broken[0].summary}")
    batch.record.reason = "; ".join(
        [await _why_red(batch, red[command]) for command in common if command in red]
    )
    return True


def _checks_of(batch: Batch, unit: UnitRecord) -> list[str]:
    rows = [unit, *(row for row in batch.rows_under(unit) if row.status is Status.DONE)]
    checks = [row.check_command for row in rows]
    if (inner := batch.batch_under(unit)) and not inner.reason:  # the check of its order passed there
        checks.append(inner.check_command)
    return list(filter(None, checks))


async def _run_all(batch: Batch, commands: list[str]) -> dict[str, Result]:
    cores = asyncio.Semaphore(os.cpu_count() or 1)  # more at once would only need more worktrees

    async def run(command: str) -> Result:
        async with cores:
            return await batch.check(batch.record.tip, command)

    return {result.command: result for result in await together(map(run, dict.fromkeys(commands)))}


async def _culprit(batch: Batch, command: str, owners: list[UnitRecord]) -> str | None:
    """The unit whose merge first broke a check that had passed."""
    merges = batch.record.merges
    passed_at = [steps[-1] for unit in owners if (steps := batch.steps_of(unit))]
    if not passed_at and not (await batch.check(batch.record.base, command)).passed:
        return None
    low, high = min(passed_at, default=0), len(merges) - 1
    while low < high:
        middle = (low + high) // 2
        passed = (await batch.check(await as_of(batch, middle), command)).passed
        low, high = (middle + 1, high) if passed else (low, middle)
    owner = merges[low][0] if merges else ""
    return owner if owner and batch.units[owner].status is not Status.FAILED else None


async def _blame(batch: Batch, unit: UnitRecord, result: Result) -> None:
    reason = f"once it was merged, {result.summary}"
    _attribute(batch, unit, result)
    if unit.repairs:
        async with batch.merging:
            batch.move(unit, await give_up(batch, unit), reason)
    else:
        unit.repairs += 1
        unit.feedback = brief("repair", evidence=result.evidence)
        note(unit, f"sent to repair: {reason}")
        batch.move(unit, Status.WAITING, reason)


def _attribute(batch: Batch, unit: UnitRecord, result: Result) -> None:
    """An attempt with no check of its own is judged by this one, and so the audit must see it."""
    ledger = batch.shop.ledger
    attempt = ledger.get(AttemptRecord, batch=unit.batch, unit=unit.id, number=unit.attempts)
    if attempt and not attempt.check_command:
        attempt.check_command, attempt.exit_code, attempt.output = (
            result.command,
            result.exit_code,
            result.output,
        )
        ledger.save(attempt)


async def _why_red(batch: Batch, result: Result) -> str:
    on_base = await batch.check(batch.record.base, result.command)
    return f"on the merged tree, {result.summary}" + (
        "" if on_base.passed else ", and it failed on the base too"
    )


def _status(batch: Batch, unit: UnitRecord, covered: bool) -> tuple[Status, str]:
    if not batch.writes(unit):
        return Status.REPORTED, ""
    changed = bool(unit.commit_id)
    if not covered and (inner := batch.batch_under(unit)) and (rows := batch.rows_under(unit)):
        if lost := [row.id for row in rows if row.status in (*LOST, *UNFINISHED)]:
            return Status.FAILED, f"these of its units did not succeed: {listing(lost)}"
        if inner.status is Status.FAILED:
            return Status.FAILED, inner.reason
        statuses = {row.status for row in rows}
        if statuses == {Status.REPORTED} and batch.is_goal(unit) and not changed:
            return Status.DONE, ""  # a goal of research
        covered = statuses - {Status.REPORTED} == {Status.DONE} and OWN_EDITS not in unit.notes
    if not changed:
        return Status.UNVERIFIED, "it changed nothing"
    return (Status.DONE, "") if covered else (Status.UNVERIFIED, "no check covers it")
