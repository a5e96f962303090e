"""What people add to a PDF: notes, strokes, boxes and filled-in fields."""

import ctypes
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from launcher.evidence.readers.layout.words import Word
from launcher.evidence.ticks import box_of

_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_NOTHING_TO_READ = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_ON_THE_PAGE = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)
_NOT_STORED = -10  # where a word stands among the page's characters, if it is none of them


@dataclass
class Annotations:
    notes: list[str] = field(default_factory=list)
    ticks: list[Word] = field(default_factory=list)
    attached: int = 0


def open_page(file: pdfium.PdfDocument, index: int) -> tuple[pdfium.PdfPage, Annotations]:
    """A page with all that shows on it made part of it, and what else its annotations say."""
    page, found = file[index], Annotations()
    is_drawn_on = False
    for number, annotation, kind in _shown(page):
        if kind not in _ON_THE_PAGE and (note := _string(annotation, b"Contents")):
            found.notes.append(note)
        found.attached += kind == raw.FPDF_ANNOT_FILEATTACHMENT
        if kind == raw.FPDF_ANNOT_WIDGET and (state := _string(annotation, b"AS")):
            found.ticks.append(_tick(annotation, is_ticked=state != "Off"))
            raw.FPDFPage_RemoveAnnot(page.raw, number)
        elif kind == raw.FPDF_ANNOT_TEXT:  # its icon is not meant to hide a word
            raw.FPDFPage_RemoveAnnot(page.raw, number)
        else:
            is_drawn_on = True
    found.notes.reverse()
    if not is_drawn_on:
        return page, found
    with closing(page):
        page.render(scale=1 / max(page.get_size()))  # gives a look to the annotations that store none
        raw.FPDFPage_Flatten(page.raw, raw.FLAT_NORMALDISPLAY)
    return file[index], found


def _shown(page: pdfium.PdfPage) -> Iterator[tuple[int, Any, int]]:
    """From the last to the first, so that each can be removed."""
    for number in reversed(range(raw.FPDFPage_GetAnnotCount(page.raw))):
        annotation = raw.FPDFPage_GetAnnot(page.raw, number)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if raw.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN:
            raw.FPDFPage_RemoveAnnot(page.raw, number)
        elif kind not in _NOTHING_TO_READ:
            yield number, annotation, kind
        raw.FPDFPage_CloseAnnot(annotation)


def _string(annotation: Any, key: bytes) -> str:
    size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    text = (ctypes.c_ushort * (size // 2))()
    raw.FPDFAnnot_GetStringValue(annotation, key, text, size)
    return bytes(text)[:-2].decode("utf-16-le", "replace").replace("\r", "\n").strip()


def _tick(annotation: Any, is_ticked: bool) -> Word:
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    size = max(1, abs(rect.top - rect.bottom))
    y = min(rect.bottom, rect.top) + size * 0.2
    return Word(box_of(is_ticked), rect.left, rect.right, y, size, 0, _NOT_STORED, _NOT_STORED)
