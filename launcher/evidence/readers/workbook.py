"""Excel workbooks, with each value as the sheet shows it."""

import io
import re
import warnings
import zipfile
from typing import Any

import openpyxl  # type: ignore[import-untyped]

from launcher.evidence.errors import MAX_CELLS, Unreadable
from launcher.evidence.readers.cell_formats import REGIONAL_FORMATS, displayed
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.package import open_package

# A formula that a program wrote and no spreadsheet has yet computed. One that gave "" is typed `str`.
_UNCOMPUTED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')


def read(data: bytes, draft: Draft) -> None:
    package = open_package(data)
    with warnings.catch_warnings(action="ignore"):  # about features that would be lost on saving
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        cells = 0
        for sheet in book.worksheets:
            name = sheet.title + ("" if sheet.sheet_state == "visible" else " (hidden)")
            draft.heading(f"sheet {name}")
            sheet.reset_dimensions()  # many programs record a wrong size, which would cut the sheet short
            for number, row in enumerate(sheet.iter_rows(), 1):
                if (cells := cells + len(row) + 1) > MAX_CELLS:
                    raise Unreadable(f"more than {MAX_CELLS:,} cells; split it")
                draft.sheet_row(f"sheet {name}, ", number, [_shown(cell, book.epoch).strip() for cell in row])
    if count := _uncomputed(package):
        draft.gaps.append(f"formulas with no saved result: {count}; open the workbook and save it")


def _shown(cell: Any, epoch: Any) -> str:
    if cell.value is None:
        return ""
    return displayed(cell.value, REGIONAL_FORMATS.get(cell.style_array.numFmtId, cell.number_format), epoch)


def _uncomputed(package: zipfile.ZipFile) -> int:
    sheets = (name for name in package.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name))
    return sum(len(_UNCOMPUTED.findall(package.read(name))) for name in sheets)
