"""Where on its page each word of a PDF or a picture stands."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple


class Box(NamedTuple):
    """In points from the foot of a PDF page, or in pixels from the foot of a picture."""

    left: float
    bottom: float
    right: float
    top: float


class Regions:
    """Kept in arrays, since a long PDF has millions of words."""

    def __init__(self) -> None:
        self._starts, self._ends, self._pages = array("q"), array("q"), array("i")
        self._edges = array("f")

    def add(self, start: int, end: int, page: int, box: Box) -> None:
        self._starts.append(start)
        self._ends.append(end)
        self._pages.append(page)
        self._edges.extend(box)

    def within(self, start: int, end: int) -> Iterator[tuple[int, Box]]:
        """The page and box of each word of a span. A word that the span cuts is cut in proportion."""
        for index in range(bisect_right(self._ends, start), bisect_left(self._starts, end)):
            first, last = self._starts[index], self._ends[index]
            box = Box(*self._edges[4 * index : 4 * index + 4])
            width = box.right - box.left
            if width > box.top - box.bottom:
                left = box.left + width * max(0, start - first) / (last - first)
                right = box.right - width * max(0, last - end) / (last - first)
                box = box._replace(left=left, right=right)
            yield self._pages[index], box
