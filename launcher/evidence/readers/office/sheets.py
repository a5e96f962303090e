"""What Excel's old and new formats share: how a cell is shown, and how a sheet is written."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from launcher.evidence.errors import MAX_CELLS, Unreadable
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.look import PLAIN, Look, Run
from launcher.evidence.readers.office.cell_formats import displayed, shows_text

# In a header: where each third of it starts; then its font, size and colour, and what is filled in in print.
_THIRD = re.compile(r"(?<!&)&[LCR]")
_HEADER_CODE = re.compile(r'&(?:(&)|"[^"]*"|\d+|K[\w+-]{6}|[A-Z])')

Value = str | float | bool | list[Run]
"""A list is text whose parts have looks of their own."""


class CellStyle(NamedTuple):
    code: str = "General"
    look: Look = PLAIN


class Cell(NamedTuple):
    column: int
    """Counted from 0."""
    value: Value
    style: CellStyle


class SheetWriter:
    def __init__(self, draft: Draft, epoch: datetime) -> None:
        self._draft = draft
        self._epoch = epoch
        self._cells = 0
        self._place = ""
        self._hides_something = False

    def open(self, name: str) -> str:
        """Start a sheet, and return its place."""
        self._place, self._hides_something = f"sheet {name}", False
        self._draft.heading(self._place)
        return self._place

    def skip(self, name: str) -> None:
        self._draft.gaps.append(f"sheet {name}: hidden; unhide it")

    def row(self, number: int, cells: Iterable[Cell], is_hidden: bool, hidden_columns: set[int]) -> None:
        shown: list[list[Run]] = []
        for cell in cells:
            if is_hidden or cell.column in hidden_columns:
                self._name_hidden_cells()
                continue
            shown += [[]] * (cell.column - len(shown))
            shown.append(self._runs(cell))
        self._cells += len(shown) + 1
        if self._cells > MAX_CELLS:
            raise Unreadable(f"more than {MAX_CELLS:,} cells; split it")
        self._draft.sheet_row(f"{self._place}, ", number, shown)

    def _runs(self, cell: Cell) -> list[Run]:
        value, (code, look) = cell.value, cell.style
        if isinstance(value, str | list) and not shows_text(code):
            return []
        if isinstance(value, list):
            return value
        text = displayed(value, code, self._epoch).strip()
        return [(text, look)] if text and not look.hidden else []

    def _name_hidden_cells(self) -> None:
        if not self._hides_something:
            self._draft.gaps.append(f"{self._place}: hidden rows or columns; unhide them")
        self._hides_something = True


def margin_text(margin: str) -> str:
    """The words of a page's header or footer."""
    thirds = (_HEADER_CODE.sub(r"\1", third).strip() for third in _THIRD.split(margin))
    return "\n\n".join(filter(None, thirds))
