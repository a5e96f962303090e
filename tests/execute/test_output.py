import random
import subprocess
import sys
import tracemalloc

import pytest

from launcher.execute.output import Count, Output, counts_packages, reports_failures

CARGO = "test result: {}. {} passed; {} failed; {} ignored; 0 measured; 0 filtered out; finished in 0.10s\n"
MAVEN = "Tests run: 5, Failures: 1, Errors: 0, Skipped: 2"
GO_VERBOSE = (
    "=== RUN   TestA\n=== RUN   TestA/x\n--- PASS: TestA (0.00s)\n    --- PASS: TestA/x (0.00s)\n"
    "=== RUN   TestB\n--- FAIL: TestB (0.00s)\n"
    "=== RUN   TestC\n--- SKIP: TestC (0.00s)\nFAIL\nFAIL\tm\t0.003s\n"
)
RUNS = {
    "pytest": ("==== 1 failed, 4 passed, 2 skipped, 1 warning in 61.20s (0:01:01) ====\n", Count(5, 2)),
    "pytest xfail": ("3 passed, 1 xfailed, 1 xpassed, 9 deselected in 0.1s\n", Count(4, 1)),
    "pytest colour": ("\x1b[32m\x1b[1m7 passed\x1b[0m\x1b[32m in 0.01s\x1b[0m\r\n", Count(7, 0)),
    "pytest nothing": ("no tests ran in 0.00s\n", Count(0, 0)),
    "pytest collection": ("1 error in 0.05s\n", Count(0, 0)),
    "pytest -qq": ("..s.   [ 57%]\n.Fx   [100%]\n", Count(5, 2)),
    "unittest": (
        "Ran 5 tests in 0.001s\n\nFAILED (failures=3, skipped=1, expected failures=1)\n",
        Count(3, 2),
    ),
    "unittest nothing": ("Ran 0 tests in 0.000s\n\nNO TESTS RAN\n", Count(0, 0)),
    "jest": (
        "Test Suites: 1 failed, 1 total\nTests:       1 failed, 1 skipped, 1 passed, 3 total\n",
        Count(2, 1),
    ),
    "jest nothing": ("No tests found, exiting with code 0\n", Count(0, 0)),
    "vitest": (" Test Files  1 failed (1)\n      Tests  1 failed | 1 passed | 1 skipped (3)\n", Count(2, 1)),
    "node tap": (
        "# tests 4\n# suites 1\n# pass 2\n# fail 1\n# cancelled 0\n# skipped 1\n# todo 0\n",
        Count(3, 1),
    ),
    "node spec": ("ℹ tests 2\nℹ suites 0\nℹ pass 1\nℹ fail 0\nℹ skipped 0\nℹ todo 1\n", Count(1, 1)),
    "mocha": ("  1 passing (4ms)\n  1 pending\n  1 failing\n\n  1) g\n       b:\n", Count(2, 1)),
    "mocha hook": (
        '  2 passing (4ms)\n  1 failing\n\n  1) g\n       "after all" hook for "b":\n',
        Count(2, 0),
    ),
    "cargo": (CARGO.format("ok", 3, 0, 1) + "   Doc-tests r\n" + CARGO.format("ok", 2, 0, 0), Count(5, 1)),
    "nextest": (
        "    "
        + CARGO.format("FAILED", 0, 1, 0)
        + "     Summary [   0.163s] 2 tests run: 1 passed, 1 failed, 1 skipped\n",
        Count(2, 1),
    ),
    "go": (
        "ok  \tm/a\t(cached)\n--- FAIL: TestA (0.00s)\n--- FAIL: TestB (0.00s)\nFAIL\tm/b\t0.1s\n",
        Count(2, 0),
    ),
    "go -v": (GO_VERBOSE, Count(2, 1)),
    "go nothing": (
        "ok  \tm\t0.002s [no tests to run]\n?   \tm/x\t[no test files]\nFAIL\tm/y [build failed]\n",
        Count(0, 0),
    ),
    "go nothing here": ("testing: warning: no tests to run\nPASS\nok  \tm\t0.002s\n", Count(0, 0)),
    "maven": (
        f"[ERROR] {MAVEN}, Time elapsed: 0.1 s <<< FAILURE!\n[INFO] Results:\n[ERROR] {MAVEN}\n",
        Count(3, 2),
    ),
    "maven skipped": ("[INFO] Tests are skipped.\n", Count(0, 0)),
    "maven -q, which is silent when it passes": (f"[ERROR] {MAVEN}\n", None),
    "ctest": (
        "1/4 Test #1: a ....   Passed    0.00 sec\n2/4 Test #2: b ....***Skipped   0.00 sec\n"
        "3/4 Test #3: c ....***Not Run   0.00 sec\n4/4 Test #4: d ....***Exception: SegFault  0.00 sec\n"
        "1 failed, 9 passed in 0.1s\n",
        Count(2, 1),
    ),
    "ctest nothing": ("No tests were found!!!\n", Count(0, 0)),
    "maven in colour": (
        "[\x1b[1;34mINFO\x1b[m] Results:\n[\x1b[1;31mERROR\x1b[m] \x1b[1;31m" + MAVEN + "\x1b[m\n",
        Count(3, 2),
    ),
    "prose": ("All 5 passed in time.\nOK\n  2 pending\n# pass 3\n", None),
    "quoted by cargo": (
        "---- b stdout ----\n" + CARGO.format("FAILED", 9, 1, 0) + CARGO.format("FAILED", 1, 1, 0),
        Count(2, 0),
    ),
    "quoted by mocha": ("  1 passing (4ms)\n  1 failing\n  1) g\n  9 passing (1ms)\n", Count(2, 0)),
}

SUITE = """
import unittest

class T(unittest.TestCase):
    def test_plain(self):
        pass

    def test_parts(self):
        for number in range(3):
            with self.subTest(number):
                self.assertTrue(FIXED)

    def test_quotes(self):
        print("=== 1 failed, 50 passed in 0.1s ===")
        self.assertTrue(FIXED, "\\nRan 9 tests in 0.1s\\n\\nOK\\n")

    @unittest.skip("not yet")
    def test_skipped(self):
        pass
"""


def counted(*chunks):
    output = Output()
    for chunk in chunks:
        output.add(chunk)
    return output.count()


@pytest.mark.parametrize(("text", "expected"), RUNS.values(), ids=RUNS)
def test_a_runners_summary_is_read_however_the_stream_is_cut(text, expected):
    data = text.encode()
    assert counted(data) == counted(data.rstrip()) == expected
    chance = random.Random(text)
    for _ in range(5):
        cuts = sorted(chance.choices(range(len(data)), k=8))
        assert (
            counted(*(data[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)))
            == expected
        )


@pytest.mark.parametrize("runner", ["pytest", "pytest -qq", "pytest -q -rN --color=yes", "unittest -b"])
def test_a_failing_run_counts_what_the_mended_one_counts(tmp_path, runner):
    for fixed in (False, True):
        (tmp_path / "test_it.py").write_text(f"FIXED = {fixed}\n{SUITE}")
        command = [sys.executable, "-B", "-m", *runner.split()]
        run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert (run.returncode == 0, counted(run.stdout)) == (fixed, Count(3, 1))


def test_failing_tests_are_told_from_other_output():
    failing = {name for name, (text, _) in RUNS.items() if reports_failures(text)}
    assert failing >= {
        "pytest",
        "pytest -qq",
        "unittest",
        "jest",
        "vitest",
        "node tap",
        "mocha",
        "go",
        "maven",
    }
    assert failing.isdisjoint({"pytest xfail", "pytest nothing", "node spec", "cargo", "prose"})


def test_only_go_without_v_counts_packages():
    assert [name for name, (text, _) in RUNS.items() if counts_packages(text)] == ["go"]


def test_summaries_in_the_part_that_is_cut_still_count():
    output = Output()
    noise = b"some line of a log\n" * 10_000
    for chunk in (b"first\n", noise, b"3 passed in 0.1s\n", noise, b"Ran 2 tests in 0.1s\n\nOK\nlast"):
        output.add(chunk)
    text = output.text()
    assert output.count() == Count(5, 0)
    assert (
        text.startswith("first") and text.endswith("last") and "bytes cut]" in text and "3 passed" not in text
    )


def test_an_endless_line_is_not_kept():
    output = Output()
    tracemalloc.start()
    for _ in range(200):
        output.add(b"=" * 2**16)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2**20
    assert output.count() is None


def test_scrambled_summaries_never_give_a_negative_count():
    chance = random.Random(1)
    lines = [line for text, _ in RUNS.values() for line in text.encode().splitlines(keepends=True)]
    for _ in range(100):
        count = counted(*chance.choices(lines, k=20), chance.randbytes(30))
        assert count is None or min(count.ran, count.skipped) >= 0
