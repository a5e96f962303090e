"""What several machines gain and cost. All of them are processes on this computer, and share its cores."""

import shlex
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import quantiles

import psutil
import tomli_w

from benchmarks import stand_in
from benchmarks.hosts import Cluster, on_loopback, wait_for
from benchmarks.report import Line, Row, Target, compare, megabytes, seconds
from benchmarks.stage import Stage, staged
from benchmarks.units import Unit, assert_merged, make_units, run_batch, workers

_CHECK_SECONDS = 1
_WATCHED_SECONDS = 15


def measure(large: bool) -> Iterator[Line]:
    count = 40 if large else 8
    four, one = waiting_batch(4, count), waiting_batch(1, count)
    target = Target("≥3.5× as fast", one / four >= 3.5)
    yield Line(f"{count} units: 4 machines; 1", seconds(four), seconds(one), four / one, target)

    remote, local = unit_seconds(20 if large else 5)
    target = Target("≤ 0.3 s more", remote - local <= 0.3)
    yield Line("A unit: on a cluster; locally", seconds(remote), seconds(local), remote / local, target)

    count = 200 if large else 40
    many, few = at_once(count), at_once(20)
    yield compare(f"{count} at once; 20: launcher's core in use", many.core, few.core, show="{:.0%}".format)
    yield compare("The scheduler's", many.schedulers_core, few.schedulers_core, show="{:.0%}".format)
    yield compare("The launcher's memory", many.memory, few.memory, show=megabytes)
    yield compare("Its CPU for a unit, with git's", many.cpu_a_unit, few.cpu_a_unit)
    yield compare("A tool call's wait for it, 95th percentile", many.wait, few.wait)


def waiting_batch(machines: int, count: int) -> float:
    with staged() as stage, _running(stage, machines, jobs=1, env=_with_stand_in(stage)) as cluster:
        return _timed(stage, cluster, make_units(count), f"sleep {_CHECK_SECONDS}; ")


def unit_seconds(count: int) -> tuple[float, float]:
    """With the real client, one job, and a share of the batch's start."""
    units = make_units(count)
    with staged() as stage, _running(stage, machines=1, jobs=1, env={}) as cluster:
        cluster.script = workers(units)
        remote = _timed(stage, cluster, units)
    with staged() as stage:
        return remote / count, run_batch(stage, units, "--jobs", "1") / count


@dataclass(frozen=True)
class Strain:
    core: float
    """The share of one that the launcher uses while all units are at work."""
    schedulers_core: float
    memory: int
    cpu_a_unit: float
    wait: float


def at_once(count: int) -> Strain:
    units = make_units(count)
    with staged() as stage:
        hold = stage.write("hold", "")
        env = _with_stand_in(stage) | {"STAND_IN_HOLD": str(hold)}
        with _running(stage, machines=4, jobs=count // 4, env=env) as cluster:
            started = cluster.home.start(*_batch(stage, cluster, units), cwd=stage.repo)
            launcher = psutil.Process(started.pid)
            wait_for(lambda: len({unit for _, unit, _ in _calls(hold)}) == count, 300)
            began = time.time()
            scheduler = psutil.Process(cluster.home.started[0].pid)
            scheduler.cpu_percent()
            cores = launcher.cpu_percent(_WATCHED_SECONDS) / 100, scheduler.cpu_percent() / 100
            memory = launcher.memory_info().rss
            calls = [(unit, wait) for when, unit, wait in _calls(hold) if when > began]
            assert len({unit for unit, _ in calls}) == count, "not all were at work"
            hold.unlink()
            assert started.stdout
            table = started.stdout.read()
            cpu = sum(launcher.cpu_times()[:4])  # its own and its children's, before it is reaped
            assert_merged(stage, units, table.decode())
            assert not cluster.home.said("was lost"), cluster.home.log.read_text()
    return Strain(*cores, memory, cpu / count, quantiles([wait for _, wait in calls], n=20)[-1])


def _calls(hold: Path) -> list[tuple[float, str, float]]:
    rows = (line.split() for line in hold.read_text().splitlines())
    return [(float(when), unit, float(wait)) for when, unit, wait in rows]


@contextmanager
def _running(stage: Stage, machines: int, jobs: int, env: dict[str, str]) -> Iterator[Cluster]:
    with on_loopback(stage.folder, stage.env | env) as cluster:
        cluster.serve()
        cluster.join([cluster.add(f"machine{number}") for number in range(machines)], jobs)
        yield cluster


def _with_stand_in(stage: Stage) -> dict[str, str]:
    command = shlex.join([sys.executable, "-IS", stand_in.__file__])
    client = stage.write("bin/stand-in", f'#!/bin/sh\nexec {command} "$@"\n')
    client.chmod(0o755)
    return {"LAUNCH_CLAUDE": str(client)}


def _batch(stage: Stage, cluster: Cluster, units: Sequence[Unit], before_check: str = "") -> list[str | Path]:
    orders = [unit.order | {"check": before_check + unit.order["check"]} for unit in units]
    plan = stage.write("plan.toml", tomli_w.dumps({"unit": orders}))
    return ["manager", "--batch", "--plan", plan, "--json", "--cluster", cluster.folder]


def _timed(stage: Stage, cluster: Cluster, units: Sequence[Unit], before_check: str = "") -> float:
    command, began = _batch(stage, cluster, units, before_check), time.perf_counter()
    done = cluster.home.run(*command, cwd=stage.repo)
    elapsed = time.perf_counter() - began
    assert done.returncode == 0, done.stderr
    assert_merged(stage, units, done.stdout)
    return elapsed


ROW = Row("On a cluster", measure, "Second", "First")
