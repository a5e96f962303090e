"""The rows of tables: where each lies in a document's text, and which row heads it."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from launcher.evidence.views import Span

BAR = "|"  # stands around the cells of a table, and never inside one
_FIGURE = re.compile(r"[^\w|]*\d[\W\d]*[万亿元]*")
_YEAR = re.compile(r"(?:19|20)\d\d(?:\D.*)?")


class RowSpan(NamedTuple):
    start: int
    end: int
    header: Span | None
    inferred: bool = False
    """Its cells were told by where the words stand on a page, so a quote need not know of them."""


@dataclass(frozen=True)
class Row:
    cells: tuple[str, ...]
    header: tuple[str, ...]
    """The cells of the row that names the columns; empty if there is none, or this is it."""
    first: int
    last: int
    """The passage runs from `cells[first]` to `cells[last]`."""


class Headers:
    """Tells which row names the columns, as the rows of a document are written one after another."""

    def __init__(self) -> None:
        self._header: Span | None = None
        self._widest = 1
        self._end = -1

    def of(self, start: int, text: str, after_blank: bool) -> Span | None:
        """A header holds no amounts, and is either wider than the titles above it or set apart from them."""
        if start != self._end:
            self._header, self._widest = None, 1
        self._end = start + len(text)
        if not after_blank and text.count(BAR) - 1 <= self._widest:
            return self._header
        filled = [cell for cell in map(str.strip, text.split(BAR)) if cell]
        stands_out = len(filled) > self._widest or (after_blank and len(filled) > 1)
        self._widest = max(self._widest, len(filled))
        if stands_out and not any(map(_is_amount, filled)):
            self._header = (start, self._end)
            return None
        return self._header


def cells_of(row: str) -> tuple[str, ...]:
    return tuple(" ".join(cell.split()) for cell in row.split(BAR)[1:-1])


def is_figure(cell: str) -> bool:
    """Whether a text is a number, an amount or a date in digits."""
    return bool(_FIGURE.fullmatch(cell))


def _is_amount(cell: str) -> bool:
    return is_figure(cell) and not _YEAR.fullmatch(cell)
