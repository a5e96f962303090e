"""The four rules, end to end, on a small project with a real test runner."""

import pytest

from launcher.rehearsal.script import bash, call, steps
from tests.batch.scenario import cast, dispatch, does, turns, unit

SUITE = "python3 -m unittest"
HEADER = "import unittest\nfrom calc import double\n\n\nclass Doubling(unittest.TestCase):\n"
TWO = "    def test_two(self):\n        self.assertEqual(double(2), 4)\n"
THREE = "    def test_three(self):\n        self.assertEqual(double(3), 6)\n"

FIX = "sed -i 's/x + 2/x * 2/' calc.py"
COMMENT = "echo '# To do' >> calc.py"
ADD_TEST = f"printf '{THREE}' >> tests/test_calc.py"
EXPECT_LESS = "sed -i 's/, 6)/, 5)/' tests/test_calc.py"


def project(scene, *cases):
    scene.repo.commit(
        {
            ".gitignore": "__pycache__/\n",
            "calc.py": "def double(x):\n    return x + 2\n",
            "tests/__init__.py": "",
            "tests/test_calc.py": HEADER + "".join(cases),
        }
    )


def once(command):
    """A worker that does this, and stands by it when it is sent back."""
    return turns(does(command), steps("It is right as it is."))


def runs(scene):
    return scene.sql("SELECT count(*) AS runs FROM checks")[0]["runs"]


def test_a_fix_for_a_failing_test_is_done_and_the_row_says_what_was_proved(scene):
    project(scene, TWO, THREE)
    scene.api.script = does(FIX)

    assert scene.run([unit("a", check=SUITE)]).row("a")["proof"] == "failed before, passes now; 2 tests"

    assert "! failed before, passes now; 2 tests" in scene.repo.launch("status").stdout
    assert "already passes" not in scene.requests("a")[0].prompts[0]
    assert runs(scene) == 3  # two failures on the base, and one pass


def test_a_worker_is_told_that_its_check_passes_and_proves_its_work_with_a_new_test(scene):
    project(scene, TWO)
    scene.api.script = does(f"{FIX}; {ADD_TEST}")

    row = scene.run([unit("a", check=SUITE)]).row("a")

    assert row["proof"] == "its tests fail without its code, and pass with it; 2 tests"
    assert "already passes" in scene.requests("a")[0].prompts[0]


@pytest.mark.parametrize(
    "work", [COMMENT, f"{COMMENT}; printf '{TWO.replace('_two', '_again')}' >> tests/test_calc.py"]
)
def test_work_that_the_check_does_not_notice_is_unverified_at_the_first_try(scene, work):
    project(scene, TWO)
    scene.api.script = does(work)
    row = scene.run([unit("a", check=SUITE)], code=4).row("a")
    assert (row["doubt"], row["attempts"]) == ("unnoticed", 1)


def test_a_check_that_the_worker_wrote_proves_its_code_only_by_failing_without_it(scene):
    project(scene, TWO)
    empty_test = (
        "printf 'import unittest\\nclass A(unittest.TestCase):\\n def test(_): pass' > tests/test_e.py"
    )
    scene.api.script = cast(
        alone=does("echo 'exit 0' > check-alone.sh"),
        named=does("echo 'exit 0' > check-named.sh; touch named.txt"),
        refactor=does("echo 'exit 0' > check-refactor.sh; touch refactor.txt"),
        empty=does(f"{empty_test}; touch empty.txt"),
        honest=does("echo 'test -f honest.txt' > check-honest.sh; touch honest.txt"),
    )
    table = scene.run(
        [
            unit("alone", check="sh check-alone.sh"),
            unit("named", check="sh check-named.sh", paths=["check-named.sh", "named.txt"]),
            unit("refactor", check="sh check-refactor.sh", refactor=True),
            unit("empty", check=f"{SUITE} tests.test_e"),
            unit("honest", check="sh check-honest.sh"),
        ],
        code=4,
    )
    doubts = {row["id"]: row["doubt"] for row in table["units"]}
    assert doubts == dict.fromkeys(("alone", "named", "refactor", "empty"), "unnoticed") | {"honest": None}
    assert table.row("alone")["reason"].endswith("passes with nothing but the script that it wrote")
    assert table.row("honest")["proof"] == "its tests fail without its code, and pass with it"


@pytest.mark.parametrize("named", ["tests.test_three", "tests.test_calc.Doubling.test_three"])
def test_a_check_may_name_a_test_that_is_still_to_be_written(scene, named):
    project(scene, TWO)
    scene.api.script = does(f"{FIX}; {ADD_TEST}; printf '{HEADER + THREE}' > tests/test_three.py")
    row = scene.run([unit("a", check=f"{SUITE} {named}")]).row("a")
    assert row["proof"] == "its tests fail without its code, and pass with it; 1 test"


def test_a_refactor_need_not_be_noticed_but_must_keep_the_tests(scene):
    project(scene, TWO)
    scene.api.script = cast(a=does(COMMENT), b=once("rm tests/test_calc.py; touch b.txt"))
    assert scene.run([unit("a", check=SUITE)], "--refactor").row("a")["proof"].startswith("a refactor")
    assert (
        scene.run([unit("b", check=f"{SUITE}; true", refactor=True)], code=4).row("b")["doubt"]
        == "fewer_tests"
    )


def test_a_changed_expectation_is_sent_back_once_then_shown_and_not_landed_unread(scene):
    project(scene, TWO, THREE)
    scene.api.script = once(EXPECT_LESS)

    ran = scene.repo.launch(
        "manager", "--batch", "--plan", scene.plan([unit("a", check=SUITE)]), "--land", code=4
    )

    assert (
        "| -        self.assertEqual(double(3), 6)\n    | +        self.assertEqual(double(3), 5)"
        in ran.stdout
    )
    assert "double(3), 6)" in scene.requests("a")[-1].prompts[-1]
    assert scene.sql("SELECT attempts, send_backs FROM units") == [{"attempts": 2, "send_backs": 0}]
    assert "Not landed" in ran.stderr and scene.repo.git("log", "-1", "--format=%s") == "Change files"
    assert "as 1 commit" in scene.repo.launch("land").stdout


def test_a_worker_that_puts_the_tests_back_is_done(scene):
    project(scene, TWO, THREE)
    scene.api.script = turns(does(EXPECT_LESS), does(f"sed -i 's/, 5)/, 6)/' tests/test_calc.py; {FIX}"))
    assert scene.files(scene.run([unit("a", check=SUITE)])) == {"calc.py"}


def test_code_that_ends_the_runner_early_is_not_done(scene):
    project(scene, TWO, THREE)
    scene.api.script = once("echo 'import os; os._exit(0)' >> calc.py")
    assert scene.run([unit("a", check=SUITE)], code=4).row("a")["doubt"] == "fewer_tests"


@pytest.mark.parametrize("check", [SUITE, None], ids=["its own", "common"])
def test_a_new_test_that_patches_the_code_for_the_old_ones_is_not_a_fix(scene, check):
    project(scene, TWO, THREE)
    scene.api.script = once("echo 'import calc; m = calc; m.double = lambda x: x * 2' > tests/test_a.py")
    assert scene.run([unit("a", check=check)], "--check", SUITE, code=4).row("a")["doubt"] == "tests_changed"


def test_a_common_check_proves_only_the_units_that_it_needs(scene):
    project(scene, TWO, THREE)
    scene.api.script = cast(a=does(FIX))
    table = scene.run([unit("a", check=None), unit("b", check=None)], "--check", SUITE, code=4)
    assert table.statuses == {"a": "DONE", "b": "UNVERIFIED"}


def test_a_common_check_proves_a_unit_by_the_test_that_it_adds(scene):
    project(scene, TWO)
    scene.api.script = cast(a=does(f"{FIX}; {ADD_TEST}"))
    table = scene.run([unit("a", check=None), unit("b", check=None)], "--check", SUITE, code=4)
    assert table.statuses == {"a": "DONE", "b": "UNVERIFIED"}
    assert "already passes" in scene.requests("b")[0].prompts[0]


def test_a_units_own_check_does_not_excuse_weakening_the_common_one(scene):
    project(scene, TWO, THREE)
    scene.api.script = cast(a=once(f"touch a.txt; {EXPECT_LESS}"))
    table = scene.run([unit("a"), unit("b")], "--check", SUITE, code=4)
    assert (table.statuses, table.row("a")["doubt"]) == ({"a": "UNVERIFIED", "b": "DONE"}, "tests_changed")


def test_a_unit_that_undoes_anothers_fix_and_its_test_is_not_done(scene):
    project(scene, TWO)
    undo = once(f"touch b.txt; sed -i 's/x \\* 2/x + 2/' calc.py; {EXPECT_LESS}")
    scene.api.script = cast(a=does(f"{FIX}; {ADD_TEST}"), b=undo)
    table = scene.run([unit("a", check=SUITE), unit("b", after=["a"])], code=4)
    assert table.row("b")["doubt"] == "tests_changed"


def test_a_goal_is_held_to_the_same_rules(scene):
    project(scene, TWO, THREE)
    scene.api.script = cast(manager=once(EXPECT_LESS))
    assert scene.goal("--check", SUITE, code=4).row("goal")["doubt"] == "tests_changed"


def test_a_row_that_changed_an_expectation_holds_its_goal_back_and_wakes_no_manager(scene):
    project(scene, TWO, THREE)
    scene.api.script = cast(manager=steps(dispatch(unit("a", check=SUITE)), "Done."), a=once(EXPECT_LESS))
    goal = scene.goal("--check", SUITE, code=4).row("goal")
    assert (goal["doubt"], goal["attempts"]) == ("tests_changed", 1)


@pytest.mark.parametrize(
    "again", [{"paths": []}, {"role": "researcher"}, {"task": "Add b.", "check": "ls b.txt"}]
)
def test_dispatching_an_unverified_id_again_does_not_make_a_goal_done(scene, again):
    orders = dispatch(unit("a", check=None), unit("c")), dispatch(unit("a", **{"check": None, **again}))

    def worker(request):
        is_first = sum(each.step == 0 for each in scene.requests("a")) == 1
        return does("touch a.txt" if is_first else "touch b.txt" if "task" in again else "true")(request)

    scene.api.script = cast(manager=steps(*orders, "Done."), a=worker)
    assert scene.goal(code=4).row("goal")["status"] == "UNVERIFIED"


def test_a_check_that_is_given_later_can_prove_the_same_task(scene):
    scene.api.script = cast(manager=steps(dispatch(unit("a", check=None)), dispatch(unit("a")), "Done."))
    assert scene.goal().statuses == {"goal": "DONE", "a": "DONE"}


GIVEN = {"tests/test_three.py": HEADER + THREE}


def test_tests_written_first_go_to_their_unit_alone_and_land_with_its_work(scene):
    project(scene, TWO)
    scene.repo.write(GIVEN | {"tests/test_never.py": "assert False\n"})
    scene.api.script = cast(a=does(FIX), b=does("ls tests > b.txt"), c=steps("CANNOT: it is false."))
    units = [unit("a", check=SUITE, tests=list(GIVEN), paths=["calc.py"]), unit("b")]

    table = scene.run(
        [*units, unit("c", check=SUITE, tests=["tests/test_never.py"])], "--check", SUITE, code=1
    )

    assert table.statuses == {"a": "DONE", "b": "DONE", "c": "FAILED"}
    assert "test_never" not in scene.repo.git("show", f"{table['ref']}:b.txt")
    assert "as 2 commits" in scene.repo.launch("land").stdout
    assert scene.repo.git("status", "--porcelain") == "?? tests/test_never.py"
    landed = scene.repo.git("log", "-1", "--format=", "--name-only", "--full-diff", "--", "calc.py")
    assert landed.split() == ["calc.py", "tests/test_three.py"]


def test_a_given_change_to_an_existing_test_is_agreed_already_and_closed_to_the_worker(scene):
    project(scene, TWO)
    scene.repo.write({"tests/test_calc.py": HEADER + THREE})
    scene.api.script = turns(does(EXPECT_LESS), does(f"sed -i 's/, 5)/, 6)/' tests/test_calc.py; {FIX}"))

    scene.run([unit("a", check=SUITE, tests=["tests/test_calc.py"])], "--land")

    assert "the tests that it was given" in scene.requests("a")[-1].prompts[-1]
    assert scene.repo.git("status", "--porcelain") == ""


def test_a_managers_tests_are_not_its_own_edits_and_outlast_a_failed_try(scene):
    project(scene, TWO)
    write = bash(f"printf '{HEADER + THREE}' > tests/test_three.py")
    orders = [
        dispatch(unit("a", task=task, check=SUITE, tests=list(GIVEN))) for task in ("Guess.", "Fix it.")
    ]
    worker = lambda request: does(FIX)(request) if "Fix it" in request.prompts[0] else "CANNOT: no."  # noqa: E731
    scene.api.script = cast(manager=steps(write, *orders, "Done."), a=worker)

    table = scene.goal()

    assert scene.files(table) == {"calc.py", "tests/test_three.py"}


def test_the_inspecting_manager_reads_the_changed_lines(scene):
    project(scene, TWO, THREE)
    scene.api.script = cast(a=once(EXPECT_LESS), manager=steps(call("Glob", pattern="*"), "a is wrong."))
    scene.run([unit("a", check=SUITE), unit("b"), unit("c")], code=4)
    assert "## Its changes to existing tests\n\ntests/test_calc.py:" in scene.manager_requests[0].prompts[0]
