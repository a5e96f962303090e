"""How long a person waits for a session to start, and for a batch's table."""

import shlex
import subprocess
import time
from collections.abc import Iterator

from benchmarks.peers import installed
from benchmarks.report import Line, Row, compare
from benchmarks.stage import CLIENT, LAUNCH, Stage, medians, staged
from benchmarks.units import make_units, run_batch
from launcher.rehearsal.script import steps


def measure(large: bool) -> Iterator[Line]:
    cao = installed("cli-agent-orchestrator") / "bin/cao"
    for files in (500, 50_000)[: 1 + large]:
        with staged(files) as stage:
            stage.run(LAUNCH, "init")
            run_batch(stage, make_units(10), "--jobs", "1")
            stage.api.script = steps("Hello.")
            spawn, status, peer, ours, stock = medians(
                lambda: _until_spawned(stage),
                lambda: stage.run(LAUNCH, "status", says="u10").seconds,
                lambda: stage.run(cao, "launch", "--help", says="Usage: cao launch").seconds,
                lambda: _until_request(stage, LAUNCH, "coordinator"),
                lambda: _until_request(stage, CLIENT, "--model", "fable"),
                rounds=5,
            )
        size = f"{files:,} files"
        yield compare(f"`launch coordinator` until the client is spawned, {size}; cao", spawn, peer, 1 / 5)
        yield compare(f"`launch status`, {size}; cao", status, peer, 1 / 5)
        yield compare(f"`launch coordinator -p` until the first request, {size}; stock client", ours, stock)


def _until_spawned(stage: Stage) -> float:
    """A wrapper prints a line and becomes the real client."""
    script = f'#!/bin/sh\n[ "$1" = --version ] || echo spawned\nexec {shlex.quote(CLIENT)} "$@"\n'
    wrapper = stage.write("client", script)
    wrapper.chmod(0o755)
    env, start = stage.env | {"LAUNCH_CLAUDE": str(wrapper)}, time.perf_counter()
    command = [LAUNCH, "coordinator", "-p", "Hi."]
    with subprocess.Popen(
        command, cwd=stage.repo, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as launcher:
        assert launcher.stdout and launcher.stdout.readline() == b"spawned\n"
        elapsed = time.perf_counter() - start
        assert b"Hello." in launcher.stdout.read() and launcher.wait() == 0
    return elapsed


def _until_request(stage: Stage, *command: str) -> float:
    stage.api.requests.clear()
    start = time.time()
    stage.run(*command, "-p", "Hi.", says="Hello.")
    return stage.api.requests[0].time - start


ROW = Row("Starting", measure, "Peer")
