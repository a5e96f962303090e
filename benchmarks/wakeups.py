"""How many requests the expensive models make for one batch."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks.report import Line, Row, Target
from benchmarks.shapes import FOREGROUND, HEADLESS, INTERACTIVE, STOCK, WORKFLOW, Shape, record
from benchmarks.stage import staged
from benchmarks.units import make_units

_TARGETS = {INTERACTIVE: (3, 0), HEADLESS: (2, 0)}
# By default the stock client refuses all subagents past 64, and its lead must ask for them again.
_MANY_SUBAGENTS = '{"env": {"CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS": "100"}}'


def measure(large: bool) -> Iterator[Line]:
    yield from _lines(10, 1.5, STOCK)
    if large:
        yield from _lines(100, 0.01, (WORKFLOW, FOREGROUND))


def _lines(size: int, apart: float, peers: tuple[Shape, ...]) -> Iterator[Line]:
    def count(shape: Shape) -> tuple[int, int]:
        with staged() as stage:
            units = make_units(size, apart=apart, failing=shape in _TARGETS)
            recording = record(stage, shape, [units], "--settings", _MANY_SUBAGENTS)
        return len(recording.lead), len(recording.managers)

    shapes = [*_TARGETS, *peers]
    with ThreadPoolExecutor(4) as pool:  # nothing here is timed
        counts = dict(zip(shapes, pool.map(count, shapes), strict=True))
    for peer in peers:
        shape = INTERACTIVE if peer.interactive else HEADLESS
        ours, theirs = counts[shape], counts[peer]
        target = Target(_sum(_TARGETS[shape]), ours == _TARGETS[shape])
        yield Line(f"{size} units; stock: {peer}", _sum(ours), _sum(theirs), sum(ours) / sum(theirs), target)


def _sum(counts: tuple[int, int]) -> str:
    return f"{counts[0]} + {counts[1]}"


ROW = Row("Lead + manager requests for one batch", measure, "Stock client")
