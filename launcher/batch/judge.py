"""Judge a committed attempt by its diff and its check. What its session said plays no part."""

from collections.abc import Sequence
from dataclasses import replace

from launcher.batch import given_tests, ladder
from launcher.batch.checks import Checker
from launcher.batch.conflicts import Drop, dropped_sides
from launcher.batch.ladder import Judgement
from launcher.batch.prompts import brief
from launcher.batch.proof import Trial, objection
from launcher.batch.scope import out_of_scope
from launcher.batch.state import BatchState
from launcher.batch.statuses import OPEN
from launcher.batch.trials import Trials
from launcher.execute.results import Failed
from launcher.execute.specs import CheckSpec
from launcher.ledger.records import UnitRecord, Verdict
from launcher.repo.commits import changes, with_markers
from launcher.repo.git import Repo
from launcher.session.process import in_thread
from launcher.wording import listing, tail


class Judge:
    def __init__(
        self, repo: Repo, state: BatchState, checker: Checker, trials: Trials, protected: Sequence[str]
    ) -> None:
        self._repo = repo
        self._state = state
        self._checker = checker
        self._trials = trials
        self._protected = protected

    async def judge(self, unit: UnitRecord, start: str, commit: str) -> Judgement:
        if rejection := await in_thread(self._by_scope, unit, start, commit):
            return rejection
        drops: list[Drop] = []
        if unit.conflict:
            drops = await in_thread(dropped_sides, self._repo, unit.conflict, start, commit)
            if rejection := await in_thread(self._by_resolution, unit, start, commit, drops):
                return rejection
        if unit.redone and unit.kept_steps and (await self._trials.work(unit, start, commit)).is_empty:
            return Judgement(Verdict.ERROR, "its manager wrote nothing to replace the accepted work")
        judgement = await self._by_check(unit, start, commit)
        passed_own_check = unit.check_command and judgement.verdict is not Verdict.CHECK_FAILED
        for row in self._state.rows_under(unit):
            if row.status in OPEN and not passed_own_check:
                return Judgement(
                    Verdict.STOPPED, f"{row.id}: {row.reason or 'its final check has not passed'}"
                )
        return replace(judgement, dropped={drop.path: drop.loses_other_side for drop in drops})

    def _by_scope(self, unit: UnitRecord, start: str, commit: str) -> Judgement | None:
        if edited := given_tests.tampered(self._repo, unit, start, commit):
            return Judgement(
                Verdict.OUT_OF_SCOPE, f"it changed the tests that it was given: {listing(edited)}"
            )
        if commit == start:
            return None
        changed = [
            change.path for change in changes(self._repo, start, commit) if change.path not in unit.tests
        ]
        allowed = unit.paths if self._state.writes(unit) else []
        if stray := out_of_scope(changed, allowed, self._protected):
            return Judgement(
                Verdict.OUT_OF_SCOPE, f"it changed what its `paths` do not name: {listing(stray)}"
            )
        return None

    def _by_resolution(
        self, unit: UnitRecord, start: str, commit: str, drops: list[Drop]
    ) -> Judgement | None:
        assert unit.conflict
        if marked := with_markers(self._repo, start, commit):
            return Judgement(Verdict.CONFLICT, f"conflict markers are left in {listing(marked)}")
        avoidable = [drop.path for drop in drops if drop.avoidable]
        if avoidable and not unit.conflict.failed_resolutions:
            reason = f"its resolution drops what one side had written in {listing(avoidable)}"
            advice = brief("dropped-side", other=start, own=unit.conflict.own)
            return Judgement(Verdict.CONFLICT, reason, advice)
        return None

    async def _by_check(self, unit: UnitRecord, start: str, commit: str) -> Judgement:
        command = unit.check_command
        if command is None:
            return Judgement(Verdict.ACCEPTED)
        # The check runs on the commit alone, so a pass cannot rest on an ignored file that the worker made.
        result = await self._checker.verdict(CheckSpec(commit, command, unit.worktree))
        if isinstance(result, Failed):
            return Judgement(Verdict.CHECK_FAILED, f"its check {result.summary}", tail(result.output), result)
        work = await self._trials.work(unit, start, commit)
        if not work.is_empty:
            runs = await self._trials.run(work, command, unit.worktree)
            if not self._state.is_questioned(unit) and (found := objection(work, runs)):
                return replace(ladder.objected(found), check=runs[Trial.AFTER])
        return Judgement(Verdict.ACCEPTED, check=result)
