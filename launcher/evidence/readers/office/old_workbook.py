"""Workbooks in the format of Excel 97 to 2003."""

import io
import struct
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import xlrd
from olefile import OleFileIO
from openpyxl.utils.cell import get_column_letter
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from launcher.evidence.errors import ENCRYPTED, Unreadable
from launcher.evidence.readers.colours import BLACK, MOTLEY, PAPER
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.look import Look, is_speck
from launcher.evidence.readers.office.cell_formats import REGIONAL_FORMATS
from launcher.evidence.readers.office.conditions import Area, Change, Rule, with_rules
from launcher.evidence.readers.office.sheets import (
    Cell,
    CellStyle,
    Font,
    RichText,
    Row,
    SheetWriter,
    Value,
    margin_text,
)

_RAISED, _LOWERED = 1, 2  # of a font's `escapement`
_SOLID = 1  # of a fill's patterns
# Kinds of record:
_BEGINNING, _END, _SHEET = 0x809, 0x0A, 0x85
_MARGINS, _OBJECT = (0x14, 0x15), 0x5D
_RULED_AREAS, _RULE = 0x1B0, 0x1B1
# The parts that a rule's format may have, by their flags. All but the first have a fixed size.
_NUMBER_PART, _FONT_PART, _FILL_PART = 1 << 25, 1 << 26, 1 << 29
_PART_SIZES = {_FONT_PART: 118, 1 << 27: 8, 1 << 28: 8, _FILL_PART: 4}
_STRUCK = 0x80
# Kinds of object: rectangle, oval, chart, text box, picture, box to tick, option button, other shape.
_DRAWN = (2, 3, 5, 6, 8, 11, 12, 30)


def read(data: bytes, draft: Draft) -> None:
    book = _open(data)
    writer = SheetWriter(draft, MAC_EPOCH if book.datemode else WINDOWS_EPOCH)
    stream = _stream(data)
    styles = [_style(book, style) for style in book.xf_list]
    starts = [record[:4] for kind, record in _records(stream) if kind == _SHEET and not record[5]]
    for sheet, start in zip(book.sheets(), starts, strict=False):
        if sheet.visibility:
            writer.skip(sheet.name)
            continue
        place = writer.open(sheet.name)
        hidden_rows = {index for index, row in sheet.rowinfo_map.items() if row.hidden}
        hidden_columns = {index for index, column in sheet.colinfo_map.items() if column.hidden}
        rows = [
            Row(index + 1, list(_cells(book, sheet, index, styles)), index in hidden_rows)
            for index in range(sheet.nrows)
        ]
        for shown in with_rules(rows, list(_rules(book, stream, int.from_bytes(start, "little")))):
            writer.row(shown, hidden_columns)
        for (row, column), note in sorted(sheet.cell_note_map.items()):
            draft.heading(f"{place}, comment on cell {get_column_letter(column + 1)}{row + 1}")
            draft.write(note.text)
    draft.gaps += _unread(stream)


def _open(data: bytes) -> Any:
    try:
        return xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable(ENCRYPTED) from error
        raise


def _cells(book: Any, sheet: Any, row: int, styles: list[CellStyle]) -> Iterator[Cell]:
    for column, cell in enumerate(sheet.row(row)):
        if cell.value != "":
            changes = sheet.rich_text_runlist_map.get((row, column))
            content = _rich_text(book, cell.value, changes) if changes else _value(cell)
            yield Cell(column, content, styles[cell.xf_index])


def _style(book: Any, style: Any) -> CellStyle:
    code = REGIONAL_FORMATS.get(style.format_key) or book.format_map[style.format_key].format_str
    fill, backdrop = style.background, PAPER
    if fill.fill_pattern == _SOLID:
        backdrop = PAPER.filled(book.colour_map.get(fill.pattern_colour_index))
    elif fill.fill_pattern:
        backdrop = PAPER.filled(*MOTLEY)
    return CellStyle(code or "General", _font(book, style.font_index), backdrop)


def _value(cell: Any) -> Value:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code[cell.value])
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value


def _rich_text(book: Any, text: str, changes: list[tuple[int, int]]) -> RichText:
    """`changes` says at which offset each font starts."""
    spans = pairwise([*changes, (len(text), 0)])
    parts = [(text[start:end], _font(book, font)) for (start, font), (end, _) in spans]
    return [(text[: changes[0][0]], None), *parts]


def _font(book: Any, index: int) -> Font:
    if index >= len(book.font_list):
        return Font()
    font = book.font_list[index]
    look = Look(
        struck=bool(font.struck_out),
        raised=font.escapement == _RAISED,
        lowered=font.escapement == _LOWERED,
        blank=is_speck(font.height / 20),
    )
    return Font(look, book.colour_map.get(font.colour_index) or BLACK)


def _stream(data: bytes) -> bytes:
    """xlrd passes over some of its records without a word, so they are looked through here."""
    file = OleFileIO(io.BytesIO(data))
    return bytes(file.openstream("Workbook" if file.exists("Workbook") else "Book").read())


def _records(stream: bytes, at: int = 0) -> Iterator[tuple[int, bytes]]:
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        yield kind, stream[at + 4 : at + 4 + size]
        at += 4 + size


def _rules(book: Any, stream: bytes, start: int) -> Iterator[Rule]:
    """The conditional formats of the sheet that starts here. Their conditions are not worked out."""
    areas: list[Area] = []
    depth = 0  # a chart lies within its sheet, with a beginning and an end of its own
    for kind, record in _records(stream, start):
        depth += (kind == _BEGINNING) - (kind == _END)
        if not depth:
            return
        if kind == _RULED_AREAS:
            bounds = struct.iter_unpack("<4H", record[14:])
            areas = [Area(left, top + 1, right, bottom + 1) for top, bottom, left, right in bounds]
        elif kind == _RULE:
            yield Rule(areas, _change(book, record[6:]))


def _change(book: Any, stored: bytes) -> Change:
    flags, more_flags = struct.unpack_from("<IH", stored)
    at, parts = 6, {}
    if flags & _NUMBER_PART:
        at += int.from_bytes(stored[at : at + 2], "little") if more_flags & 1 else 2
    for flag, size in _PART_SIZES.items():
        if flags & flag:
            parts[flag], at = stored[at : at + size], at + size
    struck, ink = None, None
    if font := parts.get(_FONT_PART):
        switches, ink_index, unchanged = struct.unpack_from("<I8xI4xI", font, 68)
        struck = None if unchanged & _STRUCK else bool(switches & _STRUCK)
        ink = book.colour_map.get(ink_index)
    fill = None
    if pattern := parts.get(_FILL_PART):
        fill = book.colour_map.get(int.from_bytes(pattern[2:], "little") >> 7 & 0x7F)
    return Change(struck, ink, (fill,))


def _unread(stream: bytes) -> list[str]:
    found = set()
    for kind, record in _records(stream):
        if kind in _MARGINS and _has_words(record):
            found.add("page headers or footers")
        elif kind == _OBJECT and record[4] in _DRAWN:
            found.add("text boxes, form controls, charts or pictures")
    return [f"{what}, which are not read; save it as XLSX" for what in sorted(found)]


def _has_words(margin: bytes) -> bool:
    text = margin[3:].decode("utf-16" if margin[2:3] == b"\1" else "cp1252", "replace")
    return margin_text(text) not in ("", "Page")
