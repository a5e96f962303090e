"""Every command, in surroundings that are less kind than a developer's terminal."""

import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

from launcher.rehearsal.script import steps
from tests.batch.scenario import Scenario, cast, dispatch, unit
from tests.support import LAUNCH, Checkout


def unread(repo, stream, *args):
    """Run `launch` with one stream a pipe that its reader has closed."""
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: pipe}
        return subprocess.run([*LAUNCH, *args], cwd=repo.path, text=True, **streams)


def test_chinese_paths_and_commands_work_in_an_ascii_locale(repo, api, monkeypatch):
    scene = Scenario(Checkout(repo.path.rename(repo.path.with_name("我的 项目"))), api)
    api.script = cast()
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setenv("PYTHONUTF8", "0")

    scene.run([unit("a", check="test -f a.txt && echo 通过")])
    scene.repo.launch("audit", "--html", "报告.html")

    assert scene.sql("SELECT trim(output, char(10)) AS 输出 FROM attempts") == [{"输出": "通过"}]
    assert "我的 项目" in (scene.repo.path / "报告.html").read_text()


def test_text_that_the_terminal_cannot_show_is_spelt_out(repo, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    assert r"\u4e2d" in repo.launch("audit", "--sql", "SELECT '中' AS word").stdout


@pytest.mark.parametrize("args", [["audit", "--json"], ["roles"], ["check"], ["status"]])
def test_a_closed_pipe_ends_a_command_quietly_and_not_as_failed(repo, args):
    result = unread(repo, "stdout", *args)
    assert (result.returncode, result.stderr) == (141, "")


def test_a_batch_goes_on_when_nobody_reads_its_progress(scene):
    result = unread(scene.repo, "stderr", "manager", "--batch", "--plan", scene.plan([unit("a")]))
    assert result.returncode == 0 and "DONE" in result.stdout


@pytest.mark.parametrize("under_a_lead", [False, True])
def test_an_unexpected_error_gives_one_line_a_log_and_its_own_exit_code(scene, home, under_a_lead):
    scene.repo.launch("status")
    with closing(sqlite3.connect(scene.repo.path / ".git/launch/ledger.db")) as db:
        db.execute("CREATE TRIGGER fault AFTER INSERT ON attempts BEGIN SELECT raise(ABORT, 'planted'); END")
    scene.api.script = cast(lead=steps(dispatch(unit("a")), "Done."))
    start = (
        ["coordinator", "-p", "Go."]
        if under_a_lead
        else ["manager", "--batch", "--plan", scene.plan([unit("a")])]
    )

    stderr = scene.repo.launch(*start, code=70).stderr

    (log,) = home.glob(".local/state/launch/crashes/*")
    assert "planted" in stderr.splitlines()[-1] and str(log) in stderr and "Traceback" not in stderr
    assert "Traceback" in log.read_text()
    assert under_a_lead == any("unexpected error" in str(each.results) for each in scene.api.requests)
    assert scene.json("status")["status"] == "PARTIAL"
