"""The live smoke test itself, with the scripted API where the real one would be."""

import shutil
import subprocess

import pytest

from launcher.rehearsal.script import Reply
from tests.batch.scenario import cast, does
from tests.support import PROJECT


@pytest.fixture
def smoke(tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setenv("LAUNCH", shutil.which("launch"))  # bin/launch might install packages
    return lambda: subprocess.run([PROJECT / "bin/smoke"], capture_output=True, text=True)


def test_it_passes_after_a_checked_worker_and_a_coordinator_have_run(api, smoke, home, tmp_path):
    (home / ".gitconfig").unlink()
    api.script = cast(lead=lambda request: "ready", hello=does("echo hello > hello.txt"))
    result = smoke()
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.endswith("smoke: passed\n")
    assert {request.model for request in api.requests} == {"claude-haiku-5-5", "claude-fable-5-2"}
    assert list(tmp_path.glob("tmp/*/plan.toml")) == list(home.rglob("plan.toml")) == []


def test_it_fails_at_the_step_that_the_api_refuses_and_keeps_the_evidence(api, smoke, tmp_path):
    api.script = cast(
        lead=lambda request: Reply("No such model.", status=400), hello=does("echo hello > hello.txt")
    )
    result = smoke()
    assert result.returncode == 1
    [kept] = tmp_path.glob("tmp/*/plan.toml")
    assert "FAILED at: a headless coordinator" in result.stderr
    assert str(kept.parent) in result.stderr
