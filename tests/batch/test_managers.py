"""A manager is started only for judgement."""

import json

from launcher.batch.final import UNCHECKED_EDITS
from launcher.rehearsal.script import bash, call, steps
from tests.batch.scenario import cast, diligent, dispatch, does, turns, unit


def test_a_goal_goes_through_a_manager_even_with_one_job(scene):
    scene.api.script = cast(
        manager=steps(dispatch(unit("a"), unit("b")), bash("cat a.txt b.txt"), "Both made.")
    )

    table = scene.goal("--jobs", "1", "--land")

    assert [(row["id"], row["parent"], row["status"]) for row in table["units"]] == [
        ("goal", None, "DONE"),
        ("a", "goal", "DONE"),
        ("b", "goal", "DONE"),
    ]
    assert scene.manager_requests[2].results == ["a\nb"]
    assert sorted(scene.repo.git("log", "-2", "--format=%s").splitlines()) == ["Create a.txt", "Create b.txt"]
    assert scene.manager_requests[0].system.count("# Dispatch protocol") == 1
    assert "mcp__launch__land" not in scene.manager_requests[0].tools


def test_workers_build_on_the_managers_edits_which_leave_a_goal_unverified(scene):
    manager = steps(bash("echo spec > spec.txt"), dispatch(unit("a")), "Done.")
    scene.api.script = cast(manager=manager, a=does("cp spec.txt a.txt"))

    table = json.loads(scene.repo.launch("manager", "--batch", "--json", stdin="A goal.\n", code=4).stdout)

    assert scene.repo.git("show", f"{table['ref']}:a.txt") == "spec"
    assert table["units"][0]["notes"] == [UNCHECKED_EDITS]


def test_a_goal_is_judged_by_its_check_and_not_by_its_managers_word(scene):
    scene.api.script = cast(
        manager=turns(steps(dispatch(unit("a")), "Done."), steps(dispatch(unit("b")), "Now."))
    )
    table = scene.goal("--check", "test -f b.txt")
    assert (table.row("goal")["attempts"], scene.files(table)) == (2, {"a.txt", "b.txt"})


def test_under_a_manager_a_failure_returns_to_it_and_no_second_manager_opens(scene):
    manager = steps(dispatch(unit("m", role="manager")), dispatch(goal="More."), dispatch(unit("a")), "Done!")
    scene.api.script = cast(manager=manager, a=steps("Done."))

    table = scene.goal(code=1)

    refused_role, refused_goal, failure = (request.results[0] for request in scene.manager_requests[1:])
    assert "under a manager" in refused_role and "goal" in refused_goal and "FAILED" in failure
    assert (table.row("a")["attempts"], table.row("goal")["status"]) == (2, "FAILED")


def test_an_id_dispatched_again_replaces_its_row_and_an_identical_unit_is_not_paid_twice(scene):
    renamed = unit("b", task="Rename it.", check="test -f c.txt")
    manager = steps(dispatch(unit("a"), unit("b")), dispatch(unit("a"), renamed), "Done.")
    second = does("mv b.txt c.txt")
    scene.api.script = cast(
        manager=manager, b=lambda r: (second if "Rename" in r.prompts[0] else diligent)(r)
    )

    table = scene.goal()

    assert (len(table["units"]), scene.files(table)) == (3, {"a.txt", "c.txt"})
    assert len(scene.requests("a")) == 2


def test_ten_units_with_checks_cost_no_manager_request(scene):
    assert scene.run([unit(f"u{number}") for number in range(10)])["status"] == "DONE"
    assert not scene.manager_requests


def test_one_manager_inspects_the_unchecked_units_of_a_large_order_and_may_send_one_back(scene):
    back = call("mcp__launch__send_back", unit="c", reason="It must say yes.")
    scene.api.script = cast(
        manager=steps(back, "b looks right."), c=turns(diligent, does("echo yes > c.txt"))
    )

    table = scene.run([unit("a"), unit("b", check=None), unit("c", check=None)], "--jobs", "1", code=4)

    brief = scene.manager_requests[0].prompts[0]
    assert "+b" in brief and "+c" in brief and "+a" not in brief.replace("+++", "")
    assert not {"Bash", "Edit", "mcp__launch__dispatch"} & set(scene.manager_requests[0].tools)
    assert (table["note"], scene.repo.git("show", f"{table['ref']}:c.txt")) == ("b looks right.", "yes")


def test_manager_at_sets_how_large_that_order_is(scene):
    scene.limits(manager_at=4)
    scene.run([unit(id, check=None) for id in "abc"], code=4)
    assert not scene.manager_requests


def test_a_cycle_across_two_orders_is_refused_and_not_waited_on_for_ever(scene):
    orders = dispatch(unit("a"), unit("b", after=["a"])), dispatch(unit("a", after=["b"]))
    scene.api.script = cast(manager=steps(*orders, "Done."), a=steps("CANNOT: it needs b."))

    scene.goal(code=1)

    assert "makes a cycle" in scene.manager_requests[-1].results[0]
