"""Make the trees that a unit's proof needs, and run a check on each."""

from collections.abc import Callable
from dataclasses import replace

from launcher.batch import merging
from launcher.batch.checks import Checker
from launcher.batch.proof import Runs, Trial, Work, next_trial
from launcher.batch.split import split
from launcher.batch.state import BatchState
from launcher.batch.work import before as tree_before
from launcher.execute.results import Ran
from launcher.execute.specs import CheckSpec
from launcher.ledger.records import BatchRecord, UnitRecord
from launcher.repo.commits import changed_lines
from launcher.repo.git import Repo
from launcher.session.process import in_thread
from launcher.wording import cut

_SHOWN_CHARACTERS = 4000


class Trials:
    def __init__(self, repo: Repo, state: BatchState, checker: Checker) -> None:
        self._repo = repo
        self._state = state
        self._checker = checker
        self._works: dict[tuple[object, ...], Work] = {}

    async def before(self, unit: UnitRecord, start: str) -> str:
        """`start` as it would be had the unit done nothing yet, but had been given its tests."""
        if not (unit.tests_commit or self._state.steps_of(unit)):
            return start
        return await in_thread(tree_before, self._repo, self._state.record, unit, start)

    async def work(self, unit: UnitRecord, start: str, after: str) -> Work:
        """All that the unit has changed in `after`, counting its steps that `start` holds already."""
        before, checks = await self.before(unit, start), self._all_checks()
        key = (unit.id, unit.attempts, before, after, checks)
        if key not in self._works:
            self._works[key] = await in_thread(
                _work, self._repo, self._state.record, unit, before, after, checks
            )
        return self._works[key]

    async def run(
        self,
        work: Work,
        command: str,
        place: str | None = None,
        needed: Callable[[Work, Runs], Trial | None] = next_trial,
    ) -> Runs:
        runs: dict[Trial, Ran] = {}
        while trial := needed(work, runs):
            spec = CheckSpec(work.commits[trial], command, place)
            if trial in (Trial.BEFORE, Trial.TESTS_ONLY):
                runs[trial] = await self._checker.witness(spec)
            elif trial in (Trial.OLD_TESTS, Trial.ONLY_OLD_TESTS, Trial.NO_NEW_TESTS):
                runs[trial] = await self._checker.standing_verdict(spec)
            else:
                runs[trial] = await self._checker.verdict(spec)
        return runs

    def _all_checks(self) -> tuple[str, ...]:
        state = self._state
        units = [row for unit in state.units.values() for row in (unit, *state.rows_under(unit))]
        own = [unit.check_command for unit in units if unit.check_command]
        return tuple(dict.fromkeys([*own, *state.common_checks]))


def on_merged_tree(work: Work, tip: str) -> Work:
    return replace(work, commits={**work.commits, Trial.MERGED: tip})


def _work(
    repo: Repo, batch: BatchRecord, unit: UnitRecord, before: str, after: str, checks: tuple[str, ...]
) -> Work:
    parts = split(repo, before, after, checks, unit.paths)
    trees = {
        Trial.TESTS_ONLY: parts.tests_only,
        Trial.OLD_TESTS: parts.old_tests,
        Trial.ONLY_OLD_TESTS: parts.only_old_tests,
        Trial.NO_NEW_TESTS: parts.no_new_tests,
    }
    commits = {trial: merging.trial(repo, batch, tree) for trial, tree in trees.items() if tree}
    lines = changed_lines(repo, parts.old_tests, after) if parts.old_tests else ""
    return Work(
        {Trial.BEFORE: before, Trial.AFTER: after, **commits},
        is_empty=not (parts.has_code or parts.has_tests),
        refactor=unit.refactor,
        checks_it_wrote=parts.checks_it_wrote,
        changed_tests=parts.changed_tests,
        changed_lines=cut(lines, _SHOWN_CHARACTERS),
    )
