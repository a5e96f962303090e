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
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.look import Look, Run
from launcher.evidence.readers.office.cell_formats import REGIONAL_FORMATS
from launcher.evidence.readers.office.sheets import Cell, CellStyle, SheetWriter, Value, margin_text

_RAISED, _LOWERED = 1, 2  # of a font's `escapement`
_MARGINS, _OBJECT = (0x14, 0x15), 0x5D  # kinds of record
_DRAWN = (2, 3, 5, 6, 8, 30)  # kinds of object: rectangle, oval, chart, text box, picture, other shape


def read(data: bytes, draft: Draft) -> None:
    book = _open(data)
    writer = SheetWriter(draft, MAC_EPOCH if book.datemode else WINDOWS_EPOCH)
    for sheet in book.sheets():
        if sheet.visibility:
            writer.skip(sheet.name)
            continue
        place = writer.open(sheet.name)
        hidden_rows = {index for index, row in sheet.rowinfo_map.items() if row.hidden}
        hidden_columns = {index for index, column in sheet.colinfo_map.items() if column.hidden}
        for index in range(sheet.nrows):
            writer.row(index + 1, _cells(book, sheet, index), index in hidden_rows, hidden_columns)
        for (row, column), note in sorted(sheet.cell_note_map.items()):
            draft.heading(f"{place}, comment on cell {get_column_letter(column + 1)}{row + 1}")
            draft.write(note.text)
    draft.gaps += _unread(data)


def _open(data: bytes) -> Any:
    try:
        return xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable(ENCRYPTED) from error
        raise


def _cells(book: Any, sheet: Any, row: int) -> Iterator[Cell]:
    for column, cell in enumerate(sheet.row(row)):
        if cell.value == "":
            continue
        style = book.xf_list[cell.xf_index]
        code = REGIONAL_FORMATS.get(style.format_key) or book.format_map[style.format_key].format_str
        changes = sheet.rich_text_runlist_map.get((row, column))
        content = _runs(book, cell.value, [(0, style.font_index), *changes]) if changes else _value(cell)
        look = _look(book, style.font_index)._replace(hidden=_is_white_on_white(book, style))
        yield Cell(column, content, CellStyle(code or "General", look))


def _is_white_on_white(book: Any, style: Any) -> bool:
    colour = book.colour_map.get(book.font_list[style.font_index].colour_index)
    return colour == (255, 255, 255) and not style.background.fill_pattern


def _value(cell: Any) -> Value:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code[cell.value])
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value


def _runs(book: Any, text: str, changes: list[tuple[int, int]]) -> list[Run]:
    """`changes` says at which offset each font starts."""
    spans = pairwise([*changes, (len(text), 0)])
    return [(text[start:end], _look(book, font)) for (start, font), (end, _) in spans]


def _look(book: Any, font_index: int) -> Look:
    font = book.font_list[font_index]
    return Look(
        struck=bool(font.struck_out), raised=font.escapement == _RAISED, lowered=font.escapement == _LOWERED
    )


def _unread(data: bytes) -> list[str]:
    """xlrd passes over these without a word, so the file's records are looked through for them."""
    file = OleFileIO(io.BytesIO(data))
    stream = file.openstream("Workbook" if file.exists("Workbook") else "Book").read()
    found, at = set(), 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        record = stream[at + 4 : at + 4 + size]
        if kind in _MARGINS and _has_words(
            record[3:].decode("utf-16" if record[2:3] == b"\1" else "cp1252", "replace")
        ):
            found.add("page headers or footers")
        elif kind == _OBJECT and record[4] in _DRAWN:
            found.add("text boxes, charts or pictures")
        at += 4 + size
    return [f"{what}, which are not read; save it as XLSX" for what in sorted(found)]


def _has_words(margin: str) -> bool:
    return margin_text(margin) not in ("", "Page")
