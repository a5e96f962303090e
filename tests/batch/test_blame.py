"""Nobody is blamed without evidence, and no accepted work is thrown away."""

import os
import signal
import time

import pytest

from launcher.rehearsal.script import Reply, bash, call, steps
from tests.batch.scenario import cast, diligent, dispatch, does, turns, unit
from tests.batch.test_ladder import after_first, racing
from tests.support import wait_for


@pytest.fixture
def outside(scene, home):
    """A folder outside the repository, which checks can write."""
    (home / "outside").mkdir()
    scene.repo.commit({"launch.toml": f'[sandbox]\nwritable = ["{home}/outside"]\n'})
    scene.repo.launch("trust", stdin="y\n")
    return home / "outside"


def test_a_check_that_fails_once_is_named_as_flaky_and_costs_no_try(scene, outside):
    flaky = f"test -f a.txt && ! mkdir {outside}/once"
    row = scene.run([unit("a", check=flaky)]).row("a")
    assert row["attempts"] == 1 and "is flaky" in row["notes"][0]


def test_a_flake_on_the_base_proves_nothing(scene, outside):
    row = scene.run([unit("a", check=f"! mkdir {outside}/once")], code=4).row("a")
    assert row["doubt"] == "unnoticed"


def test_an_outage_at_the_final_check_reverts_nothing_and_a_resume_ends_the_batch(scene, outside):
    all_merged = "test -f a.txt -a -f b.txt -a -f c.txt"
    service = (
        f"if {all_merged} && mkdir {outside}/once; then touch {outside}/down; fi; test ! -f {outside}/down"
    )

    table = scene.run([unit(id) for id in "abc"], "--check", service, code=3)

    assert "outside the repository has changed" in table["reason"]
    assert scene.files(table) == {"a.txt", "b.txt", "c.txt"}
    (outside / "down").unlink()
    assert [row["attempts"] for row in scene.json("resume")["units"]] == [1, 1, 1]


def test_an_outage_while_a_unit_is_judged_spends_no_try(scene, outside):
    scene.api.script = does(f"touch a.txt {outside}/down")
    scene.run([unit("a", check=f"test ! -f {outside}/down", refactor=True)], code=3)
    (outside / "down").unlink()
    assert scene.json("resume").row("a")["attempts"] == 1
    assert len(scene.api.requests) == 2


def test_a_check_that_was_suspended_runs_again(scene, outside):
    scene.repo.commit(
        {"launch.toml": "check_minutes = 0.05\n" + (scene.repo.path / "launch.toml").read_text()}
    )
    check = f"test -f a.txt && if mkdir {outside}/once; then sleep 2; false; fi"
    launcher = scene.start("manager", "--batch", "--plan", scene.plan([unit("a", check=check)]))
    wait_for((outside / "once").exists)
    os.kill(launcher.pid, signal.SIGSTOP)
    time.sleep(6.5)
    os.kill(launcher.pid, signal.SIGCONT)

    assert launcher.wait() == 0
    assert scene.json("status").row("a")["notes"] == []


@pytest.mark.parametrize("flags", [[], ["--check", "no-such-runner -q"]])
def test_a_check_whose_program_is_missing_is_refused_before_anyone_is_paid(scene, flags):
    table = scene.run([unit("a", check=None if flags else "no-such-runner -q")], *flags, code=3)
    assert "needs `no-such-runner`" in table["reason"]
    assert not scene.api.requests


def test_a_failed_setup_is_no_verdict_and_its_worker_hears_of_it_if_it_lasts(scene):
    scene.repo.commit({"launch.toml": 'setup = "test ! -f bad.lock"\n'})
    scene.repo.launch("trust", stdin="y\n")
    scene.api.script = turns(does("touch a.txt bad.lock"), does("rm bad.lock"))

    assert "the setup command" in scene.run([unit("a")], code=3)["reason"]

    assert scene.files(scene.json("resume")) == {"a.txt"}
    assert scene.sql("SELECT attempts, send_backs FROM units") == [{"attempts": 1, "send_backs": 0}]


@pytest.mark.parametrize(
    ("reason", "cause", "tries"), [("refusal", "the model refused", 1), ("max_tokens", "token limit", 3)]
)
def test_a_refusal_or_a_token_limit_concerns_one_unit(scene, reason, cause, tries):
    stuck = steps(Reply("I", stop_reason=reason))
    scene.api.script = lambda request: (stuck if "Create a.txt" in str(request.body) else diligent)(request)

    table = scene.run([unit("a"), unit("b")], "--jobs", "1", code=1)

    assert table.statuses == {"a": "FAILED", "b": "DONE"}
    assert cause in table.row("a")["reason"] and table.row("a")["attempts"] == tries


def test_files_that_git_refuses_concern_one_unit(scene):
    scene.api.script = cast(a=turns(does("mkdir git~1; touch a.txt git~1/x"), diligent))
    assert scene.run([unit("a"), unit("b")], "--jobs", "1")["status"] == "DONE"


def test_a_client_that_does_not_start_stops_the_batch_and_spends_no_try(scene, home, monkeypatch):
    client = os.environ["LAUNCH_CLAUDE"]
    tells_version = f'[ "$1" = --version ] && exec "{client}" "$1"'
    (home / "client").write_text(f"#!/bin/sh\n{tells_version}\necho Accept the new terms. >&2; exit 1\n")
    (home / "client").chmod(0o755)
    monkeypatch.setenv("LAUNCH_CLAUDE", str(home / "client"))

    assert "Accept the new terms" in scene.run([unit("a"), unit("b")], "--jobs", "1", code=3)["reason"]

    monkeypatch.setenv("LAUNCH_CLAUDE", client)
    assert [row["attempts"] for row in scene.json("resume")["units"]] == [1, 1]
    assert "Create a.txt" in scene.requests("a")[0].prompts[0]


def test_a_short_retry_after_is_waited_out_and_a_long_one_is_named(scene):
    def limited(seconds):
        answers = iter([Reply("Slow down.", status=429, headers={"retry-after": seconds})])
        return lambda request: next(answers, None) or diligent(request)

    scene.api.script = limited("1")
    assert scene.run([unit("a")]).row("a")["attempts"] == 1
    scene.api.script = limited("7200")
    assert "asks for a wait of about" in scene.run([unit("a")], code=3)["reason"]


def test_units_that_all_add_a_line_to_one_file_take_turns_and_all_finish(scene):
    scene.repo.commit({"CHANGES": "Changes\n- old\n"})
    ids = [f"u{number}" for number in range(5)]

    def adds_a_line(request):
        id = request.unit
        add = f"touch {id}.txt; grep -q {id} CHANGES || sed -i '1a - {id}' CHANGES"
        return does(f"{add}; sed -i -E '/^(<<<<<<<|=======|>>>>>>>)/d' CHANGES")(request)

    scene.api.script = racing(**dict.fromkeys(ids, adds_a_line))

    table = scene.run([unit(id) for id in ids])

    assert sorted(scene.repo.git("show", f"{table['ref']}:CHANGES").split()) == sorted(
        ["Changes", "old", *ids, *"-" * 6]
    )
    assert sorted(row["attempts"] for row in table["units"]) == [1, 2, 2, 2, 2]


@pytest.mark.parametrize(
    ("first", "second", "resolution", "unverified"),
    [
        ("echo one > both", "echo two > both", "echo two > both", {"a", "b"}),
        ("echo one > both", "echo two > both", "echo one > both", {"b"}),
        (r"printf 'a\0' > both", r"printf 'b\0' > both", "true", {"b"}),
        ("echo one > both", "rm both", "rm -f both", {"a", "b"}),
    ],
    ids=["the other side", "its own side", "binary", "modify and delete"],
)
def test_a_dropped_side_is_never_done(scene, first, second, resolution, unverified):
    scene.repo.commit({"both": "zero\n"})
    late = after_first(scene, turns(does(f"touch b.txt; {second}"), does(resolution)))
    scene.api.script = racing(a=does(f"touch a.txt; {first}"), b=late)

    table = scene.run([unit("a"), unit("b")], "--land", code=4)

    assert {row["id"] for row in table["units"] if row["doubt"] == "dropped_side"} == unverified
    assert not table["landed"]


def test_a_unit_whose_dependency_is_reverted_is_not_done(scene):
    table = scene.run([unit("a"), unit("b", after=["a"])], "--check", "test ! -f a.txt", code=1)
    assert (table.row("b")["doubt"], scene.files(table)) == ("lost_dependency", {"b.txt"})


def test_pruning_loses_no_conflict_that_waits_for_a_resume(scene, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_MAX_RETRIES", "0")
    late = turns(does("touch b.txt; echo b > both"), steps(Reply("Down.", status=500)))
    scene.api.script = racing(a=does("touch a.txt; echo a > both"), b=after_first(scene, late))
    scene.run([unit("a"), unit("b")], code=3)

    scene.repo.launch("clean")
    scene.repo.git("gc", "--quiet", "--prune=now")

    scene.api.script = does("sed -i -E '/^(<<<<<<<|=======|>>>>>>>)/d' both")
    assert scene.repo.git("show", f"{scene.json('resume')['ref']}:both") == "a\nb"


def test_what_is_not_committed_is_named_to_the_worker_and_in_the_row(scene):
    scene.repo.commit({".gitignore": "lib/\n"})
    careless = does("mkdir -p node_modules/x src/lib; echo 1 | tee node_modules/x/i.js > src/lib/a.py")
    scene.api.script = turns(careless, diligent)

    table = scene.run([unit("a")])

    for told in (scene.requests("a")[-1].prompts[-1], str(table.row("a")["notes"])):
        assert "node_modules" in told and "src/lib/a.py" in told
    assert scene.files(table) == {"a.txt"}


def send_back(**fields):
    return call("mcp__launch__send_back", **fields)


def lead_results(scene):
    return [each.results[0] for each in scene.api.requests if "fable" in each.model and each.results]


def test_accepted_work_stays_when_its_rework_fails(scene):
    lead = steps(dispatch(unit("a")), send_back(unit="a", reason="Say more."), "Done.")
    scene.api.script = cast(lead=lead, a=turns(diligent, does("rm -f a.txt")), manager=steps("CANNOT: no."))

    scene.repo.launch("coordinator", "-p", "Go.")

    table = scene.json("status")
    assert (table.statuses, scene.files(table)) == ({"a": "FAILED"}, {"a.txt"})


def test_a_redo_that_writes_nothing_does_not_replace_accepted_work(scene):
    back = send_back(unit="a", reason="Say more.")
    scene.api.script = cast(
        lead=steps(dispatch(unit("a", check=None)), back, back, "Done."), manager=steps("Fine.")
    )
    scene.repo.launch("coordinator", "-p", "Go.")
    assert scene.files(scene.json("status")) == {"a.txt"}


def test_accepted_work_stays_when_its_rework_is_reverted(scene):
    lead = steps(dispatch(unit("a"), check="test ! -f bad"), send_back(unit="a", reason="More."), "Done.")
    scene.api.script = cast(lead=lead, a=turns(diligent, does("touch bad")))
    scene.repo.launch("coordinator", "-p", "Go.")
    assert scene.files(scene.json("status")) == {"a.txt"}


def test_the_redoing_manager_hears_everything_and_a_further_send_back_is_refused(scene):
    comments = [send_back(unit="a", reason=f"Comment {word}.") for word in ("one", "two", "three")]
    worker = turns(does("echo first > a.txt", "Report one."), does("echo second >> a.txt", "Report two."))
    scene.api.script = cast(
        lead=steps(dispatch(unit("a")), *comments, "Done."), a=worker, manager=does("echo third > a.txt")
    )

    scene.repo.launch("coordinator", "-p", "Go.")

    told = scene.manager_requests[0].prompts[0]
    assert all(
        part in told
        for part in ("Comment one", "Comment two", "Report one", "Report two", "+first", "+second")
    )
    assert "nothing was sent" in lead_results(scene)[-1]
    assert scene.json("status").statuses == {"a": "DONE"}


def test_one_call_sends_back_several_rows_under_a_goal_without_waking_its_manager(scene):
    comments = [{"unit": "goal/a", "reason": "More a."}, {"unit": "b", "reason": "More b."}]
    refused = send_back(units=[*comments, {"unit": "z", "reason": "More."}])
    lead = steps(dispatch(goal="Make files."), refused, send_back(units=comments), "Done.")
    workers = {id: turns(diligent, does(f"echo more >> {id}.txt")) for id in "ab"}
    scene.api.script = cast(lead=lead, manager=steps(dispatch(*map(unit, "abc")), "Done."), **workers)

    scene.repo.launch("coordinator", "-p", "Go.")

    table = scene.json("status")
    assert "no unit `z`" in lead_results(scene)[1]
    assert set(table.statuses.values()) == {"DONE"}
    assert [scene.repo.git("show", f"{table['ref']}:{id}.txt") for id in "abc"] == ["a\nmore", "b\nmore", "c"]
    assert len(scene.manager_requests) == 2


def test_a_session_that_was_cut_short_is_given_its_task_again(scene):
    scene.limits(worker_calls=1)
    scene.api.script = turns(steps(bash("true")), diligent)
    scene.run([unit("a")], code=3)
    scene.json("resume")
    assert "Create a.txt." in scene.requests("a")[-1].prompts[-1]
