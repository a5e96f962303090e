"""Find the lines that interrupt a PDF's running text: headers, footers, line numbers and footnotes.

They stay in the document and can be quoted. Finding them only lets a quote step over them.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from statistics import mode

from launcher.evidence.readers.layout.tables import Line
from launcher.evidence.readers.layout.words import turned_box
from launcher.evidence.regions import Box

NEARBY = 2  # pages on each side in which a header recurs; left and right pages have different ones
_MARGIN = 0.2  # of the page's height
_OUTER_MARGIN = 0.065
_MARGIN_LINES = 5
_LEAST_NUMBERED = 10
_LINE_OF_PROSE = 15  # ems
_PAGE_NUMBER = re.compile(
    r"[-–—\s]*(?:page\s*)?第?\s*(?:\d{1,4}|[ivx]{1,5})\s*[页頁]?(?:[\s,，/]*(?:of|/|共)\s*\d+\s*[页頁]?)?[-–—\s]*",
    re.I,
)
_NOTE_START = re.compile(r"\[?\d{1,3}(?!\d|[.,]\d)|[*†‡①-⑳]")


@dataclass(frozen=True)
class Page:
    number: int
    lines: list[Line]
    box: Box = Box(0, 0, 1, 1)  # noqa: RUF009 (a tuple)
    unread: str | None = None
    """Why all or part of it could not be read."""

    @cached_property
    def angle(self) -> float:
        return mode(line.angle for line in self.lines)

    def inset(self, line: Line) -> float:
        """How far a line is from the head or the foot of the page, as a share of its height."""
        _, bottom, _, top = turned_box(self.box, self.angle)
        return min(top - line.y, line.y - bottom) / (top - bottom or 1)


def interruptions(page: Page, others: Iterable[Page]) -> dict[Line, int]:
    """The lines that interrupt, each with how many of its characters do, its line end included."""
    if not page.lines:
        return {}
    found = _line_numbers([line for line in page.lines if len(line.cells) == 1])
    found |= {line: len(line.text) + 1 for line in _furniture(page, others)}
    rest = [line for line in page.lines if line not in found]
    return found | {line: len(line.text) + 1 for line in _footnotes(rest)}


def _line_numbers(lines: list[Line]) -> dict[Line, int]:
    """The numbers down the margin of a pleading, a bill or a transcript."""
    found: dict[Line, int] = {}
    for line in lines:
        label = str(len(found) + 1)
        if line.text.partition(" ")[0] == label:
            found[line] = len(label) + 1
    return found if len(found) >= max(_LEAST_NUMBERED, len(lines) * 0.4) else {}


def _furniture(page: Page, others: Iterable[Page]) -> Iterator[Line]:
    nearby = [
        (other.number - page.number, other)
        for other in others
        if 0 < abs(other.number - page.number) <= NEARBY
    ]

    def recurs(line: Line) -> bool:
        return any(_repeats(line, twin, step) for step, other in nearby for twin in other.lines)

    def is_furniture(line: Line) -> bool:
        return page.inset(line) < _MARGIN and (recurs(line) or _is_page_number(line, upright))

    upright = sorted((line for line in page.lines if line.angle == page.angle), key=lambda line: line.y)
    yield from (line for line in page.lines if line.angle != page.angle and recurs(line))
    yield from (line for line in _beside_the_text(upright) if recurs(line))
    for inwards in (upright, upright[::-1]):
        yield from takewhile(is_furniture, inwards[:_MARGIN_LINES])
        yield from _running_head(inwards, page)


def _beside_the_text(lines: list[Line]) -> list[Line]:
    """Lines in the margin to the left or right."""
    prose = [line for line in lines if line.right - line.left > line.size * _LINE_OF_PROSE]
    if len(prose) < len(lines) / 2:
        return []
    left, right = min(line.left for line in prose), max(line.right for line in prose)
    return [line for line in lines if line.right < left or line.left > right]


def _repeats(line: Line, twin: Line, step: int) -> bool:
    """The same words at the same height, where any number that differs is counting the pages."""
    if abs(line.y - twin.y) > 2:
        return False
    ours, theirs = (re.split(r"(\d{1,12})", "".join(each.text.split())) for each in (line, twin))
    numbers = zip(ours[1::2], theirs[1::2], strict=False)
    if ours[::2] == theirs[::2] and all(int(other) - int(one) in (0, step) for one, other in numbers):
        return True
    # The page number moves from one end to the other.
    words = [re.sub(r"^\d+ | \d+$", "", each.text) for each in (line, twin)]
    counted = zip(*(re.findall(r"^\d+(?= )|(?<= )\d+$", each.text) for each in (line, twin)), strict=False)
    return words[0] == words[1] and any(int(other) - int(one) == step for one, other in counted)


def _is_page_number(line: Line, upright: list[Line]) -> bool:
    """Alone in its place: a figure at the foot of a column of figures has a neighbour."""
    crowded = any(0.5 < abs(other.y - line.y) < line.size * 1.6 for other in upright)
    return bool(_PAGE_NUMBER.fullmatch(line.text)) and not (crowded and line.text.isdecimal())


def _running_head(inwards: list[Line], page: Page) -> list[Line]:
    """One line in the very margin, set well apart, as a chapter's name is. It need not recur."""
    if len(inwards) < 3:
        return []
    line, neighbour = inwards[:2]
    return [line] if page.inset(line) < _OUTER_MARGIN and abs(line.y - neighbour.y) > line.size * 2.2 else []


def _footnotes(lines: list[Line]) -> Iterator[Line]:
    """Small print at the foot of a column, in the size of a line that starts with a note's mark."""
    for size in sorted({round(line.size, 1) for line in lines if _NOTE_START.match(line.text)}):
        larger = [line for line in lines if line.size > size * 1.06]
        low = [
            line
            for line in lines
            if abs(line.size - size) < 0.3 and (column := _in_column(line, larger)) and min(column) > line.y
        ]
        # A note's mark is raised, or else it opens small print that the text above outnumbers.
        if any(line.segments[0].words[0].raised for line in low) or (
            0 < len(low) < len(larger) and _NOTE_START.match(low[0].text)
        ):
            yield from low


def _in_column(line: Line, others: list[Line]) -> list[float]:
    """The heights of the other lines that stand above or below this one."""
    return [other.y for other in others if other.left < line.right and line.left < other.right]
