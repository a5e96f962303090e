"""What Excel's old and new formats share: how a cell is shown, and how a sheet is written."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from launcher.evidence.errors import MAX_CELLS, Unreadable
from launcher.evidence.readers.colours import BLACK, PAPER, Backdrop, Colour
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.look import PLAIN, Look, Run
from launcher.evidence.readers.office.cell_formats import displayed, shows_text

# In a header: where each third of it starts; then its font, size and colour, and what is filled in in print.
_THIRD = re.compile(r"(?<!&)&[LCR]")
_HEADER_CODE = re.compile(r'&(?:(&)|"[^"]*"|\d+|K[\w+-]{6}|[A-Z])')


class Font(NamedTuple):
    look: Look = PLAIN
    ink: Colour | None = BLACK
    """None if it cannot be told. Excel's automatic ink is black on any fill."""


RichText = list[tuple[str, Font | None]]
"""Text in parts. One with no font has that of its cell."""
Value = str | float | bool | RichText


@dataclass(frozen=True)
class CellStyle:
    code: str = "General"
    font: Font = Font()  # noqa: RUF009 (a tuple)
    backdrop: Backdrop = PAPER

    @cached_property
    def look(self) -> Look:
        return self.backdrop.seen(*self.font)


class Cell(NamedTuple):
    column: int
    """Counted from 0."""
    value: Value
    style: CellStyle


class Row(NamedTuple):
    number: int
    cells: list[Cell]
    is_hidden: bool


class SheetWriter:
    def __init__(self, draft: Draft, epoch: datetime) -> None:
        self._draft = draft
        self._epoch = epoch
        self._cells = 0
        self._place = ""

    def open(self, name: str) -> str:
        """Start a sheet, and return its place."""
        self._place = f"sheet {name}"
        self._draft.heading(self._place)
        return self._place

    def skip(self, name: str) -> None:
        self._draft.gaps.append(f"sheet {name}: hidden; unhide it")

    def row(self, row: Row, hidden_columns: set[int]) -> None:
        shown: list[list[Run]] = []
        for cell in row.cells:
            if row.is_hidden or cell.column in hidden_columns:
                self._draft.name_gap(f"{self._place}: hidden rows or columns; unhide them")
                continue
            shown += [[]] * (cell.column - len(shown))
            shown.append(self._runs(cell))
        self._cells += len(shown) + 1
        if self._cells > MAX_CELLS:
            raise Unreadable(f"more than {MAX_CELLS:,} cells; split it")
        self._draft.sheet_row(f"{self._place}, ", row.number, shown)

    def _runs(self, cell: Cell) -> list[Run]:
        value, style = cell.value, cell.style
        if isinstance(value, str | list) and not shows_text(style.code):
            return []
        if isinstance(value, list):
            return [(text, style.backdrop.seen(*font) if font else style.look) for text, font in value]
        text = displayed(value, style.code, self._epoch).strip()
        return [(text, style.look)] if text and not style.look.blank else []


def margin_text(margin: str) -> str:
    """The words of a page's header or footer."""
    thirds = (_HEADER_CODE.sub(r"\1", third).strip() for third in _THIRD.split(margin))
    return "\n\n".join(filter(None, thirds))
