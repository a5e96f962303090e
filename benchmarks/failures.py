"""`python -m benchmarks.failures`: break each part of a cluster in the middle of a batch. It needs root.

Three machines and the launcher's host lie in network namespaces. Every run must end with the tree of a run
on one machine, leave nothing running, and cost no unit a try.
"""

import json
import random
import re
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import click
import psutil
import tomli_w

from benchmarks.hosts import Cluster, Host, Namespaces, living, wait_for
from benchmarks.stage import LAUNCH, Stage, staged
from launcher.rehearsal.script import Reply, Request, bash, call

_JOBS = 2
_STEPS = 3
_SECONDS_A_STEP = 2.5
_CHILDREN_END_SECONDS = 15
_UNITS = [f"u{number}" for number in range(1, 7)]
_OF_THE_GOAL = ["g1", "g2"]


def _order(id: str) -> dict[str, str]:
    return {"id": id, "task": f"Write {id}.txt.", "check": f"test $(cat {id}.txt | wc -l) = {_STEPS}"}


def _model(request: Request) -> Reply | str:
    """A worker adds a line with each call until its file is whole, so its calls show what was done twice."""
    if "You are a manager" in request.system:
        is_done = request.step or re.search(r"g2 +sonnet-worker +DONE", request.prompts[-1])
        return "Done." if is_done else call("mcp__launch__dispatch", units=list(map(_order, _OF_THE_GOAL)))
    if request.step and request.results[0].strip() == str(_STEPS):
        return "Done."
    file = f"{request.unit}.txt"
    add = f'touch {file}; n=$(wc -l < {file}); [ $n = {_STEPS} ] || echo "step $n" >> {file}; wc -l < {file}'
    return Reply(calls=bash(add).calls, delay=_SECONDS_A_STEP)


@dataclass
class Drill:
    stage: Stage
    cluster: Cluster
    network: Namespaces
    scheduler: subprocess.Popen[bytes]
    launcher: subprocess.Popen[bytes]
    victim: Host

    @property
    def machines(self) -> list[Host]:
        return [host for host in self.cluster.hosts.values() if host is not self.cluster.home]

    def nothing(self) -> str:
        return ""

    def power_off(self) -> str:
        self.victim.power_off()
        return self.victim.name

    def kill_worker(self) -> str:
        """Only the Dask worker dies."""
        return self._kill(self.victim.started[-1], [self.victim])

    def partition(self) -> str:
        children, joined = self.victim.children(), self.victim.said("Joined")
        self.network.cut_off(self.victim.name)
        ended = _until_ended(children)
        wait_for(lambda: self.cluster.home.said(f"{self.victim.name} was lost"))
        self.network.reconnect(self.victim.name)
        wait_for(lambda: self.victim.said("Joined") > joined or self.cluster.home.said("is back"))
        return f"{self.victim.name}, {ended}"

    def blackout(self) -> str:
        """No machine reaches the scheduler for a while. The batch waits, and they come back with old work."""
        children = [child for host in self.machines for child in host.children()]
        self.network.cut_off("home")
        ended = _until_ended(children)
        wait_for(lambda: self.cluster.home.said("was lost") == len(self.machines))
        self.network.reconnect("home")
        return ended

    def kill_launcher(self) -> str:
        ended = self._kill(self.launcher, list(self.cluster.hosts.values()))
        self._resume()
        return ended

    def kill_scheduler(self) -> str:
        joined = [host.said("Joined") for host in self.machines]
        ended = self._kill(self.scheduler, list(self.cluster.hosts.values()))
        assert self.launcher.wait(_CHILDREN_END_SECONDS) == 3, self.cluster.home.log.read_text()
        self.cluster.serve()
        wait_for(lambda: all(host.said("Joined") > n for host, n in zip(self.machines, joined, strict=True)))
        self._resume()
        return ended

    def _kill(self, process: subprocess.Popen[bytes], hosts: Sequence[Host]) -> str:
        children = [child for host in hosts for child in host.children()]
        process.kill()
        return _until_ended(children)

    def _resume(self) -> None:
        command = ("resume", "--json", "--cluster", self.cluster.folder)
        self.launcher = self.cluster.home.start(*command, cwd=self.stage.repo)


_FAILURES: dict[str, Callable[[Drill], str]] = {
    "nothing": Drill.nothing,
    "machine": Drill.power_off,
    "worker": Drill.kill_worker,
    "partition": Drill.partition,
    "blackout": Drill.blackout,
    "launcher": Drill.kill_launcher,
    "scheduler": Drill.kill_scheduler,
}


def _until_ended(children: Sequence[psutil.Process]) -> str:
    assert children, "nothing was running"
    began = time.monotonic()
    wait_for(lambda: not living(children), _CHILDREN_END_SECONDS)
    return f"{len(children)} children ended in {time.monotonic() - began:.1f} s"


def _batch(stage: Stage) -> list[str]:
    goal = {
        "id": "goal",
        "role": "manager",
        "task": "Have them written.",
        "check": "test -f g1.txt -a -f g2.txt",
    }
    plan = stage.write("plan.toml", tomli_w.dumps({"unit": [goal, *map(_order, _UNITS)]}))
    return ["manager", "--batch", "--plan", str(plan), "--json"]


def _tree(stage: Stage, table: Any) -> str:
    return stage.run("git", "rev-parse", f"{table['ref']}^{{tree}}").stdout.strip()


def _local_tree() -> str:
    with staged() as stage:
        stage.api.script = _model
        return _tree(stage, json.loads(stage.run(LAUNCH, *_batch(stage)).stdout))


def _run(failure: str, rng: random.Random, tree: str) -> str:
    with staged() as stage, ExitStack() as stack:
        network = Namespaces(stack)
        cluster = Cluster(stage.folder, stage.env, network, stack)
        cluster.script = _model
        machines = [cluster.add(name) for name in ("alpha", "beta", "gamma")]
        scheduler = cluster.serve()
        cluster.join(machines, _JOBS)
        launcher = cluster.home.start(*_batch(stage), "--cluster", cluster.folder, cwd=stage.repo)
        drill = Drill(stage, cluster, network, scheduler, launcher, rng.choice(machines))

        requests = rng.randint(1, _JOBS * _STEPS)
        wait_for(lambda: len(drill.victim.api.requests) >= requests)
        _require_only_the_scheduler_listens(cluster)
        time.sleep(rng.uniform(0, _SECONDS_A_STEP))
        what_happened = _FAILURES[failure](drill)

        output, _ = drill.launcher.communicate(timeout=180)
        assert drill.launcher.returncode == 0, cluster.home.log.read_text()
        table = json.loads(output)
        assert _tree(stage, table) == tree
        assert all(row["status"] == "DONE" and row["attempts"] == 1 for row in table["units"]), table
        wait_for(lambda: not any(host.children() for host in cluster.hosts.values()), _CHILDREN_END_SECONDS)
        return f"{_require_nothing_paid_twice(stage, cluster)}; {what_happened}".strip("; ")


def _require_only_the_scheduler_listens(cluster: Cluster) -> None:
    for host in cluster.hosts.values():
        rows = subprocess.check_output([*host.prefix, "ss", "--no-header", "-ltun"], text=True).splitlines()
        beyond_loopback = {row.split()[4] for row in rows if not row.split()[4].startswith("127.0.0.1:")}
        assert beyond_loopback == ({cluster.address} if host is cluster.home else set()), rows


def _require_nothing_paid_twice(stage: Stage, cluster: Cluster) -> str:
    """An interrupted unit may repeat the request that was under way, and the one step not yet saved."""
    repeated = 0
    for unit in (*_UNITS, *_OF_THE_GOAL):
        hosts = [host for host, request in cluster.requests() if request.unit == unit]
        moves = sum(before != after for before, after in pairwise(hosts))
        assert moves <= 1 and len(hosts) <= _STEPS + 1 + 2, f"{unit} made requests from {hosts}"
        repeated += len(hosts) - (_STEPS + 1)
    query = "SELECT json_extract(value, '$[0]') AS unit FROM batches, json_each(merges)"
    merged = Counter(
        row["unit"] for row in json.loads(stage.run(LAUNCH, "audit", "--sql", query, "--json").stdout)
    )
    assert all(merged[unit] == 1 for unit in (*_UNITS, *_OF_THE_GOAL)), merged
    return f"{repeated} requests more than unbroken"


@click.command(help=__doc__)
@click.argument("failures", nargs=-1, type=click.Choice(list(_FAILURES)))
@click.option("--seed", default=1, help="It chooses the machine and the moment.")
def main(failures: tuple[str, ...], seed: int) -> None:
    tree = _local_tree()
    click.echo(f"one machine: tree {tree[:10]}")
    for failure in failures or _FAILURES:
        click.echo(f"{failure}: the same tree; {_run(failure, random.Random(f'{seed} {failure}'), tree)}")


if __name__ == "__main__":
    main()
