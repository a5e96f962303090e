"""Try in a real sandbox, on this machine, what must work there and what must not."""

import shlex
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from launcher.doctor.findings import Finding, Status
from launcher.repo.commits import commit_tree
from launcher.repo.git import Git, Repo
from launcher.rules import Access
from launcher.sandbox import Sandbox
from launcher.worktrees.pool import Pool

_TRIALS = Path(__file__).with_name("self_test_trials.py")


def self_test() -> Finding:
    with (
        scratch_repo() as repo,
        tempfile.NamedTemporaryFile(prefix=".launch-doctor-", dir=Path.home()) as in_home,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        output = _run_trials(repo, in_home.name, listener.getsockname()[1])
    results = [line.split("\t") for line in output.splitlines() if line.count("\t") == 1]
    failed = [f"{name} ({outcome})" for name, outcome in results if outcome != "ok"]
    if failed or not results:
        return Finding(Status.FAILED, "sandbox", f"these do not hold in it: {'; '.join(failed) or output}")
    return Finding(Status.OK, "sandbox", ", ".join(name for name, _ in results))


def _run_trials(repo: Repo, file_in_home: str, port: int) -> str:
    # The launcher's own Python runs the trials, and may lie anywhere.
    python = Path(sys.executable).resolve()
    sandbox = Sandbox(repo, Access(readable=(str(python.parent.parent),)), enabled=True)
    pool = Pool(repo)
    worktree = pool.lease()
    try:
        worktree.reset(commit_tree(repo, repo.git("write-tree"), None, "Start"))
        with sandbox.shell(worktree.path, {}) as shell:
            command = shell.command(
                shlex.join([str(python), "-IS", "-c", _TRIALS.read_text(), file_in_home, str(port)])
            )
            ran = subprocess.run(
                command.argv, env=command.env, input="", capture_output=True, errors="replace"
            )
        return (ran.stdout + ran.stderr).strip()
    finally:
        worktree.release()
        pool.discard()


@contextmanager
def scratch_repo() -> Iterator[Repo]:
    with tempfile.TemporaryDirectory(prefix="launch-doctor-") as folder:
        Git(Path(folder)).run("init", "--quiet", "repo")
        yield Repo.find(Path(folder, "repo"))
