"""Gather what the recorded runs say of each merged unit, making the runs that are still missing."""

import asyncio
from collections import defaultdict
from collections.abc import Coroutine, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from launcher.batch import merging
from launcher.batch.checks import Checker
from launcher.batch.proof import Proof, Trial, Work, prove, ran_fewer
from launcher.batch.state import BatchState
from launcher.batch.statuses import CHANGED_EXPECTATION, Findings, Rows, lost_dependency
from launcher.batch.trials import Trials, on_merged_tree
from launcher.batch.weakening import Weakening
from launcher.execute.results import Failed, Passed
from launcher.execute.specs import CheckSpec
from launcher.ledger.records import Doubt, Status, UnitRecord, Verdict
from launcher.repo.commits import changes
from launcher.repo.git import Repo
from launcher.session.process import in_thread, together

T = TypeVar("T")


@dataclass(frozen=True)
class Gatherer:
    repo: Repo
    state: BatchState
    checker: Checker
    trials: Trials
    jobs: asyncio.Semaphore
    cores: asyncio.Semaphore
    """More checks at once would only need more worktrees."""

    async def as_jobs(self, work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
        async def as_job(each: Coroutine[Any, Any, T]) -> T:
            try:
                async with self.cores, self.jobs:
                    return await each
            finally:
                each.close()  # it never started if another failed first

        return await together(map(as_job, work))

    async def gather(self, units: Sequence[UnitRecord], green: Mapping[str, Passed]) -> dict[str, Findings]:
        """`green` holds the checks that pass on the tip, and those of `units` are among them."""
        ids = [unit.id for unit in units]
        works = dict(zip(ids, await self.as_jobs(map(self._work_of, units)), strict=True))
        changed = [unit for unit in units if not works[unit.id].is_empty]
        proofs: defaultdict[str, list[Proof]] = defaultdict(list)
        proved = await self.as_jobs(self._proofs(unit, works[unit.id], green) for unit in changed)
        proofs.update((unit.id, its_proofs) for unit, its_proofs in zip(changed, proved, strict=True))

        cleared = [unit for unit in changed if not _has_objection(proofs[unit.id])]
        weakened = await self.as_jobs(self._weakened(run, cleared, units, works) for run in green.values())
        for objections in weakened:
            for id, proof in objections.items():
                proofs[id].append(proof)
        return {unit.id: await self._findings(unit, works[unit.id], proofs[unit.id]) for unit in units}

    async def _work_of(self, unit: UnitRecord) -> Work:
        accepted = [each for each in self.state.attempts_of(unit) if each.verdict is Verdict.ACCEPTED]
        last = accepted[-1]
        return await self.trials.work(unit, last.start, last.commit_id or last.start)

    async def _proofs(self, unit: UnitRecord, work: Work, green: Mapping[str, Passed]) -> list[Proof]:
        proofs = []
        if unit.check_command:
            proofs.append(await self._prove(work, unit.check_command))
        for command in self.state.common_checks:
            is_settled = _has_objection(proofs) or any(proof.doubt is None for proof in proofs)
            if command in green and command != unit.check_command and not is_settled:
                proofs.append(await self._prove_by_common_check(unit, work, command))
        return proofs

    async def _prove(self, work: Work, command: str) -> Proof:
        work = on_merged_tree(work, self.state.record.tip)
        return prove(work, await self.trials.run(work, command))

    async def _prove_by_common_check(self, unit: UnitRecord, work: Work, command: str) -> Proof:
        """A common check has to pass only once all is merged. `Weakening` holds it to the old tests."""
        batch = self.state.record
        start = await self.checker.witness(CheckSpec(work.commits[Trial.BEFORE], command))
        commits = {Trial.AFTER: batch.tip}
        if isinstance(start, Failed):  # then ask whether it needs this unit's code, or only the others
            on_tip = await self.trials.work(unit, batch.tip, batch.tip)
            commits |= _only(on_tip, Trial.NO_NEW_TESTS)
            rest = await in_thread(merging.without, self.repo, batch, self.state.steps_of(unit), batch.tip)
            work = work if rest.conflicts else on_tip
        commits |= _only(work, Trial.BEFORE, Trial.TESTS_ONLY)
        proof = await self._prove(replace(work, commits=commits), command)
        # The missing tests may be another unit's doing.
        return Proof(proof.words, Doubt.UNCHECKED) if proof.doubt is Doubt.FEWER_TESTS else proof

    async def _weakened(
        self,
        on_tip: Passed,
        suspects: Sequence[UnitRecord],
        units: Sequence[UnitRecord],
        works: Mapping[str, Work],
    ) -> dict[str, Proof]:
        command = on_tip.command
        weakening = Weakening(self.repo, self.state, self.checker, self.trials)
        earlier = [works[unit.id].commits[Trial.AFTER] for unit in units if unit.check_command == command]
        if command in self.state.common_checks:
            earlier.append(self.state.record.base)
        found: dict[str, Proof] = {}
        for commit in earlier:
            if ran_fewer(await self.checker.baseline(CheckSpec(commit, command)), on_tip):
                found = await weakening.by_count(command, suspects)
                break
        edited_tests = [unit for unit in suspects if works[unit.id].changed_tests]
        return await weakening.by_old_tests(command, edited_tests) | found

    async def _findings(self, unit: UnitRecord, work: Work, proofs: list[Proof]) -> Findings:
        state = self.state
        return Findings(
            writes=state.writes(unit),
            changed=not work.is_empty,
            proofs=proofs,
            lost_dependency=lost_dependency(unit, state.units),
            rows=await self._rows(unit, work),
            is_goal=state.is_goal(unit),
        )

    async def _rows(self, unit: UnitRecord, work: Work) -> Rows | None:
        inner, rows = self.state.batch_under(unit), self.state.rows_under(unit)
        if not (inner and rows):
            return None
        before, after = work.commits[Trial.BEFORE], work.commits[Trial.AFTER]
        by_rows = [index for index, step in enumerate(inner.merges) if step.unit]
        if len(by_rows) == len(inner.merges) and (inner.base, inner.tip) == (before, after):
            is_all_their_work = True
        else:
            rest = await in_thread(merging.without, self.repo, inner, by_rows, after)
            by_no_row = await in_thread(changes, self.repo, before, rest.tree)
            is_all_their_work = not (rest.conflicts or by_no_row)
        return Rows(rows, inner.reason if inner.status is Status.FAILED else None, is_all_their_work)


def _has_objection(proofs: Iterable[Proof]) -> bool:
    return any(proof.doubt in CHANGED_EXPECTATION for proof in proofs)


def _only(work: Work, *trials: Trial) -> dict[Trial, str]:
    return {trial: commit for trial, commit in work.commits.items() if trial in trials}
