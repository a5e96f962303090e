"""Excel's conditional formats, which may strike out a cell or give it the colour of its fill.

A plain comparison is worked out. Under any other condition, a cell whose look depends on it is doubtful.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from openpyxl.utils.cell import column_index_from_string

from launcher.evidence.readers.colours import Colour
from launcher.evidence.readers.office.cell_formats import COMPARISONS, shows_text
from launcher.evidence.readers.office.sheets import Cell, CellStyle, Font, Row, Value

THIS_CELL = "@"  # in a condition

_OPERAND = r'@|\$?[A-Z]{1,3}\$?\d+|-?\d+(?:\.\d+)?|"[^"]*"|TRUE|FALSE'
_COMPARISON = re.compile(rf" *({_OPERAND}) *(?:(<=|>=|<>|<|>|=) *({_OPERAND}) *)?")
_REFERENCE = re.compile(r"(\$?)([A-Z]+)(\$?)(\d+)")

_Address = tuple[int, int]  # a column, from 0, and a row, from 1
_Values = dict[_Address, Value]


class Area(NamedTuple):
    """Columns count from 0, and rows from 1. The last of each belongs to it."""

    left: int
    top: int
    right: int
    bottom: int


class Change(NamedTuple):
    """What is None stays as it is."""

    struck: bool | None = None
    ink: Colour | None = None
    fill: tuple[Colour | None, ...] = ()
    code: str | None = None


class Rule(NamedTuple):
    areas: list[Area]
    change: Change
    condition: str = ""
    """A formula, as written for the first cell of the areas. Empty if it is not known."""
    priority: int = 0
    """The lowest wins."""


def with_rules(rows: list[Row], rules: list[Rule]) -> Iterator[Row]:
    styles = {cell.style for row in rows for cell in row.cells} if rules else set()
    if not any(_matters(rule.change, style) for rule in rules for style in styles):
        yield from rows
        return
    values = {(cell.column, row.number): cell.value for row in rows for cell in row.cells}
    rules = sorted(rules, key=lambda rule: rule.priority)[::-1]
    for row in rows:
        level = [
            (rule, area) for rule in rules for area in rule.areas if area.top <= row.number <= area.bottom
        ]
        cells = []
        for cell in row.cells:
            own = [rule for rule, area in level if area.left <= cell.column <= area.right]
            cells.append(_ruled(cell, row.number, own, values))
        yield row._replace(cells=cells)


def _ruled(cell: Cell, row: int, rules: list[Rule], values: _Values) -> Cell:
    undecided = []
    for rule in rules:
        holds = _holds(rule, (cell.column, row), values)
        if holds:
            cell = _changed(cell, rule.change)
        elif holds is None:
            undecided.append(rule.change)
    if any(_matters(change, cell.style) for change in undecided):
        return _changed(cell, Change(), doubtful=True)
    return cell


@lru_cache(maxsize=10_000)
def _matters(change: Change, style: CellStyle) -> bool:
    changed = _changed(Cell(0, "", style), change).style
    return changed.look != style.look or shows_text(changed.code) != shows_text(style.code)


def _changed(cell: Cell, change: Change, doubtful: bool = False) -> Cell:
    def changed(font: Font) -> Font:
        struck = font.look.struck if change.struck is None else change.struck
        ink = None if doubtful else change.ink or font.ink
        return Font(font.look._replace(struck=struck, doubtful=doubtful), ink)

    value, style = cell.value, cell.style
    if isinstance(value, list):
        value = [(text, font and changed(font)) for text, font in value]
    style = CellStyle(change.code or style.code, changed(style.font), style.backdrop.filled(*change.fill))
    return Cell(cell.column, value, style)


def _holds(rule: Rule, at: _Address, values: _Values) -> bool | None:
    comparison = _COMPARISON.fullmatch(rule.condition)
    if not comparison:
        return None
    origin = min(area.left for area in rule.areas), min(area.top for area in rule.areas)
    left, sign, right = comparison.groups()
    one = _operand(left, at, origin, values)
    if not sign:
        return not isinstance(one, str) and bool(one)
    other = _operand(right, at, origin, values)
    return bool(COMPARISONS[sign](_ranked(one, other), _ranked(other, one)))


def _operand(written: str, at: _Address, origin: _Address, values: _Values) -> str | float | None:
    """None for an empty cell."""
    if written.startswith('"'):
        return written[1:-1]
    if written in ("TRUE", "FALSE"):
        return written == "TRUE"
    if reference := _REFERENCE.fullmatch(written):
        column, row = column_index_from_string(reference[2]) - 1, int(reference[4])
        # Without a dollar sign, a reference moves along with the cell.
        across = 0 if reference[1] else at[0] - origin[0]
        down = 0 if reference[3] else at[1] - origin[1]
        at = column + across, row + down
    elif written != THIS_CELL:
        return float(written)
    value = values.get(at)
    return "".join(text for text, _ in value) if isinstance(value, list) else value


def _ranked(value: str | float | None, other: str | float | None) -> tuple[int, str | float]:
    """Excel sorts numbers before text, and text before truth values. An empty cell is 0, "" or FALSE."""
    if value is None:
        value = 0.0 if other is None else type(other)()
    if isinstance(value, str):
        return 1, value.casefold()
    return (2 if isinstance(value, bool) else 0), value
