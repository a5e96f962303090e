"""What stands on a page. Every measure is taken with the page turned so that the text runs to the right."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from launcher.evidence.regions import Box

_LOWEST_TABLE = 22  # points; a shorter upright line is the side of a box around a word
_TALLEST_BOX = 400  # points above or below a text; what is taller frames a page
_LEAST_GRID = 4  # rows; fewer may be a header, a body and a total
INSIDE = 3  # points; this far from a border is clear of it, and of where the next one ends
_BORDER = 4  # points; lines this close together are one border


@dataclass(slots=True, eq=False)
class Word:
    """One word, part of one, or several with plain spaces between them."""

    text: str
    left: float
    right: float
    y: float
    """Of the baseline, from the foot of the page."""
    size: float
    angle: float
    start: int
    end: int
    """Its characters among those of the page, as they are stored. This tells where spaces were typed."""
    raised: bool = False
    struck: bool = False
    recognised: bool = False

    @property
    def box(self) -> Box:
        """On the page as it is."""
        upright = Box(self.left, self.y - self.size * 0.25, self.right, self.y + self.size * 0.9)
        return turned_box(upright, -self.angle) if self.angle else upright


class Rule(NamedTuple):
    """A straight line. It lies `at` one coordinate, and runs from `start` to `end` along the other."""

    at: float
    start: float
    end: float


class Rules:
    """The level and the upright lines of a page: borders of cells, underlines and strokes through text."""

    def __init__(self, lines: Iterable[Box], angle: float) -> None:
        level, upright = [], []
        for line in lines:
            left, bottom, right, top = turned_box(line, angle) if angle else line
            if right - left > top - bottom:
                level.append(Rule(round((bottom + top) / 2, 1), left, right))
            else:
                upright.append(Rule(round((left + right) / 2, 1), bottom, top))
        self._level = _joined(level)
        self._upright = [rule for rule in _joined(upright) if rule.end - rule.start > _LOWEST_TABLE]
        self._passing: dict[float, list[float]] = {}
        self._rows_along: dict[Rule, int] = {}

    def level(self, bottom: float, top: float) -> list[Rule]:
        return _between(self._level, bottom, top)

    def crosses(self, x: float, bottom: float, top: float) -> bool:
        """Whether a level line passes `x` between two heights."""
        return any(rule.start <= x <= rule.end for rule in self.level(bottom, top))

    def uprights(self, y: float) -> list[float]:
        """Where upright lines pass a height, from left to right."""
        if y not in self._passing:
            self._passing[y] = [rule.at for rule in self._upright if rule.start <= y <= rule.end]
        return self._passing[y]

    def parts(self, left: float, right: float, y: float) -> bool:
        """Whether an upright line stands in a gap."""
        borders = self.uprights(y)
        return bisect_left(borders, left) < bisect_right(borders, right)

    def room(self, left: float, right: float, y: float) -> float | None:
        """How far apart the upright lines are that stand on each side of something, if any do."""
        sides = self._sides(left, right, y)
        return sides[1] - sides[0] if sides else None

    def box_around(self, left: float, right: float, y: float) -> Box | None:
        """The nearest four borders that enclose something, if any do."""
        sides = self._sides(left, right, y)
        if not sides:
            return None
        left, right = sides
        near = self.level(y - _TALLEST_BOX, y + _TALLEST_BOX)
        across = [rule.at for rule in near if rule.start <= left + INSIDE and right - INSIDE <= rule.end]
        above = bisect_left(across, y)
        if not 0 < above < len(across):
            return None
        bottom, top = across[above - 1], across[above]
        is_closed = all(self.parts(x - 1, x + 1, at) for x in sides for at in (bottom + INSIDE, top - INSIDE))
        return Box(left, bottom, right, top) if is_closed else None

    def _sides(self, left: float, right: float, y: float) -> tuple[float, float] | None:
        borders = self.uprights(y)
        before, after = bisect_right(borders, left + 1) - 1, bisect_left(borders, right - 1)
        return (borders[before], borders[after]) if before >= 0 and after < len(borders) else None

    def is_in_grid(self, left: float, right: float, y: float) -> bool:
        """Whether something stands in a box of a table that rules its rows, and not only its header."""
        if self.room(left, right, y) is None:
            return False
        sides = (rule for rule in self._upright if rule.start <= y <= rule.end and rule.at <= left + 1)
        side = max(sides)
        if side not in self._rows_along:
            borders = self.level(side.start - 1, side.end + 1)
            heights = {round(rule.at / _BORDER) for rule in borders if rule.start <= side.at + 2 <= rule.end}
            self._rows_along[side] = len(heights) - 1
        return self._rows_along[side] >= _LEAST_GRID


def turned(x: float, y: float, angle: float) -> tuple[float, float]:
    """A point, as seen by someone who turns the page to read text that runs at this angle."""
    if not angle:
        return x, y
    sin, cos = _sin_and_cos(angle)
    return x * cos + y * sin, y * cos - x * sin


def turned_box(box: Box, angle: float) -> Box:
    if not angle:
        return box
    sin, cos = _sin_and_cos(angle)
    x, y = turned((box.left + box.right) / 2, (box.bottom + box.top) / 2, angle)
    width, height = box.right - box.left, box.top - box.bottom
    across, up = (abs(width * cos) + abs(height * sin)) / 2, (abs(width * sin) + abs(height * cos)) / 2
    return Box(x - across, y - up, x + across, y + up)


@lru_cache
def _sin_and_cos(angle: float) -> tuple[float, float]:
    return math.sin(math.radians(angle)), math.cos(math.radians(angle))


def _joined(rules: list[Rule]) -> list[Rule]:
    """A long line is often drawn cell by cell, or dash by dash."""
    joined: list[Rule] = []
    for rule in sorted(rules):
        if joined and joined[-1].at == rule.at and rule.start <= joined[-1].end + 1:
            joined[-1] = Rule(rule.at, joined[-1].start, max(joined[-1].end, rule.end))
        else:
            joined.append(rule)
    return joined


def _between(rules: list[Rule], low: float, high: float) -> list[Rule]:
    return rules[bisect_left(rules, (low,)) : bisect_right(rules, (high, math.inf))]
