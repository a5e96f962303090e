"""What DONE proves, as pure functions of the runs of one check.

1. The check passes on the merged tree.
2. It notices the work: it fails without it, or with only the work's tests. A check that failed for want
   of a test or a script that the work adds has noticed nothing yet.
3. The old tests still pass.
4. Tests really ran, and no fewer than before.

`next_trial` says which run is still needed. A missing run is never a pass.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

from launcher.execute.output import counts_packages, reports_failures
from launcher.execute.results import Failed, Passed, Ran
from launcher.ledger.records import Doubt
from launcher.wording import counted, listing


class Trial(Enum):
    """The trees on which a check is tried."""

    MERGED = auto()
    AFTER = auto()
    BEFORE = auto()
    TESTS_ONLY = auto()
    """BEFORE, plus the work's tests."""
    OLD_TESTS = auto()
    """AFTER, less its changes to existing tests and to the runner. New cases stay in."""
    ONLY_OLD_TESTS = auto()
    """The same without the new cases, one of which may need a helper that the work changed."""
    NO_NEW_TESTS = auto()
    """AFTER with exactly BEFORE's tests. A new test can patch an old one, or pad the count."""


Runs = Mapping[Trial, Ran]


@dataclass(frozen=True)
class Work:
    """All that a unit has changed."""

    commits: Mapping[Trial, str]
    """It lacks each trial that the diff makes needless."""
    is_empty: bool = False
    refactor: bool = False
    changed_tests: tuple[str, ...] = ()
    changed_lines: str = ""
    """What OLD_TESTS takes out."""
    checks_it_wrote: frozenset[str] = frozenset()
    """Those whose verdict comes from a script that the work adds."""


@dataclass(frozen=True)
class Proof:
    words: str
    doubt: Doubt | None = None
    """None if all four rules hold."""
    changed_lines: str = ""
    output: str = ""
    """What the run behind the doubt printed."""


def next_trial(work: Work, runs: Runs) -> Trial | None:
    if trial := next_trial_of_tests(work, runs):
        return trial
    if not _passed(runs, Trial.AFTER):
        return None
    needed = [Trial.MERGED]
    if not (_noticed_at_the_start(work, runs) or _is_waived(work, runs)):
        needed.append(Trial.TESTS_ONLY)
    return _first_missing(work, runs, needed)


def next_trial_of_tests(work: Work, runs: Runs) -> Trial | None:
    """Only the runs that rules 3 and 4 need."""
    needed = [Trial.AFTER]
    if _passed(runs, Trial.AFTER):
        needed += [Trial.BEFORE, Trial.OLD_TESTS]
    if _failed(runs, Trial.OLD_TESTS):
        needed.append(Trial.ONLY_OLD_TESTS)
    if _passed(runs, Trial.AFTER) and _needs_no_new_tests(work, runs):
        needed.append(Trial.NO_NEW_TESTS)
    return _first_missing(work, runs, needed)


def prove(work: Work, runs: Runs) -> Proof:
    merged = runs.get(Trial.MERGED)
    if not (isinstance(merged, Passed) and _passed(runs, Trial.AFTER)):
        return Proof("its check has not passed on the merged tree", Doubt.UNCHECKED)
    if found := objection(work, runs):
        return found
    if _tests_in(merged, runs[Trial.AFTER]) == 0:
        return Proof(f"on the merged tree, `{merged.command}` ran no test", Doubt.UNCHECKED)
    noticed = _how_it_was_noticed(work, runs)
    return replace(noticed, words=noticed.words + _counts(merged))


def _how_it_was_noticed(work: Work, runs: Runs) -> Proof:
    """Rule 2."""
    command = runs[Trial.AFTER].command
    if _noticed_at_the_start(work, runs):
        return Proof("failed before, passes now")
    if _is_waived(work, runs):
        before = "passed" if _passed(runs, Trial.BEFORE) else "failed"
        return Proof(f"a refactor: {before} before, passes now")
    if _failed(runs, Trial.TESTS_ONLY):
        return Proof("its tests fail without its code, and pass with it")
    if _passed(runs, Trial.BEFORE):
        return Proof(f"`{command}` passes without its work too", Doubt.UNNOTICED)
    written = "script" if command in work.checks_it_wrote else "tests"
    return Proof(f"`{command}` passes with nothing but the {written} that it wrote", Doubt.UNNOTICED)


def _noticed_at_the_start(work: Work, runs: Runs) -> bool:
    """Whether the check failed there, and not merely because the work's tests were still to be written."""
    before = runs.get(Trial.BEFORE)
    if not isinstance(before, Failed):
        return False
    may_have_lacked_tests = Trial.TESTS_ONLY in work.commits or before.command in work.checks_it_wrote
    return _tests_fail(before) or not may_have_lacked_tests


def _is_waived(work: Work, runs: Runs) -> bool:
    """A refactor need not be noticed. But a script of its own must at least be seen to run tests."""
    after = runs[Trial.AFTER]
    return work.refactor and (after.count is not None or after.command not in work.checks_it_wrote)


def objection(work: Work, runs: Runs) -> Proof | None:
    """How work whose check passes breaks rule 3 or 4, if it does."""
    before, after = runs.get(Trial.BEFORE), runs[Trial.AFTER]
    if before is None:
        return Proof("its check has not run on the tree before its work", Doubt.UNCHECKED)
    old_tests_pass = _passed(runs, Trial.OLD_TESTS) or _passed(runs, Trial.ONLY_OLD_TESTS)
    if Trial.OLD_TESTS in work.commits and not old_tests_pass:
        return needs_changed_tests(work, runs.get(Trial.OLD_TESTS, after))
    if ran_fewer(before, after):
        return Proof(_fewer(before, after), Doubt.FEWER_TESTS, work.changed_lines, after.output)
    if _needs_no_new_tests(work, runs):
        alone = runs.get(Trial.NO_NEW_TESTS)
        if alone is None or _tests_fail(alone) or ran_fewer(before, alone):
            words = f"the tests that failed in `{after.command}` do not pass without its new tests"
            return Proof(words, Doubt.TESTS_CHANGED, work.changed_lines, (alone or before).output)
    if after.count and not after.count.ran:
        return Proof(f"`{after.command}` ran no test", Doubt.FEWER_TESTS, output=after.output)
    return None


def needs_changed_tests(work: Work, without_them: Ran) -> Proof:
    words = f"`{without_them.command}` passes only with its changes to {listing(work.changed_tests)}"
    return Proof(words, Doubt.TESTS_CHANGED, work.changed_lines, without_them.output)


def ran_fewer(before: Ran, after: Ran) -> bool:
    if before.count is None:
        return False
    return after.count is None or after.count.ran < before.count.ran


def _needs_no_new_tests(work: Work, runs: Runs) -> bool:
    """Tests that failed before must be cured by the code. ONLY_OLD_TESTS, where it runs, shows that too."""
    is_due = _tests_fail(runs.get(Trial.BEFORE)) and not _failed(runs, Trial.OLD_TESTS)
    return is_due and Trial.NO_NEW_TESTS in work.commits


def _tests_fail(run: Ran | None) -> bool:
    return isinstance(run, Failed) and reports_failures(run.output)


def _tests_in(run: Ran, earlier: Ran) -> int | None:
    """A runner that printed a count earlier and prints none now did not start, or did not finish."""
    if run.count:
        return run.count.ran
    return 0 if earlier.count else None


def _fewer(before: Ran, after: Ran) -> str:
    assert before.count
    if after.count is None:
        return f"`{after.command}` counted its tests before its work, and prints no count now"
    if counts_packages(before.output) or counts_packages(after.output):
        return f"`{after.command}` runs fewer tests than before its work"
    earlier = counted(before.count.ran, "test")
    return f"`{after.command}` ran {earlier} before its work, and {after.count.ran} now"


def _counts(run: Ran) -> str:
    if run.count is None:
        return ""
    if counts_packages(run.output):
        return "; go counts its tests only with -v"
    skipped = f", {run.count.skipped} skipped" if run.count.skipped else ""
    return f"; {counted(run.count.ran, 'test')}{skipped}"


def _first_missing(work: Work, runs: Runs, needed: list[Trial]) -> Trial | None:
    return next((trial for trial in needed if trial in work.commits and trial not in runs), None)


def _passed(runs: Runs, trial: Trial) -> bool:
    return isinstance(runs.get(trial), Passed)


def _failed(runs: Runs, trial: Trial) -> bool:
    return isinstance(runs.get(trial), Failed)
