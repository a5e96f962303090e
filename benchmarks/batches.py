"""How long a batch takes, and what its workers send."""

import json
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

from benchmarks.report import Line, Row, Target, compare, kilobytes, megabytes, seconds
from benchmarks.shapes import FOREGROUND, Shape, record, subagents
from benchmarks.stage import LAUNCH, Stage, staged
from benchmarks.units import Unit, assert_merged, batch_command, is_worker, make_units, run_batch
from launcher.places import packaged

ISOLATED = Shape("isolated subagents", subagents(run_in_background=False, isolation="worktree"), False)
_TOOLS = ["Read", "Edit", "Write", "Bash"]


def worktrees(large: bool) -> Iterator[Line]:
    batches = {name: make_units(10, name) for name in ("first", "second")}
    for files in (500, 50_000)[: 1 + large]:
        ours, stock = {}, {}
        # One side at a time, so that neither waits for the disk to take the other's worktrees.
        with staged(files) as stage:
            for name, units in batches.items():
                ours[name] = run_batch(stage, units)
                stage.run(LAUNCH, "land", says="as 10 commits")
        with staged(files) as stage:
            for name, units in batches.items():
                stock[name] = stock_seconds(stage, ISOLATED, units)
                assert len(list(stage.repo.glob(f".claude/worktrees/*/{name}*.txt"))) == len(units)
        for name in batches:
            at_most = {(50_000, "first"): 1, (50_000, "second"): 1 / 3}.get((files, name), 2)
            yield compare(f"{files:,} files, {name} batch", ours[name], stock[name], at_most)


def stagger(large: bool) -> Iterator[Line]:
    units = make_units(10, apart=1.5)
    limit = 1.15 * units[-1].seconds
    with staged() as stage:
        stock = stock_seconds(stage, FOREGROUND, units)
    with staged() as stage:
        ours = run_batch(stage, units)
    yield Line(
        "One batch", seconds(ours), seconds(stock), ours / stock, Target(f"≤ {limit:.4g} s", ours <= limit)
    )


def scale(large: bool) -> Iterator[Line]:
    many = 200 if large else 40
    (time_of_many, memory_of_many), (time_of_20, memory_of_20) = _watched(many), _watched(20)
    yield compare(f"Time per unit, {many} units", time_of_many / many, time_of_20 / 20, 1.2)
    yield compare(f"The launcher's peak memory, {many} units", memory_of_many, memory_of_20, 1.2, megabytes)


def first_request(large: bool) -> Iterator[Line]:
    units = make_units(1)
    role = (packaged() / "agents/sonnet-worker.md").read_text().split("---\n")[-1]
    agent = {"worker": {"description": "A worker.", "prompt": role, "tools": _TOOLS}}
    listed = Shape("a subagent with a tool list", subagents(subagent_type="worker"), False)
    with staged() as stage:
        run_batch(stage, units)
        ours = stage.api.requests[0].size
    limit = 20_000 + len(role.encode())
    target = Target(f"≤ {kilobytes(limit)}", ours <= limit)
    for name, shape in {"its default subagent": FOREGROUND, "the same role and tools": listed}.items():
        with staged() as stage:
            record(stage, shape, [units], "--agents", json.dumps(agent))
            stock = next(request.size for request in stage.api.requests if is_worker(request))
        yield Line(f"`sonnet-worker`; stock: {name}", kilobytes(ours), kilobytes(stock), ours / stock, target)


def stock_seconds(stage: Stage, shape: Shape, units: Sequence[Unit]) -> float:
    elapsed = record(stage, shape, [units]).seconds
    assert elapsed
    return elapsed


def _watched(count: int) -> tuple[float, int]:
    """A batch's seconds, and the most bytes that the launcher's own process held."""
    units, peak = make_units(count), 0
    with staged() as stage, ThreadPoolExecutor() as pool:
        command, start = batch_command(stage, units), time.perf_counter()
        pipe = subprocess.PIPE
        launcher = subprocess.Popen(
            command, cwd=stage.repo, env=stage.env, stdout=pipe, stderr=pipe, text=True
        )
        ended = pool.submit(launcher.communicate)
        while wait([ended], timeout=0.5).not_done:
            resident = subprocess.run(["ps", "-o", "rss=", "-p", str(launcher.pid)], stdout=pipe).stdout
            peak = max(peak, int(resident or 0) * 1024)
        elapsed = time.perf_counter() - start
        table, progress = ended.result()
        assert launcher.returncode == 0, progress
        assert_merged(stage, units, table)
    return elapsed, peak


WORKTREES = Row("10 short units, each in a worktree", worktrees, "Stock client")
STAGGER = Row("10 units that end 1.5 s apart (floor: 15 s)", stagger, "Stock client")
SCALE = Row("A large batch", scale, "20 units", "Large")
FIRST_REQUEST = Row("A worker's first request", first_request, "Stock client")
