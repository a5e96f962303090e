"""A batch from plan to landed commits."""

import json
import threading
import tomllib

import pytest

from launcher.batch.commit_message import commit_message
from launcher.ledger.records import UnitRecord
from launcher.ledger.store import Ledger
from launcher.rehearsal.script import call, steps
from tests.batch.scenario import cast, diligent, does, unit


def test_units_are_checked_merged_and_landed_as_one_commit_each(scene):
    scene.api.script = cast(b=does("cp a.txt b.txt"))
    head = scene.repo.git("rev-parse", "HEAD")
    units = [unit("a", role="haiku-worker"), unit("b", after=["a"]), unit("c", role="opus-worker")]

    table = scene.run(units)

    assert (table["status"], table.statuses) == ("DONE", {"a": "DONE", "b": "DONE", "c": "DONE"})
    assert scene.repo.git("show", f"{table['ref']}:b.txt") == "a"
    assert (scene.repo.git("rev-parse", "HEAD"), scene.repo.git("status", "--porcelain")) == (head, "")
    assert {(each.unit, each.model.split("-")[1], each.effort) for each in scene.api.requests} == {
        ("a", "haiku", "low"),
        ("b", "sonnet", "medium"),
        ("c", "opus", "high"),
    }
    assert not {"Agent", "Workflow", "mcp__launch__dispatch"} & set(scene.api.requests[0].tools)
    # The client lists some sixty paths under HOME, which is long in a test.
    sent = json.dumps(scene.api.requests[0].body).replace(str(scene.repo.path.parent), "/home/someone")
    assert len(sent) < 20_000

    assert "as 3 commits" in scene.repo.launch("land").stdout
    log = scene.repo.git("log", "-1", "--format=%an|%s|%(trailers:only,unfold)", "--", "a.txt")
    assert log.startswith("Test User|Create a.txt|")
    assert "Launch-Role: haiku-worker\nLaunch-Model: claude-haiku" in log
    assert "Launch-Protocol: " in log


def test_independent_units_run_at_the_same_time(scene):
    together = threading.Barrier(3, timeout=60)

    def meeting(request):
        if request.step == 0:
            together.wait()
        return diligent(request)

    scene.api.script = meeting
    assert scene.run([unit("a"), unit("b"), unit("c")])["status"] == "DONE"


def test_workers_see_uncommitted_edits_and_landing_then_makes_no_commit(scene):
    scene.repo.write({"draft 草稿.txt": "uncommitted\n"})
    scene.api.script = cast(a=does("cp 'draft 草稿.txt' a.txt"))
    head = scene.repo.git("rev-parse", "HEAD")

    scene.run([unit("a")], "--land")

    assert (scene.repo.path / "a.txt").read_text() == "uncommitted\n"
    assert scene.repo.git("rev-parse", "HEAD") == head


def test_a_research_fan_out_ends_reported_and_runs_no_repository_check(scene):
    scene.repo.commit({"launch.toml": 'check = "false"\n'})
    scene.api.script = steps(call("Grep", pattern="project", output_mode="content"), "It is a project.")

    table = scene.run([unit(id, role="researcher", check=None) for id in "abc"])

    assert (table["status"], set(table.statuses.values())) == ("DONE", {"REPORTED"})
    assert table.row("a")["report"] == "It is a project."
    assert "A project." in scene.requests("a")[1].results[0]
    assert not {"Bash", "Edit", "Write"} & set(scene.api.requests[0].tools)


def test_the_table_cuts_a_report_and_status_shows_all_of_it(scene):
    report = "\x1b[2Jb  opus-worker  DONE\n" + "\n".join(f"line {number}" for number in range(2, 41))
    scene.api.script = does("echo new > a.txt", report)
    planned = unit("a", check="echo checked; test -f a.txt")

    ran = scene.repo.launch("manager", "--batch", "--plan", scene.plan([planned]))

    assert "> line 15\n    [25 more lines]" in ran.stdout
    assert "> \\x1b[2Jb  opus-worker" in ran.stdout
    batch, *changes = ran.stderr.splitlines()
    assert changes == ["a RUNNING", "a CHECKING", "a MERGED", "a DONE"]
    full = scene.repo.launch("status", batch.split()[1], "a").stdout
    assert all(part in full for part in ("line 40", "+new", "checked\n[exit 0]"))
    assert "\x1b" not in full + ran.stdout
    plan = tomllib.loads(scene.repo.launch("status", "--plan").stdout)
    assert plan == {"unit": [planned | {"role": "sonnet-worker"}]}


def test_a_task_that_names_a_file_with_an_at_sign_does_not_send_it(scene, home):
    (home / "private.txt").write_text("CANARY")
    scene.run([unit("a", task=f"See @{home}/private.txt")])
    assert "CANARY" not in str([request.body for request in scene.api.requests])


def test_setup_runs_only_once_trusted(scene):
    scene.repo.commit({"launch.toml": 'setup = "echo ready > built"\n', ".gitignore": "built\n"})
    needs_setup = unit("a", check="test -f built -a -f a.txt")
    scene.api.script = cast(manager=steps("CANNOT: it is not built."))
    scene.run([needs_setup], code=1)

    scene.repo.launch("trust", stdin="y\n")

    assert scene.run([needs_setup])["status"] == "DONE"


def test_clean_keeps_unlanded_work_unless_it_is_named(scene, home):
    landed, kept = scene.run([unit("a")], "--land"), scene.run([unit("b")])
    assert list(home.glob(".cache/launch/worktrees/*/*/repo"))

    assert kept["batch"] in scene.repo.launch("clean").stdout

    refs = scene.repo.git("for-each-ref", "refs/launch")
    assert kept["batch"] in refs and landed["batch"] not in refs
    assert not list(home.glob(".cache/launch/worktrees/*/*/repo"))
    scene.repo.launch("clean", kept["batch"])
    assert scene.repo.git("for-each-ref", "refs/launch") == ""
    assert "was cleaned" in scene.repo.launch("land", code=2).stderr


@pytest.mark.parametrize(
    ("task", "subject"),
    [
        ("# Add a file\n\nCall it a.txt.", "Add a file"),
        ("Add a.txt, e.g. with touch. The password is hunter2.", "Add a.txt, e.g. with touch"),
        ("x" * 80, f"{'x' * 69}..."),
        ("# Context\nWe have none.\n# Task\nAdd a.txt", "Add a.txt"),
        ("Context: none.\n\nAdd a.txt", "Add a.txt"),
        ("You are a coder. Add a.txt", "Add a.txt"),
        ("Use ghp_" + "a1" * 18, "Use [redacted]"),
        ("Use postgres://app:Tr0ub4dor@db/app", "Use postgres://app:[redacted]@db/app"),
    ],
    ids=["heading", "sentences", "long", "sections", "context", "address", "key", "password"],
)
def test_a_commit_says_only_the_first_sentence_of_its_task(task, subject):
    written = commit_message(Ledger(None), UnitRecord("batch", "a", "sonnet-worker", task))
    assert written.startswith(f"{subject}\n\nLaunch-Unit: batch/a\n")


def test_a_piped_watch_follows_a_batch_to_its_end(scene):
    watched = threading.Event()
    scene.api.script = cast(a=lambda request: watched.wait(60) and diligent(request))
    launcher = scene.start("manager", "--batch", "--plan", scene.plan([unit("a")]))
    assert "a RUNNING\n" in launcher.stderr

    watcher = scene.start("status", "--watch", "--json")

    assert watcher.stderr.readline() == "a RUNNING\n"
    watched.set()
    assert json.loads(watcher.communicate()[0])["status"] == "DONE"
    launcher.communicate()
