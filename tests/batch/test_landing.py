"""After a batch has ended: sending back, landing again and cleaning lose nothing."""

import threading

from launcher.rehearsal.script import Reply, bash, call, steps
from tests.batch.scenario import cast, diligent, dispatch, does, unit


def send_back(scene, id):
    request = call("mcp__launch__send_back", unit=id, reason="Say more.")
    scene.api.script = cast(lead=steps(request, "Sent."), a=does("echo more >> a.txt"), b=steps("Done."))
    scene.repo.launch("coordinator", "-p", "Send it back.")


def test_rework_after_landing_shows_as_unlanded_and_lands_on_top(scene):
    scene.run([unit("a")], "--land")

    send_back(scene, "a")

    assert not scene.json("status")["landed"]
    assert "Kept" in scene.repo.launch("clean").stdout
    scene.repo.launch("land")
    assert scene.repo.git("show", "HEAD:a.txt") == "a\nmore"
    assert scene.json("status")["landed"]


def test_a_batch_lands_again_in_a_checkout_that_has_none_of_it(scene):
    scene.run([unit("a")], "--land")
    scene.repo.git("reset", "--hard", "HEAD~")

    assert "1 file changed" in scene.repo.launch("land").stdout

    scene.repo.commit({"a.txt": "mine\n"})
    assert "nothing new" in scene.repo.launch("land").stdout


def hanging(stuck):
    def script(request):
        if not request.step:
            return bash("touch b.txt")
        stuck.set()
        return Reply("Never seen.", delay=30)

    return script


def test_landing_after_a_crash_keeps_what_a_stopped_goal_had_landed(scene, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_MAX_RETRIES", "0")
    manager, stuck = steps(dispatch(unit("a"), unit("b", after=["a"])), "Done."), threading.Event()
    scene.api.script = cast(manager=manager, b=steps(Reply("Over quota.", status=429)))
    scene.goal(code=3)
    scene.repo.launch("land")
    scene.api.script = cast(b=hanging(stuck))
    launcher = scene.start("resume")
    assert stuck.wait(60)
    launcher.kill()
    launcher.communicate()

    assert "nothing new" in scene.repo.launch("land").stdout
    assert (scene.repo.path / "a.txt").exists()


def test_a_send_back_after_a_crash_keeps_what_the_other_workers_had_written(scene):
    stuck = threading.Event()
    scene.api.script = cast(a=lambda request: stuck.wait(60) and diligent(request), b=hanging(stuck))
    launcher = scene.start("manager", "--batch", "--plan", scene.plan([unit("a"), unit("b")]))
    assert "a MERGED\n" in launcher.stderr
    launcher.kill()
    launcher.communicate()

    send_back(scene, "a")

    assert scene.json("status").statuses == {"a": "DONE", "b": "DONE"}


def test_clean_keeps_the_rejected_work_of_a_failed_unit(scene):
    scene.api.script = cast(a=does("touch nearly"), manager=steps("CANNOT: it is unclear."))
    id = scene.run([unit("a")], code=1)["batch"]

    assert id in scene.repo.launch("clean").stdout
    assert "nearly" in scene.repo.git("ls-tree", f"refs/launch/{id}/units/a/1")
