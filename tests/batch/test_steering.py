"""A running batch can be watched, corrected and partly stopped, from another process or by its lead."""

import json
import threading
import time
from pathlib import Path

from launcher.rehearsal.script import Reply, bash, call, steps
from tests.batch.scenario import cast, diligent, dispatch, does, turns, unit
from tests.batch.test_recovery import running, stalls
from tests.support import Checkout, wait_for


def start(scene, *units):
    return scene.start("manager", "--batch", "--plan", scene.plan(list(units)))


def test_a_running_worker_can_be_seen_stopped_and_taken_up_again(scene):
    worker, marker = stalls()
    release = threading.Event()
    scene.api.script = cast(b=worker, c=lambda request: release.wait(120) and diligent(request))
    launcher = start(scene, unit("b"), unit("c"), unit("d", after=["b"]))
    wait_for(lambda: running(marker))
    follower = scene.start("logs", "latest", "b", "-f")

    assert scene.json("status").row("b")["doing"].startswith("Bash: echo half")
    assert "+half" in scene.repo.launch("diff", "latest", "b").stdout
    scene.repo.launch("stop", "latest", "b")

    assert not running(marker)
    assert "calls: Bash: echo half" in follower.communicate()[0]
    assert scene.json("status").statuses == {"b": "CANCELLED", "c": "RUNNING", "d": "PARTIAL"}
    scene.repo.launch("retry", "latest", "b")
    release.set()
    assert launcher.wait() == 0
    assert scene.repo.git("show", f"{scene.json('status')['ref']}:b.txt") == "half\nrest"
    assert "3 files changed" in scene.repo.launch("diff", "--stat").stdout
    assert "d check: `test -f d.txt` passed" in scene.repo.launch("logs").stdout


def test_a_cancelled_row_leaves_its_goal_partial_until_it_is_retried(scene):
    worker, marker = stalls()
    scene.api.script = cast(
        b=worker, manager=turns(steps(dispatch(unit("a"), unit("b")), "Done."), steps("Done."))
    )
    launcher = scene.start("manager", "--batch", "A goal.")
    wait_for(lambda: running(marker))

    scene.repo.launch("stop", "latest", "goal/b")

    assert launcher.wait() == 3
    assert scene.json("resume", code=3).row("b")["status"] == "CANCELLED"
    assert scene.files(scene.json("retry", "latest", "goal/b")) == {"a.txt", "b.txt"}


def test_a_detached_batch_outlives_its_command_can_be_stopped_and_notifies(scene, home):
    scene.repo.commit({"launch.toml": "notify = 'echo \"$LAUNCH_STATUS $LAUNCH_MESSAGE\" >> ~/told'\n"})
    scene.repo.launch("trust", stdin="y\n")
    worker, marker = stalls()
    scene.api.script = cast(b=worker)

    id = scene.repo.launch("manager", "--batch", "--plan", scene.plan([unit("b")]), "--detach").stdout.strip()

    wait_for(lambda: running(marker))
    assert "is running" in scene.repo.launch("resume", "--detach", code=2).stderr
    scene.repo.launch("stop")
    assert not running(marker) and scene.json("status")["status"] == "PARTIAL"
    wait_for(lambda: (home / "told").exists() and f"PARTIAL Batch {id}" in (home / "told").read_text())
    assert "not running" in scene.repo.launch("stop", code=2).stderr
    assert scene.repo.git("show", f"{scene.json('resume')['ref']}:b.txt") == "half\nrest"


def test_what_is_told_reaches_the_next_request_even_of_a_worker_about_to_end(scene):
    def worker(request):
        number = len(scene.api.requests) - 1
        if number < 2:
            scene.repo.launch("tell", "latest", "a", f"Word {number}.")
        return "Done." if number else bash("touch a.txt")

    scene.api.script = worker

    scene.run([unit("a")])

    assert ["Word 0." in str(each.body) for each in scene.api.requests[:2]] == [False, True]
    assert "Word 1." in str(scene.api.requests[2].body)


def test_a_corrected_check_is_tried_on_the_work_so_far_before_anyone_is_paid(scene):
    scene.api.script = cast(manager=steps("CANNOT: the check is wrong."))
    scene.run([unit("a", check="test -f A.txt"), unit("b", after=["a"])], code=1)
    paid = len(scene.requests("a"))

    table = scene.json("retry", "latest", "a", "--check", "test -f a.txt")

    assert (table.statuses, len(scene.requests("a"))) == ({"a": "DONE", "b": "DONE"}, paid)
    assert "nothing to retry" in scene.repo.launch("retry", "latest", "a", code=2).stderr


def test_a_reverted_unit_is_retried_with_all_of_its_work(scene):
    scene.api.script = turns(does("touch a.txt bad"), does("touch repair"))
    scene.run([unit("a")], "--check", "test ! -f bad", code=1)
    scene.api.script = does("rm bad")
    assert scene.files(scene.json("retry", "latest", "a")) == {"a.txt", "repair"}


def test_a_person_can_finish_a_unit_in_an_ordinary_worktree(scene):
    scene.api.script = does("echo started > draft.txt", "CANNOT: I am stuck.")
    scene.run([unit("a")], code=1)

    opened = Checkout(Path(scene.repo.launch("open", "latest", "a").stdout.strip()))
    opened.git("mv", "draft.txt", "a.txt")
    opened.commit()
    opened.write({"uncommitted.txt": "too\n"})

    assert str(opened.path) in scene.repo.git("worktree", "list")
    opened.launch("retry", "latest", "a")
    opened.launch("land")
    assert scene.repo.git("ls-files", "*.txt").split() == ["a.txt", "uncommitted.txt"]
    assert len(scene.api.requests) == 2


def test_a_usage_limit_is_waited_out_beyond_the_units_own_time(scene):
    def limited(seconds):
        reset = str(int(time.time()) + seconds)
        about = {"status": "rejected", "reset": reset, "representative-claim": "five_hour"}
        headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in about.items()}
        return Reply("Limit reached.", status=429, headers=headers)

    scene.api.script = lambda request: diligent(request) if len(scene.api.requests) > 1 else limited(3)
    ran = scene.repo.launch("manager", "--batch", "--plan", scene.plan([unit("a")]))
    assert "a: the usage limit is reached; waiting until" in ran.stderr

    scene.api.script = lambda request: limited(6 * 3600)
    assert "wait of about 360 minutes" in scene.run([unit("a")], code=3)["reason"]


def test_an_unreachable_api_shows_at_once(scene, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:1")
    launcher = start(scene, unit("a"))
    assert any("the API cannot be reached" in line for line in launcher.stderr)
    launcher.terminate()
    launcher.communicate()


def test_signing_in_is_a_command_to_paste(scene, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    reason = scene.run([unit("a")], code=3)["reason"]
    assert reason.endswith("claude auth login") and "/login" not in reason


def test_a_lead_adds_to_an_ended_batch_retries_and_looks_at_it(scene):
    def tool(name, **arguments):
        return call(f"mcp__launch__{name}", **arguments)

    calls = [dispatch(unit("a", check="false")), dispatch(unit("b"), batch="latest")]
    calls += [tool("retry", unit="a", check="test -f a.txt"), tool("resume"), tool("status", unit="b")]
    scene.api.script = cast(lead=steps(*calls, "Done."), manager=steps("CANNOT: no check passes."))

    scene.repo.launch("coordinator", "-p", "Go.")

    assert "calls: Bash: echo b" in scene.requests(None)[-1].results[0]
    (table,) = json.loads(scene.repo.launch("status", "--list", "--json").stdout)
    assert (table["status"], len(table["units"])) == ("DONE", 2)
