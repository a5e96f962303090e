"""What the wheel ships, and what a command pays to start."""

import os
import subprocess
import sys
import zipfile

import pytest

from tests.support import PROJECT


def test_the_wheel_ships_the_rules_and_works_outside_the_checkout(repo, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist"]
    subprocess.run(build, cwd=PROJECT, check=True, capture_output=True)
    zipfile.ZipFile(next((tmp_path / "dist").glob("*.whl"))).extractall(tmp_path / "site")

    def installed(*args):
        env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, "-m", "launcher", *args]
        return subprocess.run(
            command, cwd=repo.path, env=env, check=True, capture_output=True, text=True
        ).stdout

    assert f"{tmp_path}/site/launcher/data/protocol/dispatch.md" in installed("coordinator", "--dry-run")
    installed("init")
    assert (repo.path / "agents/manager.md").read_text() == (PROJECT / "agents/manager.md").read_text()
    assert (repo.path / ".git/hooks/pre-commit").exists()
    assert "DONE" in installed("demo")


@pytest.mark.parametrize(
    "args", [["coordinator", "--dry-run"], ["status"], ["check", "--staged"], ["--help"]]
)
def test_a_quick_command_imports_nothing_heavy(repo, args):
    command = [sys.executable, "-X", "importtime", "-m", "launcher", *args]
    log = subprocess.run(command, cwd=repo.path, check=True, capture_output=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"git", "pydantic", "rich", "mcp", "anthropic", "asyncio", "distributed"}


def test_a_batch_on_one_machine_imports_nothing_of_a_cluster():
    script = "import sys, launcher.cli.running, launcher.batch.lead; print(*sys.modules)"
    imported = subprocess.run(
        [sys.executable, "-c", script], check=True, capture_output=True, text=True
    ).stdout
    assert "launcher.batch.machines" in imported
    assert not {"launcher.cluster", "dask", "distributed"} & set(imported.split())
