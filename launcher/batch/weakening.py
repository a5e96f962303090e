"""Rules 3 and 4 across units: find those that weakened a check other than their own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from launcher.batch import merging
from launcher.batch.checks import Checker
from launcher.batch.proof import Proof, Trial, Work, needs_changed_tests, next_trial_of_tests, objection
from launcher.batch.state import BatchState
from launcher.batch.trials import Trials
from launcher.execute.results import Failed, Passed, Ran
from launcher.execute.specs import CheckSpec
from launcher.ledger.records import UnitRecord
from launcher.repo.commits import merge
from launcher.repo.git import Repo
from launcher.session.process import in_thread


@dataclass(frozen=True)
class Weakening:
    repo: Repo
    state: BatchState
    checker: Checker
    trials: Trials

    async def by_old_tests(self, command: str, suspects: Sequence[UnitRecord]) -> dict[str, Proof]:
        """Objections to those of the suspects, who all changed existing tests, that the check depends on."""
        works = await self._on_tip(suspects)
        works = {id: work for id, work in works.items() if Trial.OLD_TESTS in work.commits}
        if not works:
            return {}
        together = await self._with_all_old_tests(command, works)
        if isinstance(together, Passed):
            return {}
        found, needed_second_chance = {}, False
        for id, work in works.items():
            runs = await self.trials.run(work, command, needed=next_trial_of_tests)
            needed_second_chance |= Trial.ONLY_OLD_TESTS in runs
            if proof := objection(work, runs):
                found[id] = proof
        if isinstance(together, Failed) and not (found or needed_second_chance):  # each covers for another
            return {id: needs_changed_tests(work, together) for id, work in works.items()}
        return found

    async def by_count(self, command: str, suspects: Sequence[UnitRecord]) -> dict[str, Proof]:
        """Objections to those of the suspects without which the check runs more tests."""
        found = {}
        for id, work in (await self._on_tip(suspects)).items():
            runs = await self.trials.run(work, command, needed=next_trial_of_tests)
            if proof := objection(work, runs):
                found[id] = proof
        return found

    async def _on_tip(self, units: Sequence[UnitRecord]) -> dict[str, Work]:
        tip = self.state.record.tip
        return {unit.id: await self.trials.work(unit, tip, tip) for unit in units}

    async def _with_all_old_tests(self, command: str, works: Mapping[str, Work]) -> Ran | None:
        """One run that usually clears every suspect; None if their changes cannot be taken out together."""
        batch = self.state.record
        tree = batch.tip
        for work in works.values():
            merged = await in_thread(merge, self.repo, batch.tip, tree, work.commits[Trial.OLD_TESTS])
            if merged.conflicts:
                return None
            tree = merged.tree
        commit = await in_thread(merging.trial, self.repo, batch, tree)
        return await self.checker.standing_verdict(CheckSpec(commit, command))
