"""Which machines can run which checks, judged by how each fares on one and the same commit."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import IntEnum

from launcher.execute.missing import missing_program
from launcher.execute.results import CheckResult, CouldNotRun, Failed, Obstacle, Passed
from launcher.execute.specs import AttemptSpec, CheckSpec

_RUNS_TO_BELIEVE_A_FAILURE = 2


class Grade(IntEnum):
    CANNOT_RUN = 0
    FAILS = 1
    PASSES = 2


@dataclass(eq=False)
class Trial:
    """One command on one commit."""

    spec: CheckSpec
    results: defaultdict[str, list[CheckResult]] = field(default_factory=lambda: defaultdict(list))
    """By machine."""
    _grades: dict[str, Grade] = field(default_factory=dict)

    def record(self, machine: str, spec: CheckSpec, result: CheckResult) -> None:
        is_settled = self._grades.get(machine) is Grade.PASSES
        if spec.commit == self.spec.commit and not (is_settled or _met(Obstacle.SUSPENDED, result)):
            self.results[machine].append(result)
            self._grades[machine] = grade_of(self.best_of(machine))

    def is_due(self, machine: str) -> bool:
        """Whether the machine has yet to run it, or to run it again after a failure that may be chance."""
        runs = self.results.get(machine)
        if not runs:
            return True
        is_doubtful = self._grades[machine] is Grade.FAILS and self._is_behind(machine)
        return is_doubtful and len(runs) < _RUNS_TO_BELIEVE_A_FAILURE

    def bars(self, machine: str, machines: Collection[str]) -> bool:
        """Whether another of `machines` does better, or may. What none can run is not the machines' fault."""
        if self.is_due(machine):
            return False
        is_untried_elsewhere = any(other not in self.results for other in machines)
        return self._is_behind(machine) or (
            self._grades[machine] is Grade.CANNOT_RUN and is_untried_elsewhere
        )

    def complaint(self, machine: str) -> str | None:
        """What is wrong with the machine, if anything is."""
        if self.is_due(machine):
            return None
        best = self.best_of(machine)
        if isinstance(best, CouldNotRun):
            return best.cause
        if program := self.missing_on(machine):
            return f"`{self.spec.command}` needs `{program}`, which is not installed there"
        if isinstance(best, Failed) and self._is_behind(machine):
            return f"on a commit where another machine passes, {best.evidence}"
        return None

    def without_setup(self) -> list[str]:
        """The machines on which `setup` fails, though it works on another."""
        behind = filter(self._is_behind, self.results)
        return [machine for machine in behind if _met(Obstacle.SETUP, self.best_of(machine))]

    def missing_on(self, machine: str) -> str | None:
        return _missing(self.best_of(machine))

    def best_of(self, machine: str) -> CheckResult:
        return max(self.results[machine], key=grade_of)

    def _is_behind(self, machine: str) -> bool:
        return self._grades[machine] < max(self._grades.values())


class Fitness:
    def __init__(self) -> None:
        self._first: dict[str, Trial] = {}
        """By command, on the first commit that it was asked for: as a rule, before a worker is paid."""
        self._passing: dict[str, Trial] = {}
        """By command, on a commit where it has passed. Where all fail, a failure shows nothing."""
        self.common: list[Trial] = []
        """Those of the checks that cover every unit. A machine that cannot run one gets no work at all."""

    def first_trial(self, spec: CheckSpec) -> Trial:
        """A new base begins a new trial, so that each machine builds that base too."""
        known = self._first.get(spec.command)
        if known is None or (spec.base and spec.base != known.spec.base):
            self.common = [trial for trial in self.common if trial is not known]
            known = self._first[spec.command] = _trial_of(spec)
        if spec.is_common and known not in self.common:
            self.common.append(known)
        return known

    def for_an_attempt(self, spec: AttemptSpec) -> list[Trial]:
        """What a machine has to stand before a worker is paid there."""
        if spec.ref is None:  # it only reads
            return []
        own = [self.first_trial(CheckSpec(spec.head or spec.commit, spec.check))] if spec.check else []
        return [*self.common, *own]

    def without_setup(self, command: str) -> list[str]:
        return self._first[command].without_setup()

    def for_a_failure(self, spec: CheckSpec) -> list[Trial]:
        """What a machine has to stand before its failure of this check is believed."""
        return [*self.common, self._passing.get(spec.command) or self.first_trial(spec)]

    def record(self, machine: str, spec: CheckSpec, result: CheckResult, own: Trial | None = None) -> None:
        """`own` is the trial for which it ran, which a later one may have replaced by now."""
        if isinstance(result, Passed):  # a machine that passes on any commit has what it takes
            passing = self._passing.setdefault(spec.command, _trial_of(spec))
            passing.record(machine, passing.spec, result)
        for trial in {own, self._first.get(spec.command), self._passing.get(spec.command)}:
            if trial:
                trial.record(machine, spec, result)


def _trial_of(spec: CheckSpec) -> Trial:
    return Trial(replace(spec, place=None, may_blame=False))


def grade_of(result: CheckResult) -> Grade:
    if isinstance(result, Passed):
        return Grade.PASSES
    if isinstance(result, CouldNotRun) or _missing(result):
        return Grade.CANNOT_RUN
    return Grade.FAILS


def _met(obstacle: Obstacle, result: CheckResult) -> bool:
    return isinstance(result, CouldNotRun) and result.obstacle is obstacle


def _missing(result: CheckResult) -> str | None:
    if isinstance(result, Failed):
        return missing_program(result.command, result.exit_code, result.output)
    return None
