"""Read how many tests ran from what each test runner prints.

A later run is held to an earlier one's count, and the earlier one has often failed. So where a failing run's
output is ambiguous, the lower reading wins.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

Line = re.Match[str]
Lines = dict[str, Callable[[Any, Line], None]]


@dataclass(frozen=True)
class Count:
    ran: int
    """Passed or failed. A test that is expected to fail proves nothing, so it counts as skipped."""
    skipped: int


@dataclass
class Tally:
    total: Count | None = None
    has_failures: bool = False
    has_packages: bool = False
    """Whether the total counts a Go package as one test."""


class Reader:
    """Follows one runner."""

    LINES: ClassVar[Lines]
    """What to do for each whole line that matches a pattern."""

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._before_report: Count | None = None

    def read(self, line: str) -> None:
        for pattern, action in self.LINES.items():
            if match := re.fullmatch(pattern, line):
                action(self, match)
                return

    def finish(self) -> None:
        """The output has ended."""

    def _add(self, ran: int, skipped: int = 0, *, failed: bool = False) -> None:
        # A report of failures may quote other runs. The last failing summary is the report's own.
        is_reported = failed and self._before_report is not None
        earlier = (self._before_report if is_reported else self._tally.total) or Count(0, 0)
        self._tally.total = Count(earlier.ran + max(ran, 0), earlier.skipped + skipped)
        self._tally.has_failures |= failed

    def _report_begins(self, _: Line) -> None:
        self._before_report = self._before_report or self._tally.total or Count(0, 0)

    def _ran_nothing(self, _: Line) -> None:
        self._add(0)


def _sum(summary: str, *outcomes: str) -> int:
    """Add up the figures of these outcomes, in a summary such as `2 failed, 5 passed`."""
    return sum(map(int, re.findall(rf"\b(\d{{1,9}}) (?:{'|'.join(outcomes)})\b", summary)))


class Pytest(Reader):
    def __init__(self, tally: Tally) -> None:
        super().__init__(tally)
        self._progress: Count | None = None
        self._progress_is_complete = False
        self._marks_failure = False
        self._subtests_listed = 0
        self._subtests_shown = 0

    def _summary(self, line: Line) -> None:
        # Each failed subtest is among the `failed`, though a passed one is not among the `passed`.
        failures = max(_sum(line[0], "failed") - max(self._subtests_listed, self._subtests_shown), 0)
        ran = _sum(line[0], "passed", "xpassed") + failures
        failed = bool(_sum(line[0], "failed", "errors?"))
        self._add(ran, _sum(line[0], "skipped", "xfailed"), failed=failed)
        is_quoted = self._before_report and not (failed and self._progress and self._progress.ran == ran)
        if not is_quoted:
            self._progress = self._before_report = None
            self._subtests_listed = self._subtests_shown = 0

    def _marks(self, line: Line) -> None:
        """With -qq there is no summary, only a mark for each test."""
        if self._before_report:
            return
        if self._progress_is_complete:
            self.finish()
        earlier = self._progress or Count(0, 0)
        ran, skipped = sum(map(line[1].count, ".FX")), sum(map(line[1].count, "sx"))
        self._progress = Count(earlier.ran + ran, earlier.skipped + skipped)
        self._progress_is_complete = line[2] == "100"
        self._marks_failure |= "F" in line[1] or "E" in line[1]

    def _subtest_listed(self, _: Line) -> None:
        self._subtests_listed += 1

    def _subtest_shown(self, _: Line) -> None:
        self._subtests_shown += 1

    def finish(self) -> None:
        if self._progress:
            self._add(self._progress.ran, self._progress.skipped, failed=self._marks_failure)
            self._progress = None

    LINES: ClassVar[Lines] = {
        r"(?:=+ )?(?:no tests ran|\d{1,9} (?:passed|failed|skipped|deselected|x\w+|errors?|warnings?)"
        r"(?:, \d{1,9} [a-z ]+)*) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?": _summary,
        r"(?:\S+\.\w+ )?([.FEsxXuRy,-]+) +\[ *(\d+)%\]": _marks,
        r"-+ Captured .*": Reader._report_begins,
        r"SUBFAIL.*": _subtest_listed,
        r"_+ [\w.]+ [\[(].* _+": _subtest_shown,
        r"!+ Interrupted: \d+ errors? during collection !+": Reader._ran_nothing,
    }


class Unittest(Reader):
    def __init__(self, tally: Tally) -> None:
        super().__init__(tally)
        self._started: int | None = None
        self._not_imported: list[str] = []
        self._absent = 0
        self._quotes_output = False
        self._final: Count | None = None

    def _ran(self, line: Line) -> None:
        self._started = int(line[1])

    def _import_failed(self, line: Line) -> None:
        self._not_imported.append(line[1])

    def _not_found(self, line: Line) -> None:
        """A test that the command names and that is still to be written is no failing test."""
        if line[1] in self._not_imported[-1:]:
            self._absent += 1

    def _verdict(self, line: Line) -> None:
        if self._started is None:
            return
        skipped = sum(map(int, re.findall(r"(?:skipped|expected failures)=(\d{1,9})", line[0])))
        not_imported = len(self._not_imported) if line[1] == "FAILED" else 0
        failed = line[1] == "FAILED" and line[0] != f"FAILED (errors={self._absent})"
        self._add(self._started - skipped - not_imported, skipped, failed=failed)
        self._started = None
        if failed and self._quotes_output:
            self._final = self._tally.total

    def _output_quoted(self, line: Line) -> None:
        self._quotes_output = True
        self._report_begins(line)

    def finish(self) -> None:
        # With -b, what failed tests printed is repeated on stdout, which a pipe delivers after the verdict.
        self._tally.total = self._final or self._tally.total

    LINES: ClassVar[Lines] = {
        r"Ran (\d{1,9}) tests? in [\d.]+s": _ran,
        r"(OK|FAILED|NO TESTS RAN)(?: \(.*\))?": _verdict,
        r"ERROR: (\S+) \(unittest\.loader\._FailedTest.*": _import_failed,
        r"(?:ModuleNotFoundError: No module named|AttributeError: .* has no attribute) '(?:\S*\.)?(\w+)'.*": (
            _not_found
        ),
        r"={70}": Reader._report_begins,
        r"Std(?:out|err):": _output_quoted,
    }


class Jest(Reader):
    """Also vitest, which words its summary alike."""

    def _summary(self, line: Line) -> None:
        ran, skipped = _sum(line[0], "passed", "failed"), _sum(line[0], "skipped", "todo", "expected fail")
        self._add(ran, skipped, failed="failed" in line[0])

    LINES: ClassVar[Lines] = {
        r"Tests: +(?:\d{1,9} \w+, )*\d+ total": _summary,
        r" {6}Tests  (?:no tests|\d{1,9} [a-z ]+(?:\| \d{1,9} [a-z ]+)*\(\d+\))": _summary,
        r"No test(?:s| files) found, exiting with code \d": Reader._ran_nothing,
        r"⎯+ Failed (?:Tests|Suites) \d+ ⎯+": Reader._report_begins,
    }


class Node(Reader):
    """node --test, in TAP or spec form, and tape."""

    def __init__(self, tally: Tally) -> None:
        super().__init__(tally)
        self._in_summary = False

    def _figure(self, line: Line) -> None:
        outcome, number = line[1], int(line[2])
        if outcome == "tests":
            self._in_summary = True
        elif self._in_summary and outcome in ("pass", "fail"):
            self._add(number, failed=outcome == "fail" and number > 0)
        elif self._in_summary:
            self._add(0, number)

    LINES: ClassVar[Lines] = {r"[#ℹ] (tests|pass|fail|skipped|todo) +(\d{1,9})": _figure}


class Mocha(Reader):
    def __init__(self, tally: Tally) -> None:
        super().__init__(tally)
        self._in_summary = False
        self._failures: int | None = None

    def _figure(self, line: Line) -> None:
        number, outcome = int(line[1]), line[2]
        if self._failures is not None:  # the report of failures comes last, and may quote other runs
            return
        if outcome == "passing":
            self._in_summary = True
            self._add(number)
        elif self._in_summary and outcome == "pending":
            self._add(0, number)
        elif self._in_summary:
            self._failures = number

    def _hook_failed(self, _: Line) -> None:
        if self._failures:
            self._failures -= 1

    def finish(self) -> None:
        if self._failures:
            self._add(self._failures, failed=True)

    LINES: ClassVar[Lines] = {
        r"  (\d{1,9}) (passing|pending|failing)(?: \(\d+\w+\))?": _figure,
        r' +(?:\d+\) )?"(?:before|after) (?:each|all)" hook.*:': _hook_failed,
    }


class Cargo(Reader):
    def __init__(self, tally: Tally) -> None:
        super().__init__(tally)
        self._last_failed = False

    def _summary(self, line: Line) -> None:
        self._last_failed = bool(_sum(line[0], "failed"))
        ran, skipped = _sum(line[0], "passed", "failed"), _sum(line[0], "ignored", "skipped")
        self._add(ran, skipped, failed=self._last_failed)

    def _next_binary(self, _: Line) -> None:
        if self._last_failed:
            self._before_report = None

    LINES: ClassVar[Lines] = {
        r"test result: \w+\. \d{1,9} passed; \d{1,9} failed; \d{1,9} ignored;.*": _summary,
        r" +Summary \[ *[\d.]+s\] [\d/]+ tests? run: .{1,200}": _summary,  # nextest
        r"---- .* stdout ----|--- STDOUT: .*": Reader._report_begins,
        r" +(?:Running|Doc-tests) .*": _next_binary,
    }


class Go(Reader):
    """Without -v or -json, go names no test that passes. Then each package that ran tests counts as one."""

    def __init__(self, tally: Tally) -> None:
        super().__init__(tally)
        self._is_verbose = False
        self._found_no_test = False
        self._ran = self._skipped = 0

    def _no_test(self, _: Line) -> None:
        """Given no package, go says so only here, and not on the package's line."""
        self._found_no_test = True

    def _test_starts(self, _: Line) -> None:
        self._is_verbose = True

    def _test_ends(self, line: Line) -> None:
        if line[1] == "SKIP":
            self._skipped += 1
        else:
            self._ran += 1
        if line[1] == "FAIL":
            self._report_begins(line)

    def _package(self, line: Line) -> None:
        failed = line[1] == "FAIL"
        if self._is_verbose:
            self._add(self._ran, self._skipped, failed=failed)
        elif "[setup failed]" in line[0]:  # as for a package that is still to be written
            self._add(0)
        elif self._found_no_test or "[no test" in line[0] or "[build failed]" in line[0]:
            self._add(0, failed=failed)
        else:
            self._add(1, failed=failed)
            self._tally.has_packages = True
        self._found_no_test = False
        if failed or self._before_report is None:
            self._before_report = None
            self._is_verbose = False
            self._ran = self._skipped = 0

    def _event(self, line: Line) -> None:
        is_skipped = line[1] == "skip"
        self._add(int(not is_skipped), int(is_skipped), failed=line[1] == "fail")

    LINES: ClassVar[Lines] = {
        r"=== RUN .*": _test_starts,
        r"testing: warning: no tests to run": _no_test,
        r"--- (PASS|FAIL|SKIP): \S+ \([\d.]+s\)": _test_ends,
        r"(ok  |FAIL|\?   )\t\S+[\t ].*": _package,
        r'\{"Time":"[^"\n]*","Action":"(pass|fail|skip)","Package":"[^"\n]*","Test":"[^"/\n]*".*': _event,
    }


class Maven(Reader):
    def __init__(self, tally: Tally) -> None:
        super().__init__(tally)
        self._expects_total = False

    def _results(self, _: Line) -> None:
        self._expects_total = True

    def _total(self, line: Line) -> None:
        # With -q only a failing run prints a total, and no heading. No later run could be held to that.
        if self._expects_total:
            self._add(
                int(line[1]) - int(line[2]), int(line[2]), failed="Failures: 0, Errors: 0" not in line[0]
            )
        self._expects_total = False

    LINES: ClassVar[Lines] = {
        r"(?:\[INFO\] )?Results ?:": _results,
        r"(?:\[\w+\] )?Tests run: (\d{1,9}), Failures: \d+, Errors: \d+, "
        r"Skipped: (\d{1,9})(?:, Flakes: \d+)?": _total,
        r"\[INFO\] (?:No tests to run|Tests are skipped)\.": Reader._ran_nothing,
    }


class CTest(Reader):
    """Counted by the line for each test, since its summary takes a skipped test for a passed one."""

    def __init__(self, tally: Tally) -> None:
        super().__init__(tally)
        self._ran = self._skipped = 0
        self._failed = False

    def _test_ends(self, line: Line) -> None:
        outcome = line[1]
        if outcome.startswith(("Skipped", "Not Run (Disabled)")):
            self._skipped += 1
            self._add(0, 1)
        elif outcome.startswith("Not Run"):  # its program was not built
            self._add(0)
        else:
            self._ran += 1
            self._failed |= not outcome.startswith("Passed")
            self._add(1, failed=self._failed)

    def finish(self) -> None:
        # --output-on-failure quotes the summary of whatever runner a failing test has called.
        if self._failed:
            self._tally.total = Count(self._ran, self._skipped)

    LINES: ClassVar[Lines] = {
        r" *\d+/\d+ Test +#\d+: .*?(?:\*\*\*|   (?=Passed ))(.*)": _test_ends,
        r"No tests were found!!!": Reader._ran_nothing,
    }


READERS: tuple[type[Reader], ...] = (Pytest, Unittest, Jest, Node, Mocha, Cargo, Go, Maven, CTest)
