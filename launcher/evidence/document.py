"""A document: its text, the place of every offset, and what a quote may step over."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Literal, NamedTuple

from launcher.evidence.regions import Regions
from launcher.evidence.rows import BAR, RowSpan
from launcher.evidence.views import Span, View

STRIKE = "~~"
_BAR = re.compile(re.escape(BAR))


class Aside(IntEnum):
    """Kinds of text that a quote may keep or leave out. To leave out one is to leave out those above."""

    INTERRUPTION = 1  # page headers and footers, footnotes, the `>` of quoted lines
    MARK = 2  # note marks, automatic numbers, emphasis, link targets
    STRUCK = 3  # struck-out text, with its marks
    CODE_MARK = 4  # backticks
    REPEATED = 5  # a PDF's cell that spans rows, in all of them but the first


class Section(NamedTuple):
    """From `start` on, the place is `label`, followed by the line or cell where the section counts them."""

    start: int
    label: str
    counts: Literal["lines", "cells"] | None = None
    number: int = 1  # of its first line, or of its row


@dataclass(frozen=True, eq=False)
class Document:
    name: str
    text: str = field(default="", repr=False)
    unreadable: str | None = None
    """Why nothing could be read; `text` is then empty."""
    gaps: tuple[str, ...] = ()
    """The parts that could not be read, each with its reason: "page 3: a scan, with no text"."""
    sections: tuple[Section, ...] = field(default=(), repr=False)
    asides: dict[Aside, list[Span]] = field(default_factory=dict, repr=False)
    delimiter: str = field(default="\t", repr=False)
    """What stands between cells in a row that was copied from the file itself."""
    struck: tuple[Span, ...] = field(default=(), repr=False)
    """What is struck out, in order. In the text, `STRIKE` stands on each side of it."""
    typed: tuple[tuple[int, str], ...] = field(default=(), repr=False)
    """What was typed at each offset from which formatting shows capitals."""
    rows: tuple[RowSpan, ...] = field(default=(), repr=False)
    recognised: tuple[Span, ...] = field(default=(), repr=False)
    """What text recognition, ours or a scanner's, made of a picture; in order."""
    regions: Regions = field(default_factory=Regions, repr=False)
    pages: int = 0
    """How many pages can be shown as pictures: those of a PDF or an image file."""

    @property
    def problem(self) -> str | None:
        """Why all or part of the document cannot be read; None if all of it can."""
        return self.unreadable or "; ".join(self.gaps) or None

    @property
    def folded(self) -> str:
        """The text with typography folded, and without spaces, dashes, page furniture or markup."""
        return self.views[-1].skeleton.decode()

    def place(self, offset: int) -> str:
        """Where a person finds `text[offset]`: "page 3", "line 12", "paragraph 7", "Sales, cell B4"."""
        index = bisect_right(self.sections, offset, key=lambda section: section.start) - 1
        if index < 0:
            return "line 1"
        start, label, counts, number = self.sections[index]
        if counts == "lines":
            return label + "line " + str(number + self.text.count("\n", start, offset))
        if counts == "cells":
            return f"{label}cell {_column(max(1, self.text.count(BAR, start, offset)))}{number}"
        return label

    def is_struck(self, start: int, end: int) -> bool:
        """Whether a span lies within struck-out text, so that nothing in it shows as much."""
        index = bisect_right(self.struck, start, key=lambda span: span[0])
        return index > 0 and end <= self.struck[index - 1][1]

    def is_recognised(self, start: int, end: int) -> bool:
        """Whether any of a span comes from text recognition."""
        return _overlaps(self.recognised, start, end)

    def row_at(self, offset: int) -> RowSpan | None:
        index = bisect_right(self.rows, offset, key=lambda row: row.start)
        return self.rows[index - 1] if index and offset < self.rows[index - 1].end else None

    @cached_property
    def views(self) -> tuple[View, ...]:
        """The whole text first, then the text less one more kind of aside each time."""
        return self._views(self.text, [])

    @cached_property
    def as_typed(self) -> tuple[View, ...]:
        """The views again, without the capitals that formatting makes; none if it makes none."""
        pieces: list[str] = []
        end = 0
        for start, text in self.typed:
            pieces += (self.text[end:start], text)
            end = start + len(text)
        return self._views("".join([*pieces, self.text[end:]]), []) if pieces else ()

    @cached_property
    def unbarred(self) -> tuple[View, ...]:
        """The views again, less the bars of inferred rows; none if there are no such rows."""
        rows = [row for row in self.rows if row.inferred]
        bars = [bar.span() for row in rows for bar in _BAR.finditer(self.text, row.start, row.end)]
        return self._views(self.text, bars) if bars else ()

    def _views(self, text: str, omitted: list[Span]) -> tuple[View, ...]:
        views = [View(text, omitted)]
        for kind in sorted(self.asides):
            omitted = omitted + self.asides[kind]
            views.append(View(text, omitted))
        return tuple(views)

    def view_at(self, offset: int) -> tuple[View, int]:
        """The barest view that holds a character, which shows its true neighbours; and its offset there."""
        return next((view, at) for view in self.views[::-1] if (at := view.from_source(offset)) is not None)


def _overlaps(spans: tuple[Span, ...], start: int, end: int) -> bool:
    index = bisect_right(spans, start, key=lambda span: span[1])
    return index < len(spans) and spans[index][0] < end


def _column(number: int) -> str:
    return _column((number - 1) // 26) + chr(ord("A") + (number - 1) % 26) if number else ""
