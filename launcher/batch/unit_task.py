"""One unit's task: attempts, until it is merged, has failed, or is stopped."""

import time
from dataclasses import dataclass, replace

from launcher.batch import ladder, merging, prompts
from launcher.batch.attempt import Attempt, OpenInner
from launcher.batch.checks import NoVerdict, SetupFailed, checked_for
from launcher.batch.commit_message import commit_message
from launcher.batch.judge import Judge
from launcher.batch.ladder import Judgement, Ladder
from launcher.batch.run import Run
from launcher.batch.slots import Slot
from launcher.batch.state import BatchState
from launcher.batch.tip import Tip
from launcher.batch.trials import Trials
from launcher.errors import LaunchError
from launcher.execute.specs import CheckSpec
from launcher.ledger.records import AttemptRecord, Conflict, Status, UnitRecord, Verdict
from launcher.repo.commits import Merged, commit_tree, merge
from launcher.repo.git import GitError
from launcher.session.process import in_thread


@dataclass(frozen=True)
class UnitTask:
    run: Run
    state: BatchState
    tip: Tip
    trials: Trials
    ladder: Ladder
    open_inner: OpenInner
    id: str

    @property
    def unit(self) -> UnitRecord:
        return self.state.units[self.id]

    async def climb(self) -> None:
        checked_for.set((self.unit.batch, self.id))
        try:
            async with Slot(self.run.jobs) as slot:
                while self.unit.status is Status.WAITING:
                    await self._try_once(slot)
        except (NoVerdict, GitError) as error:
            self._stop(str(error))
        except (LaunchError, OSError) as error:  # such as a full disk, which the next unit would meet too
            self.run.sessions.halt_all(str(error))
            self._stop(str(error))
        finally:
            self.tip.turns.give_up(self.id)

    def _stop(self, cause: str) -> None:
        self.state.save(replace(self.unit, status=Status.PARTIAL, reason=cause))

    async def _try_once(self, slot: Slot) -> None:
        if halt := self.run.sessions.halt:
            self._stop(halt)
            return
        before = await self._prepare()
        attempt = Attempt(self.run, self.state, self.id, slot, self.open_inner)
        judgement = await attempt.work(before)
        await slot.hold()  # a manager may have died while its slot was lent
        if judgement is None:
            self.state.save(replace(self.unit, status=Status.CHECKING), attempt.record)
            judgement = await self._judge(attempt, before)
        if judgement:
            await self._follow(attempt, judgement, slot)

    async def _prepare(self) -> str:
        """Fix where the unit starts, and run its check there before its worker is paid."""
        start = self.unit.start or self.state.record.tip
        before = await self.trials.before(self.unit, start)
        if command := self.unit.check_command:
            await self.run.checker.baseline(
                CheckSpec(before, command, self.unit.worktree, self.state.as_base(start))
            )
        if self.unit.start is None:
            self.state.save(await self._starting_at(start))
        return before

    async def _starting_at(self, start: str) -> UnitRecord:
        """Its work so far is the tests that it was given and, for a redo, undoing what it had merged."""
        unit, repo, batch = self.unit, self.run.repo, self.state.record
        files = Merged(start, ())
        if unit.redone:
            rest = await in_thread(merging.without, repo, batch, self.state.steps_of(unit), start)
            files = files if rest.conflicts else rest
        if unit.tests_commit:
            files = await in_thread(merge, repo, f"{unit.tests_commit}^", files.tree, unit.tests_commit)
        if files.tree == start:
            return replace(self.unit, start=start)
        saved = await in_thread(commit_tree, repo, files.tree, start, commit_message(self.run.ledger, unit))
        await in_thread(merging.keep, repo, batch, saved)
        if unit.tests_commit and files.conflicts:
            conflict = Conflict(f"{unit.tests_commit}^", unit.tests_commit, list(files.conflicts))
            return ladder.conflicted(self.unit, conflict, start, saved)
        return replace(self.unit, start=start, saved=saved)

    async def _judge(self, attempt: Attempt, before: str) -> Judgement | None:
        """None if the attempt is not over after all."""
        record, run = attempt.record, self.run
        judge = Judge(run.repo, self.state, run.checker, self.trials, run.rules.protected)
        try:
            judgement = await judge.judge(self.unit, record.start, record.commit_id or record.start)
        except SetupFailed as failure:
            if not attempt.only_judged:
                raise
            await self._ask_about_setup(record, before, failure)
            return None
        if judgement.verdict is Verdict.STOPPED:  # so that a resume gives the manager its finished table
            attempt.record = replace(record, claimed_success=False)
        return judgement

    async def _ask_about_setup(self, attempt: AttemptRecord, before: str, failure: SetupFailed) -> None:
        """`setup` failed on the work before a resume and after it. If it runs without, tell the worker."""
        await self.run.checker.require_setup(before)
        feedback = prompts.brief("setup-failed", evidence=failure)
        waiting = replace(self.unit, status=Status.WAITING, feedback=feedback)
        self.state.save(waiting, replace(attempt, claimed_success=False))

    async def _follow(self, attempt: Attempt, judgement: Judgement, slot: Slot) -> None:
        record = _ended(attempt.record, judgement)
        if judgement.verdict is Verdict.ACCEPTED:
            await self.tip.merge(record, judgement.dropped, slot)
            return
        evidence = "\n\n".join([judgement.evidence, *(f"Note: {remark}." for remark in attempt.remarks)])
        unit = self.ladder.rejected(self.unit, replace(judgement, evidence=evidence))
        if judgement.check:
            unit = ladder.noted(unit, *judgement.check.hints)
        if unit.status is Status.FAILED:
            await self.tip.take_out(unit, record)
        else:
            self.state.save(unit, record)


def _ended(attempt: AttemptRecord, judgement: Judgement) -> AttemptRecord:
    attempt = replace(attempt, verdict=judgement.verdict, reason=judgement.reason, ended=time.time())
    if check := judgement.check:
        return replace(attempt, check_command=check.command, exit_code=check.exit_code, output=check.output)
    return attempt
