"""The life of a check, and refusing a machine that cannot confine one."""

import fcntl
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from launcher.errors import LaunchError
from launcher.repo.git import Repo
from launcher.rules import Access
from launcher.sandbox import Sandbox, go_cache, unavailable
from tests.sandbox.conftest import write
from tests.support import wait_for

KINDS = pytest.mark.parametrize(
    "kind", [{}, {"hosts": ("127.0.0.2",)}, {"enabled": False}], ids=["plain", "with a proxy", "no sandbox"]
)
# A child that holds a lock for as long as it lives.
LINGER = "exec 8>lock; flock 8; sleep 300 &>/dev/null & touch started; "


def is_free(path):
    with open(path) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


@KINDS
def test_a_check_keeps_its_output_and_exit_code_and_takes_its_children_with_it(site, kind):
    with site.shell(**kind) as shell:
        command = shell.command(LINGER + "pwd; echo problem >&2; exit 7")
        ran = site.spawn(command.argv, command.env)
    cwd = site.leased.seen_at if kind.get("enabled", True) else site.worktree
    assert (ran.returncode, ran.stdout, ran.stderr) == (7, f"{cwd}\n", "problem\n")
    assert wait_for(lambda: is_free(site.worktree / "lock"))


def test_a_check_starts_while_a_forked_child_still_holds_the_files_that_were_written_for_it(site):
    with site.shell() as shell, ExitStack() as held:
        command = shell.command("echo started")
        for file in filter(Path.is_file, shell.scratch.rglob("*")):
            held.enter_context(file.open("ab"))
        assert site.spawn(command.argv, command.env).stdout == "started\n"


@KINDS
@pytest.mark.parametrize("victim", ["check", "launcher"])
def test_killing_a_check_or_its_launcher_ends_all_that_it_started(site, kind, victim):
    launcher = [sys.executable, "-S", "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"]
    with site.shell(**kind) as shell:
        command = shell.command(LINGER + "wait")
        with subprocess.Popen(
            (launcher if victim == "launcher" else []) + command.argv, env=command.env
        ) as top:
            wait_for((site.worktree / "started").exists)
            assert not is_free(site.worktree / "lock")
            top.kill()
        assert wait_for(lambda: is_free(site.worktree / "lock"))


@pytest.fixture
def bare_path(tmp_path, monkeypatch):
    """A PATH with only the programs named."""

    def keep(*names):
        (tmp_path / "bin").mkdir()
        for name in names:
            (tmp_path / "bin" / name).symlink_to(shutil.which(name))
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))

    return keep


def test_a_machine_with_the_sandbox_is_accepted():
    assert unavailable() is None


def test_a_machine_without_it_is_refused_with_the_install_command(site, bare_path):
    bare_path("git", "bash")
    repo = Repo.find(site.checkout.path)
    with pytest.raises(LaunchError, match=r"`sudo apt-get install bubblewrap socat`.*--no-sandbox"):
        Sandbox(repo, Access(local_ports=(5432,)), enabled=True).require()
    Sandbox(repo, Access(), enabled=False).require()
    assert site.run("check", "echo ran", enabled=False) == "ran"


def test_a_bubblewrap_that_is_installed_but_cannot_run_is_refused_with_its_own_words(tmp_path, monkeypatch):
    write(tmp_path / "bin/bwrap", "#!/bin/sh\necho 'uid map: Permission denied' >&2; exit 1").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    assert "uid map: Permission denied" in unavailable()
    assert "user namespaces" in unavailable()


def test_the_go_cache_helper_copies_only_what_is_asked_for(tmp_path):
    users, private = tmp_path / "users", tmp_path / "private"
    go_cache.put(users, "aa01", "bb01", b"needed")
    go_cache.put(users, "aa02", "bb02", b"of another project")
    assert Path(go_cache.get(private, users, "aa01")["DiskPath"]).read_bytes() == b"needed"
    assert go_cache.get(private, users, "aa03") == {"Miss": True}
    assert sorted(path.name for path in private.glob("*/*")) == ["aa01-a", "bb01-d"]
