"""Judge a committed attempt by its diff and its check. What its session said plays no part."""

from enum import StrEnum

from launcher.batch.batch import Batch, note
from launcher.batch.scope import is_test, out_of_scope
from launcher.batch.stored import UNFINISHED
from launcher.ledger.records import AttemptRecord, UnitRecord
from launcher.repo.commits import changes, with_markers
from launcher.session.process import in_thread
from launcher.wording import listing
from launcher.worktrees.pool import Worktree


class Verdict(StrEnum):
    ACCEPTED = "accepted"
    CHECK_FAILED = "check_failed"
    OUT_OF_SCOPE = "out_of_scope"
    CONFLICT = "conflict"
    SUBMODULE = "submodule"
    ERROR = "error"
    CANNOT = "cannot"
    STOPPED = "stopped"


async def judge(batch: Batch, unit: UnitRecord, attempt: AttemptRecord, worktree: Worktree) -> None:
    attempt.verdict, attempt.reason = await _verdict(batch, unit, attempt, worktree)


async def _verdict(
    batch: Batch, unit: UnitRecord, attempt: AttemptRecord, worktree: Worktree
) -> tuple[Verdict, str]:
    shop, start, commit = batch.shop, attempt.start, attempt.commit_id or attempt.start
    changed = await in_thread(changes, shop.repo, start, commit) if commit != start else []
    allowed = unit.paths if batch.writes(unit) else []
    if stray := out_of_scope((change.path for change in changed), allowed, shop.rules.protected):
        return Verdict.OUT_OF_SCOPE, f"it changed what its `paths` do not name: {listing(stray)}"
    if unit.conflicts and (marked := await in_thread(with_markers, shop.repo, start, commit)):
        return Verdict.CONFLICT, f"conflict markers are left in {listing(marked)}"
    if not unit.check_command and (
        open_rows := [row for row in batch.rows_under(unit) if row.status in UNFINISHED]
    ):
        attempt.claimed_success = False  # so that a resume gives the manager its finished table
        return Verdict.STOPPED, f"{open_rows[0].id}: {open_rows[0].reason}"

    if command := unit.check_command:
        # The worktree is reset first, so a pass cannot rest on an ignored file that the worker made.
        result = await shop.check(worktree, commit, command)
        attempt.check_command, attempt.exit_code, attempt.output = command, result.exit_code, result.output
        if not result.passed:
            return Verdict.CHECK_FAILED, f"its check {result.summary}"
        if changed and not batch.steps_of(unit) and (await batch.check(start, command, worktree)).passed:
            note(unit, "its check already passed on the base")
    if tests := [change.path for change in changed if change.status != "A" and is_test(change.path)]:
        note(unit, f"edited or deleted existing tests: {listing(tests)}")
    return Verdict.ACCEPTED, ""
