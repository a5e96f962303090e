"""The commands that watch, steer and ship a batch, beside `launch status`."""

import subprocess
import threading
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from benchmarks.history import write_history
from benchmarks.report import Line, Row, compare
from benchmarks.stage import LAUNCH, Stage, staged
from benchmarks.units import assert_merged, batch_command, make_units
from launcher.rehearsal.script import Reply, Request

_ROUNDS = 5
_TIMES_STATUS = 3

# Each with something that it must print. The unit `held1` is kept waiting for its model.
_WHILE_IT_RUNS = {
    "status": "RUNNING",
    "logs latest u1": "calls: Bash",
    "logs": "u1 calls: Bash",
    "diff latest u1": "+right",
    "diff --stat": "files changed",
    "tell latest held1 Hurry.": "Told",
    "stop latest held1": "Stopped",
    "open latest held1": "opened",
    "retry latest held1": "taken up",
}
_AFTERWARDS = {"land --unit u1 --branch part": "1 commit", "land --undo": "deleted"}


def steering(large: bool) -> Iterator[Line]:
    count, sessions = (200, 100_000) if large else (20, 1000)
    with staged() as stage:
        stage.run(LAUNCH, "status")
        write_history(stage.repo / ".git/launch/ledger.db", sessions)
        times = _during_a_batch(stage, count) | _timed(stage, _AFTERWARDS)
        times["land"] = stage.run(LAUNCH, "land", says="commits").seconds
    status = times.pop("status")
    for command, seconds in times.items():
        at_most = None if command.startswith("land") else _TIMES_STATUS  # landing is git's and a check's work
        yield compare(f"`launch {command}`", seconds, status, at_most)


def _during_a_batch(stage: Stage, count: int) -> dict[str, float]:
    units = [*make_units(count - 2), *make_units(2, "held")]
    command, workers, release = batch_command(stage, units), stage.api.script, threading.Event()

    def script(request: Request) -> Reply | str:
        if (request.unit or "").startswith("held"):
            release.wait()
        return workers(request)

    stage.api.script = script
    with subprocess.Popen(
        command, cwd=stage.repo, env=stage.env, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as launcher:
        assert launcher.stderr
        said: list[str] = []
        while sum(line.endswith(" MERGED\n") for line in said) < count - 2:
            said.append(launcher.stderr.readline())
            assert said[-1], "".join(said)
        try:
            times = _timed(stage, _WHILE_IT_RUNS)
        finally:
            release.set()
        assert_merged(stage, units, launcher.communicate()[0])
    return times


def _timed(stage: Stage, commands: dict[str, str]) -> dict[str, float]:
    times: defaultdict[str, list[float]] = defaultdict(list)
    for _ in range(_ROUNDS):
        for command, says in commands.items():
            times[command].append(stage.run(LAUNCH, *command.split(), says=says).seconds)
    return {command: median(seconds) for command, seconds in times.items()}


ROW = Row(
    "Steering a batch of 200 units, with 100,000 sessions in the ledger", steering, "`launch status`", "Time"
)
