"""However the launcher ends, nothing is lost and nothing is left running.

LAUNCH_TEST_KILLS sets how many times the seeded test kills it.
"""

import os
import random
import signal
import subprocess
import threading
import time
from uuid import uuid4

import pytest

from launcher.rehearsal.script import Reply, bash, steps
from tests.batch.scenario import cast, diligent, dispatch, does, turns, unit
from tests.support import wait_for

KILLS = int(os.environ.get("LAUNCH_TEST_KILLS", 6))
KILLS_PER_BATCH = 3


def running(marker):
    """The ids of the processes whose command line holds `marker`."""
    listing = subprocess.run(["ps", "-e", "-ww", "-o", "pid=,args="], capture_output=True, text=True).stdout
    return [int(line.split()[0]) for line in listing.splitlines() if str(marker) in line]


def kill_client(request):
    """Kill the client that made the request, and not the wrapper that started it."""
    for pid in running(request.headers["x-claude-code-session-id"]):
        name = subprocess.run(["ps", "-o", "comm=", "-p", str(pid)], capture_output=True, text=True).stdout
        if name.strip().endswith("claude"):
            os.kill(pid, signal.SIGKILL)


def stalls():
    """A worker that writes half of its work and then hangs; resumed, it writes the rest."""
    marker = f"600.{uuid4().int % 10**9}"
    script = turns(does(f"echo half > b.txt; sleep {marker[:5]}''{marker[5:]}"), does("echo rest >> b.txt"))
    return script, marker


@pytest.fixture
def hangups_arrive():
    """A suite run under `nohup` ignores SIGHUP, and the launcher would inherit that."""
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGHUP, inherited)


@pytest.mark.usefixtures("hangups_arrive")
@pytest.mark.parametrize(
    ("signum", "code", "flags"),
    [
        (signal.SIGINT, 130, []),
        (signal.SIGTERM, 143, []),
        (signal.SIGHUP, 129, []),
        (signal.SIGKILL, -9, []),
        (signal.SIGKILL, -9, ["--no-sandbox"]),
    ],
)
def test_a_stopped_batch_leaves_no_process_and_resumes_from_its_saved_work(scene, home, signum, code, flags):
    worker, marker = stalls()
    scene.api.script = cast(b=worker)
    launcher = scene.start(
        "manager", "--batch", "--plan", scene.plan([unit("a"), unit("b", after=["a"])]), *flags
    )
    wait_for(lambda: running(marker))
    assert scene.json("status").statuses == {"a": "MERGED", "b": "RUNNING"}
    assert "is running" in scene.repo.launch("resume", code=2).stderr

    os.killpg(launcher.pid, signum)

    assert launcher.wait() == code
    wait_for(lambda: not running(marker) and not running(home), seconds=10)
    assert scene.json("status")["status"] == "PARTIAL"
    scene.repo.launch("clean")
    table = scene.json("resume", *flags)
    assert scene.repo.git("show", f"{table['ref']}:b.txt") == "half\nrest"
    assert len(scene.requests("a")) == 2
    assert list((home / ".local/state/launch/run").iterdir()) == []


def test_a_client_that_dies_is_never_done(scene, home):
    def dies(request):
        if request.step:
            kill_client(request)
        return diligent(request)

    scene.api.script = cast(a=lambda r: "CANNOT: no." if "died" in r.prompts[-1] else dies(r))
    assert scene.files(scene.run([unit("a")], code=1)) == set()
    assert "the client died" in scene.requests("a")[-1].prompts[-1]


def test_a_manager_that_dies_while_it_waits_keeps_its_edits_and_its_units(scene):
    def kills_the_manager(request):
        if len(request.prompts) == 1:
            kill_client(scene.manager_requests[0])
            return Reply("Too late.", delay=30)
        return diligent(request)

    order = steps(bash("touch spec.txt"), dispatch(unit("a"), unit("b", after=["a"])))
    scene.api.script = cast(
        manager=lambda r: "Done." if "died" in r.prompts[-1] else order(r), b=kills_the_manager
    )

    assert scene.files(scene.goal("--jobs", "1", code=4)) == {"spec.txt", "a.txt", "b.txt"}


def test_a_managers_calls_still_count_after_a_crash(scene):
    scene.limits(manager_calls=3)
    hung = threading.Event()

    def hangs(request):
        hung.set()
        return Reply("Too late.", delay=30)

    first = lambda request: bash("true") if request.step < 2 else hangs(request)  # noqa: E731
    scene.api.script = cast(
        manager=turns(first, steps(bash("echo third"), bash("echo fourth"), "Out of calls."))
    )
    launcher = scene.start("manager", "--batch", "A goal.")
    assert hung.wait(60)
    launcher.kill()
    launcher.wait()

    scene.json("resume", code=3)

    third, fourth = (request.results[0] for request in scene.manager_requests[-2:])
    assert third == "third" and "budget of 3" in fourth


def test_a_lead_that_ends_with_a_batch_open_says_how_to_resume_it(scene, home):
    worker, marker = stalls()
    scene.api.script = cast(lead=steps(dispatch(unit("b")), "Done."), b=worker)
    launcher = scene.start("coordinator", "-p", "Go.")
    wait_for(lambda: running(marker))

    launcher.terminate()

    assert "`launch resume " in launcher.communicate()[1]
    assert launcher.returncode == 143
    assert scene.json("resume")["status"] == "DONE"


def test_two_launchers_share_one_repository(scene):
    first = scene.start("manager", "--batch", "--plan", scene.plan([unit("a"), unit("b")]))
    scene.api.script = cast(manager=steps(dispatch(unit("c"), unit("d")), "Done."))
    assert scene.files(scene.goal()) == {"c.txt", "d.txt"}
    assert first.wait() == 0


@pytest.mark.parametrize("seed", range(KILLS // KILLS_PER_BATCH))
def test_killed_at_any_point_a_batch_resumes_to_the_same_tree(scene, home, seed):
    seeded = random.Random(seed)
    units = [unit("a"), unit("b", after=["a"]), unit("c"), unit("d", after=["b", "c"])]

    def slow_learner(request):
        return diligent(request) if "rejected" in "".join(request.prompts) else "Done."

    scene.api.script = cast(
        manager=steps(dispatch(*units), "Done."), c=slow_learner, b=does("cp a.txt b.txt")
    )
    start = ["manager", "--batch", *(["A goal."] if seed % 2 else ["--plan", scene.plan(units)])]
    paid = {}
    for _ in range(KILLS_PER_BATCH):
        launcher = scene.start(*start)
        assert launcher.stderr.readline().startswith("batch ")
        for _ in range(seeded.randrange(8)):  # each line is a change of state
            launcher.stderr.readline()
        time.sleep(seeded.uniform(0, 0.5) * seeded.choice([0.05, 1]))
        seeded.choice([os.kill, os.killpg])(launcher.pid, signal.SIGKILL)
        launcher.communicate()
        wait_for(lambda: not running(home), seconds=10)
        merged = scene.sql("SELECT id FROM units WHERE commit_id IS NOT NULL AND id != 'goal'")
        paid = {row["id"]: len(scene.requests(row["id"])) for row in merged} | paid
        start = ["resume"]

    table = scene.json("resume", "--land")

    assert set(table.statuses.values()) == {"DONE"}
    assert {path.name: path.read_text() for path in scene.repo.path.glob("*.txt")} == {
        "a.txt": "a\n",
        "b.txt": "a\n",
        "c.txt": "c\n",
        "d.txt": "d\n",
    }
    assert len(scene.repo.git("ls-files").splitlines()) == 5
    assert scene.repo.git("rev-list", "--count", "HEAD") == "5"
    assert paid == {id: len(scene.requests(id)) for id in paid}
