"""A document's text with some spans left out, searchable by skeleton, with a way back to its offsets."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate

import stringzilla  # type: ignore[import-not-found]

from launcher.evidence.folding import BONE_SIZES, skeleton

Span = tuple[int, int]

# One offset is kept per block rather than per character; the rest is worked out when there is a match.
_BLOCK = 128


class View:
    def __init__(self, source: str, omitted: Iterable[Span] = ()) -> None:
        kept: list[Span] = []
        position = 0
        for start, end in [*sorted(omitted), (len(source), len(source))]:
            if start > position or not kept:
                kept.append((position, start))
            position = max(position, end)
        self.text = "".join(source[start:end] for start, end in kept)
        self._sources = array("q", (start for start, _ in kept))
        self._starts = array("q", accumulate((end - start for start, end in kept), initial=0))

    @property
    def skeleton(self) -> bytes:
        return self._index[0]

    def find(self, bones: bytes) -> Iterator[int]:
        """Every offset in the skeleton where these bytes stand."""
        text, at = self.skeleton, -1
        while (at := stringzilla.find(text, bones, at + 1)) >= 0:  # 5 to 10 times `bytes.find`
            yield at

    def to_source(self, start: int, end: int) -> Span:
        """The span of the source that holds this span of the view."""
        return self._source_of(start), self._source_of(end - 1) + 1

    def from_source(self, offset: int) -> int | None:
        """Where a character of the source is in the view; None if it is left out."""
        piece = bisect_right(self._sources, offset) - 1
        position = self._starts[piece] + offset - self._sources[piece]
        return position if position < self._starts[piece + 1] else None

    def from_skeleton(self, start: int, end: int) -> Span:
        """The span of the view that gave this span of the skeleton."""
        return self._origin_of(start), self._origin_of(end - 1) + 1

    @cached_property
    def _index(self) -> tuple[bytes, "array[int]"]:
        blocks = [skeleton(self.text[at : at + _BLOCK]) for at in range(0, len(self.text), _BLOCK)]
        return b"".join(blocks), array("q", accumulate(map(len, blocks), initial=0))

    def _origin_of(self, bone: int) -> int:
        starts = self._index[1]
        block = bisect_right(starts, bone) - 1
        ends = list(accumulate(map(BONE_SIZES.__getitem__, self.text[block * _BLOCK : (block + 1) * _BLOCK])))
        return block * _BLOCK + bisect_left(ends, bone - starts[block] + 1)

    def _source_of(self, offset: int) -> int:
        piece = bisect_right(self._starts, offset, hi=len(self._sources)) - 1
        return self._sources[piece] + offset - self._starts[piece]
