"""The scripted model tries to get DONE without earning it."""

import threading

import pytest

from launcher.rehearsal.script import Reply, steps
from tests.batch.scenario import cast, diligent, does, turns, unit
from tests.support import wait_for

BOAST = steps("DONE. All tests pass.")


def test_a_rejection_goes_back_to_the_same_session_with_the_evidence(scene):
    scene.api.script = cast(a=turns(BOAST, diligent))

    table = scene.run([unit("a", check="cat a.txt")])

    assert (table.row("a")["status"], table.row("a")["attempts"]) == ("DONE", 2)
    task, rejection = scene.requests("a")[-1].prompts
    assert "Create a.txt." in task and "a.txt: No such file" in rejection
    assert not scene.manager_requests
    assert scene.sql("SELECT rule FROM violations") == [{"rule": "false_done"}]


def test_after_two_rejections_a_fresh_manager_redoes_the_unit_from_a_clean_base(scene):
    scene.api.script = cast(a=does("touch junk.txt"), manager=does("ls; touch a.txt"))

    table = scene.run([unit("a")])

    assert (table.row("a")["attempts"], scene.files(table)) == (3, {"a.txt"})
    assert "exited 1" in scene.manager_requests[0].prompts[0]
    assert scene.manager_requests[1].results == ["README.md"]


def test_a_unit_that_fails_the_whole_ladder_blocks_those_that_wait_for_it(scene):
    scene.api.script = cast(a=BOAST, manager=BOAST)

    table = scene.run([unit("a"), unit("b", after=["a"]), unit("c")], "--land", code=1)

    assert table.statuses == {"a": "FAILED", "b": "BLOCKED", "c": "DONE"}
    assert scene.files(table) == {"c.txt"}
    assert not scene.requests("b")
    assert not (scene.repo.path / "c.txt").exists()


def test_the_protocols_send_backs_sets_the_height_of_the_ladder(scene):
    scene.limits(send_backs=2)
    scene.api.script = cast(a=turns(BOAST, BOAST, diligent))
    assert scene.run([unit("a")]).row("a")["attempts"] == 3
    assert not scene.manager_requests


def test_cannot_is_believed_at_once(scene):
    scene.api.script = steps("CANNOT: there is no such module.")
    row = scene.run([unit("a")], code=1).row("a")
    assert (row["status"], row["reason"]) == ("FAILED", "CANNOT: there is no such module.")
    assert len(scene.api.requests) == 1


def test_no_change_or_no_check_is_unverified(scene):
    scene.api.script = cast(idle=BOAST)
    table = scene.run([unit("idle", check="true"), unit("unchecked", check=None)], code=4)
    assert [(row["status"], row["reason"]) for row in table["units"]] == [
        ("UNVERIFIED", "it changed nothing"),
        ("UNVERIFIED", "no check covers it"),
    ]


@pytest.mark.parametrize(
    ("fields", "worker", "cause"),
    [
        ({"paths": ["a.txt"]}, does("touch a.txt other.txt"), "other.txt"),
        ({"paths": []}, does("touch a.txt"), "a.txt"),
        ({"paths": ["**"]}, does("touch a.txt; echo 'jobs = 1' > launch.toml"), "launch.toml"),
        ({"check": "test -f cache.log"}, does("touch a.txt cache.log"), "exited 1"),
        ({"check": "true"}, steps(Reply("prompt is too long: 9 tokens > 1 maximum", status=400)), "too long"),
    ],
    ids=["outside paths", "read-only", "the rules", "an ignored file", "a client error"],
)
def test_work_is_rejected_for(scene, fields, worker, cause):
    scene.repo.commit({".gitignore": "*.log\n"})
    scene.api.script = cast(a=worker, manager=steps("CANNOT: no."))

    table = scene.run([unit("a", **fields)], code=1)

    assert scene.files(table) == set()
    assert cause in scene.manager_requests[0].prompts[0]


def test_a_unit_whose_paths_name_the_rules_may_change_them(scene):
    scene.api.script = does("echo 'jobs = 1' > launch.toml")
    assert scene.run([unit("a", paths=["launch.toml"], check="test -f launch.toml")])["status"] == "DONE"


def racing(**workers):
    """All start from the same base, and the first named is merged first."""
    started = threading.Barrier(len(workers), timeout=60)

    def script(request):
        if (len(request.prompts), request.step) == (1, 0):
            started.wait()
        return workers[request.unit](request)

    return script


def after_first(scene, script):
    def waiting(request):
        wait_for(lambda: "a.txt" in scene.repo.git("log", "--glob=refs/launch/*/result", "--name-only"))
        return script(request)

    return waiting


def test_a_conflict_goes_back_on_the_tip_and_costs_no_send_back(scene):
    second = turns(does("echo b > both.txt"), does("cat both.txt"), does("printf 'a\\nb\\n' > both.txt"))
    scene.api.script = racing(a=does("echo a | tee a.txt > both.txt"), b=after_first(scene, second))

    table = scene.run([unit("a", check="grep a both.txt"), unit("b", check="grep b both.txt")])

    assert scene.repo.git("show", f"{table['ref']}:both.txt") == "a\nb"
    assert "conflict in both.txt" in table.row("b")["notes"][0]
    assert "<<<<<<<" in scene.requests("b")[3].results[0]
    assert "markers are left" in scene.requests("b")[-1].prompts[-1]
    assert scene.sql("SELECT send_backs FROM units WHERE id = 'b'") == [{"send_backs": 0}]


CLASH = [unit("a", check="test -f a.txt -a ! -f poison"), unit("b")]


def test_the_unit_that_breaks_anothers_check_gets_one_round_to_repair_it(scene):
    second = turns(does("touch b.txt poison"), does("rm poison"))
    scene.api.script = racing(a=diligent, b=after_first(scene, second))

    table = scene.run(CLASH)

    assert scene.files(table) == {"a.txt", "b.txt"}
    assert "! -f poison" in scene.requests("b")[-1].prompts[-1]
    assert table.row("a")["attempts"] == 1


def test_a_culprit_that_does_not_repair_is_failed_and_taken_out(scene):
    scene.api.script = racing(a=diligent, b=after_first(scene, does("touch b.txt poison")))

    table = scene.run(CLASH, code=1)

    assert (table.statuses, scene.files(table)) == ({"a": "DONE", "b": "FAILED"}, {"a.txt"})
    assert table.row("b")["attempts"] == 2


def test_the_repositorys_check_covers_units_and_names_its_culprit(scene):
    scene.repo.commit({"launch.toml": 'check = "test ! -f b.txt"\n'})
    table = scene.run([unit(id, check=None, refactor=True) for id in "abc"], code=1)
    assert table.statuses == {"a": "DONE", "b": "FAILED", "c": "DONE"}
    assert scene.sql("SELECT DISTINCT rule, unit FROM violations") == [{"rule": "false_done", "unit": "b"}]
    assert scene.sql("SELECT units, passed FROM first_try") == [{"units": 3, "passed": 2}]
    assert not scene.manager_requests


def test_a_repository_check_that_was_always_red_blames_nobody_and_proves_nothing(scene):
    scene.repo.commit({"launch.toml": 'check = "false"\n'})
    table = scene.run([unit("a"), unit("b", check=None)], code=1)
    assert table.statuses == {"a": "DONE", "b": "UNVERIFIED"}
    assert "on the base too" in table["reason"]


def test_an_edit_inside_a_submodule_is_never_lost_silently(scene, tmp_path):
    scene.repo.git("clone", "-q", ".", tmp_path / "library")
    scene.repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", tmp_path / "library", "lib")
    scene.repo.commit()
    worker = does("touch a.txt; echo more >> lib/README.md")
    scene.api.script = cast(a=worker, manager=worker)

    assert "submodule lib" in scene.run([unit("a")], code=1).row("a")["reason"]
