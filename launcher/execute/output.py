"""Keep the ends of a check's output as it streams, and count the tests that all of it reports."""

from functools import lru_cache

from launcher.execute.counting import Counter
from launcher.execute.summaries import Count, Tally

__all__ = ["KEPT_HEAD_BYTES", "KEPT_TAIL_BYTES", "Count", "Output", "counts_packages", "reports_failures"]

KEPT_HEAD_BYTES = 10_000
KEPT_TAIL_BYTES = 90_000


class Output:
    def __init__(self) -> None:
        self._kept = bytearray()
        self._dropped = 0
        self._counter = Counter()

    def add(self, chunk: bytes) -> None:
        self._counter.add(chunk)
        self._kept += chunk
        excess = max(len(self._kept) - KEPT_HEAD_BYTES - KEPT_TAIL_BYTES, 0)
        del self._kept[KEPT_HEAD_BYTES : KEPT_HEAD_BYTES + excess]
        self._dropped += excess

    def text(self) -> str:
        gap = f"\n[{self._dropped:,} bytes cut]\n".encode() if self._dropped else b""
        return (self._kept[:KEPT_HEAD_BYTES] + gap + self._kept[KEPT_HEAD_BYTES:]).decode(errors="replace")

    def count(self) -> Count | None:
        """The sum of all runners' summaries, also in the part that was cut. None if no known runner spoke."""
        return self._counter.tally().total


def reports_failures(output: str) -> bool:
    """Whether a runner reports failing tests, as opposed to lint, coverage or a missing file."""
    return _tally(output).has_failures


def counts_packages(output: str) -> bool:
    """Whether Go's packages stand in for their tests in the count. It can then be compared, but not shown."""
    return _tally(output).has_packages


@lru_cache(32)  # a proof asks about the same run many times
def _tally(output: str) -> Tally:
    counter = Counter()
    counter.add(output.encode(errors="replace"))
    return counter.tally()
