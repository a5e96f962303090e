"""The commands that watch, steer and ship a batch, beside `launch status`."""

import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from benchmarks.history import write_history
from benchmarks.report import Line, Row, compare, seconds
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
# `u1` starts from the base, so the batch has checked it by itself. The last units start from others' work.
# Each round takes another of those, since a check that has passed on a tree is not run again.
_AFTERWARDS = [
    ("status", "DONE"),
    ("land --unit u1 --branch part", "1 commit"),
    ("land --undo", "deleted"),
    ("land --unit u{late} --branch part", "Running 1 check"),
    ("land --undo", "deleted"),
    ("land", "commits"),
    ("land --undo", "removed"),
]
# `launch`, followed by the processor time that it took itself and that its children took.
_COUNTING = """
import atexit, resource, time
children = lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
atexit.register(lambda: print(time.process_time(), children()))
from launcher.cli import main
main()
"""


class Cost(NamedTuple):
    wall: float
    own: float
    children: float


def steering(large: bool) -> Iterator[Line]:
    count, sessions = (200, 100_000) if large else (20, 1000)
    with staged() as stage:
        stage.run(LAUNCH, "status")
        write_history(stage.repo / ".git/launch/ledger.db", sessions)
        times = _during_a_batch(stage, count)
        status, part, _, checked_part, _, whole, undo = _afterwards(stage, count - 2)
    running_status = times.pop("status")
    slowest = max(times, key=times.__getitem__)
    work = f"Worst of {len(times)} commands while it runs: `{slowest.split()[0]}`"
    yield compare(work, times[slowest], running_status, _TIMES_STATUS)
    yield compare("`launch land --undo`", undo.wall, status.wall, _TIMES_STATUS)
    for command, cost in (("land --unit u1 --branch part", part), ("land", whole)):
        yield compare(f"`launch {command}`", cost.wall, status.wall)
        without = f"its processor time, without {seconds(cost.children)} in git"
        yield compare(without, cost.own, status.own, _TIMES_STATUS)
    yield compare("`launch land --unit`, with a check to run in the sandbox", checked_part.wall, status.wall)


def _afterwards(stage: Stage, last_unit: int) -> list[Cost]:
    """The median cost of each command."""
    rounds = [
        [_cost(stage, command.format(late=last_unit - round), says) for command, says in _AFTERWARDS]
        for round in range(_ROUNDS)
    ]
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def _cost(stage: Stage, command: str, says: str) -> Cost:
    run = stage.run(sys.executable, "-c", _COUNTING, *command.split(), says=says)
    own, children = run.stdout.splitlines()[-1].split()
    return Cost(run.seconds, float(own), float(children))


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
    return {command: median(each) for command, each in times.items()}


ROW = Row(
    "Steering a batch of 200 units, with 100,000 sessions in the ledger", steering, "`launch status`", "Time"
)
