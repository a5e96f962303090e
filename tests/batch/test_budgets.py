"""Calls, money, time and the API all run out, and each leaves a batch that can be resumed."""

import subprocess

import pytest

from launcher.rehearsal.script import Call, Reply, bash, steps
from tests.batch.scenario import cast, diligent, dispatch, does, turns, unit
from tests.support import LAUNCH

COSTLY = {"input_tokens": 500_000}  # one dollar of Sonnet


def reports(count):
    return Reply(calls=(Call("mcp__launch__report", {"unit": "a"}),) * count)


def test_a_managers_121st_call_is_denied_among_parallel_calls_and_finished_units_are_kept(scene):
    manager = turns(
        steps(dispatch(unit("a")), reports(122), "a is finished."), steps(reports(1), "All done.")
    )
    scene.api.script = cast(manager=manager)

    table = scene.goal(code=3)

    results = scene.manager_requests[-1].results
    assert ["Hand in what you have" in result for result in results] == [False] * 119 + [True] * 3
    assert (table.statuses, scene.files(table)) == ({"goal": "PARTIAL", "a": "DONE"}, {"a.txt"})
    assert table.row("goal")["report"] == "a is finished."

    assert scene.json("resume")["status"] == "DONE"
    assert len(scene.requests("a")) == 2
    assert scene.sql("SELECT calls, budgets FROM sessions WHERE role = 'manager'") == [
        {"calls": 124, "budgets": 2}
    ]


@pytest.mark.parametrize("again", [bash("echo x >> a.txt"), Reply(calls=(Call("NoSuchTool", {}),))])
def test_a_worker_that_goes_on_past_its_budget_is_stopped(scene, again):
    scene.limits(worker_calls=2)
    scene.api.script = steps(again)

    table = scene.run([unit("a"), unit("b", after=["a"])], code=3)

    assert len(scene.api.requests) == 4  # two allowed, one denied, one in defiance
    assert table.statuses == {"a": "PARTIAL", "b": "PARTIAL"}
    assert "budget of 2 tool calls" in table["reason"]


def test_max_usd_covers_the_whole_batch_and_a_resume_grants_it_afresh(scene):
    def costly(request):
        return Reply("Done.", usage=COSTLY) if request.step else diligent(request)

    scene.api.script = cast(manager=steps(dispatch(*map(unit, "abc")), "Done."), a=costly, b=costly, c=costly)

    table = scene.goal("--max-usd", "1.5", "--jobs", "1", code=3)

    assert table.statuses == {"goal": "PARTIAL", "a": "DONE", "b": "DONE", "c": "PARTIAL"}
    assert "max_usd" in table["reason"] and 2 < table["cost_usd"] < 2.2
    assert (len(scene.manager_requests), scene.requests("c")) == (1, [])

    assert scene.files(scene.json("resume")) == {"a.txt", "b.txt", "c.txt"}
    assert "goal" not in scene.manager_requests[-1].prompts[-1].split()
    assert "DONE" in scene.manager_requests[-1].prompts[-1]


def test_a_session_in_a_loop_is_stopped_by_max_usd(scene):
    scene.api.script = steps(Reply(calls=bash("true").calls, usage=COSTLY))
    scene.run([unit("a")], "--max-usd", "2.5", code=3)
    assert len(scene.api.requests) == 3


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (Reply("invalid x-api-key", status=401), "401"),
        (Reply("Your credit balance is too low.", status=400), "Credit balance"),
        (Reply("Overloaded", status=500), "500"),
    ],
)
def test_an_outage_starts_no_new_unit_and_spends_no_send_back(scene, monkeypatch, failure, cause):
    monkeypatch.setenv("CLAUDE_CODE_MAX_RETRIES", "10" if failure.status == 401 else "0")
    scene.api.script = steps(failure)

    table = scene.run([unit("a"), unit("b")], "--jobs", "1", code=3)

    assert cause in table["reason"]
    assert len(scene.requests("a")) <= 3 and not scene.requests("b")
    scene.api.script = diligent
    assert [row["attempts"] for row in scene.json("resume")["units"]] == [1, 1]


def test_a_unit_past_its_time_limit_is_partial(scene):
    scene.repo.commit({"launch.toml": "unit_minutes = 0.02\n"})
    scene.api.script = does("sleep 100")
    assert "time limit" in scene.run([unit("a")], code=3)["reason"]


def test_a_check_past_its_time_limit_fails_and_its_output_is_cut(scene):
    scene.repo.commit({"launch.toml": "check_minutes = 0.02\n"})
    scene.api.script = cast(a=turns(diligent, steps("CANNOT: it hangs.")))

    scene.run([unit("a", check="yes")], code=1)

    assert "timed out" in scene.requests("a")[-1].prompts[-1]
    assert scene.sql("SELECT length(output) < 101000 AS cut FROM attempts WHERE number = 1") == [{"cut": 1}]


def test_budgets_hold_for_workers_although_the_user_disabled_hooks(scene, home):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"disableAllHooks": true}')
    scene.limits(worker_calls=1)
    scene.api.script = steps(bash("true"))
    assert "budget" in scene.run([unit("a")], code=3)["reason"]


def test_a_check_that_fails_on_a_full_disk_spends_no_send_back(scene, home):
    (home / ".cache").mkdir()
    small = ("bwrap", "--dev-bind", "/", "/", "--size", "1000000", "--tmpfs", home / ".cache")
    plan = scene.plan([unit("a", check="test -f a.txt && head -c 2000000 /dev/zero > big")])

    ran = subprocess.run(
        [*small, *LAUNCH, "manager", "--batch", "--plan", plan, "--no-sandbox"],
        cwd=scene.repo.path,
        capture_output=True,
        text=True,
    )

    assert (ran.returncode, "The disk is full" in ran.stdout) == (3, True)
    assert scene.sql("SELECT attempts, send_backs FROM units") == [{"attempts": 1, "send_backs": 0}]
    assert scene.json("resume")["status"] == "DONE"
