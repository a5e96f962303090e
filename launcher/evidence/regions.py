"""Where on its page each word of a PDF or a picture stands."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Box(NamedTuple):
    """In points from the foot of a PDF page, or in pixels from the foot of a picture."""

    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def around(cls, points: Iterable[tuple[float, float]]) -> "Box":
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @classmethod
    def enclosing(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, bottoms, rights, tops = zip(*boxes, strict=True)
        return cls(min(lefts), min(bottoms), max(rights), max(tops))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def area(self) -> float:
        return self.width * self.height

    def meets(self, other: "Box") -> bool:
        is_level = self.bottom < other.top and other.bottom < self.top
        return is_level and self.left < other.right and other.left < self.right

    def within(self, other: "Box") -> "Box":
        left, bottom = max(self.left, other.left), max(self.bottom, other.bottom)
        return Box(left, bottom, min(self.right, other.right), min(self.top, other.top))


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
            if box.width > box.height:
                left = box.left + box.width * max(0, start - first) / (last - first)
                right = box.right - box.width * max(0, last - end) / (last - first)
                box = box._replace(left=left, right=right)
            yield self._pages[index], box
