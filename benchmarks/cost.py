"""What the lead's and managers' requests cost over three long batches: recorded, then computed."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks.prompt_cache import BYTES_PER_TOKEN, PromptCache
from benchmarks.report import Line, Row, compare, dollars
from benchmarks.shapes import HEADLESS, INTERACTIVE, STOCK, Recording, Shape, has_reports, record
from benchmarks.stage import staged
from benchmarks.units import make_units

_LEAD_TOKENS = 100_000
_STOCK_PROMPT_TOKENS = 15_000
_BATCH_MINUTES = 20
_BATCHES = [make_units(10, name, apart=1) for name in "abc"]

Schedule = Callable[[int], float]
"""The minute of its batch at which the nth of ten units ends."""

# Wake-ups less than five minutes apart keep the stock client's cache warm, so the spacing decides.
_SCHEDULES: dict[str, Schedule] = {
    "Units end 2 minutes apart": lambda n: 2 * n,
    "Units end in minutes 11 to 20": lambda n: 10 + n,
}


def measure(large: bool) -> Iterator[Line]:
    shapes = [INTERACTIVE, HEADLESS, *STOCK]
    with ThreadPoolExecutor(4) as pool:  # nothing here is timed
        tuned = {shape: pool.submit(_record, shape, long_cache=True) for shape in STOCK[-2:]}
        recordings = dict(zip(shapes, pool.map(_record, shapes), strict=True))
    for name, schedule in _SCHEDULES.items():
        costs = {shape: _cost(recording, schedule) for shape, recording in recordings.items()}
        for ours in (INTERACTIVE, HEADLESS):
            peers = [shape for shape in STOCK if shape.interactive == ours.interactive]
            cheapest = min(peers, key=costs.__getitem__)
            yield compare(f"{name}; stock: {cheapest}", costs[ours], costs[cheapest], 0.5, dollars)
    for peer, recording in tuned.items():  # these sleep through a batch, whatever its schedule
        work = f"Either; stock: {peer}, with the 1-hour cache turned on"
        yield compare(work, costs[_ours(peer)], _cost(recording.result(), schedule), show=dollars)


def _ours(peer: Shape) -> Shape:
    return INTERACTIVE if peer.interactive else HEADLESS


def _record(shape: Shape, long_cache: bool = False) -> Recording:
    with staged() as stage:
        padding = "x" * (_LEAD_TOKENS - _STOCK_PROMPT_TOKENS) * BYTES_PER_TOKEN
        args = ["--append-system-prompt-file", str(stage.write("context.txt", padding))]
        args += ["--settings", '{"env": {"CLAUDE_CODE_PROMPT_CACHE_TTL": "1h"}}'] * long_cache
        return record(stage, shape, _BATCHES, *args)


def _cost(recording: Recording, schedule: Schedule) -> float:
    """A request is made at the minute when the latest unit that it has heard of ends."""
    ends = {
        unit: index * _BATCH_MINUTES + schedule(n)
        for index, batch in enumerate(_BATCHES)
        for n, unit in enumerate(batch, 1)
    }
    cache, minute, total = PromptCache(), 0.0, 0.0
    for request in sorted(recording.lead + recording.managers, key=lambda request: request.time):
        minute = max([minute, *(end for unit, end in ends.items() if has_reports(request, [unit]))])
        usd = cache.bill(request, minute).cost_usd
        assert usd, f"{request.model} has no price"
        total += usd
    assert minute == len(_BATCHES) * _BATCH_MINUTES
    return total


ROW = Row("Their cost, for a 100k-token lead over three 20-minute batches", measure, "Stock client")
