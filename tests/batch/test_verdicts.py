"""Roundabout ways to a status that the work has not earned, or to blame that it has not."""

from launcher.rehearsal.script import bash, steps
from tests.batch.scenario import cast, dispatch, does, turns, unit

RESEARCH = unit("look", role="researcher", check=None)


def test_a_culprit_that_repairs_by_undoing_all_its_work_is_not_done(scene):
    scene.repo.commit({"launch.toml": 'check = "test ! -f a.txt"\n'})
    scene.api.script = cast(a=turns(does("touch a.txt"), does("rm a.txt")))

    row = scene.run([unit("a", check=None)], code=4).row("a")

    assert (row["reason"], row["commit"]) == ("it changed nothing", None)


def test_a_redo_that_only_reads_is_not_done(scene):
    scene.api.script = cast(manager=steps(dispatch(RESEARCH), "Done."), look=steps("Seen."))
    table = scene.run([unit("a", check=None, paths=["src"])], code=4)
    assert table.statuses == {"a": "UNVERIFIED", "look": "REPORTED"}
    assert "its worker was rejected: it changed what its `paths` do not name" in str(table.row("a")["notes"])


def test_a_goal_whose_managers_own_check_is_red_is_not_done(scene):
    scene.api.script = cast(manager=steps(dispatch(unit("a"), check="test -f b.txt"), "Done."))
    assert "`test -f b.txt` exited 1" in scene.goal(code=1).row("goal")["reason"]


def test_the_check_of_a_managers_order_runs_again_on_the_merged_tree(scene):
    order = dispatch(unit("a", check=None), check="test -f a.txt -a ! -f b.txt")
    scene.api.script = cast(manager=steps(order, "Done."))
    table = scene.run([unit("part", role="manager", check=None), unit("b", after=["part"])], code=1)
    assert table.statuses == {"part": "DONE", "a": "DONE", "b": "FAILED"}


def test_each_of_two_culprits_answers_only_for_its_own_breakage(scene):
    scene.repo.commit({"launch.toml": 'check = "test ! -f bad-a -a ! -f bad-b"\n'})
    scene.api.script = cast(
        **{id: turns(does(f"touch {id}.txt bad-{id}"), does(f"rm bad-{id}")) for id in "ab"}
    )
    assert scene.files(scene.run([unit("a"), unit("b", after=["a"])])) == {"a.txt", "b.txt"}


def test_work_that_fails_without_a_reverted_unit_is_taken_out_too(scene):
    scene.repo.commit({"launch.toml": 'check = "test ! -f a.txt"\n'})
    table = scene.run([unit("a"), unit("b", check="test -f a.txt -a -f b.txt", after=["a"])], code=1)
    assert (table.statuses, scene.files(table)) == ({"a": "FAILED", "b": "FAILED"}, set())


def test_a_managers_earlier_units_stay_done_when_it_is_sent_to_repair(scene):
    scene.repo.commit({"launch.toml": 'check = "test ! -f bad"\n'})
    first = steps(dispatch(unit("a")), bash("touch bad"), "Done.")
    scene.api.script = cast(manager=turns(first, steps(bash("rm bad"), dispatch(unit("b")), "Done.")))
    assert scene.goal().statuses == {"goal": "DONE", "a": "DONE", "b": "DONE"}
