"""Ligatures that a PDF draws without saying which letters they join."""

import ctypes

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from launcher.evidence.readers.pdf.drawing import Handle

_LIGATURES = "ﬀﬁﬂﬃﬄ"
_TOLERANCE = 0.01  # ems


def ligature_at(sheet: pdfium.PdfTextPage, index: int) -> str | None:
    """The ligature of the character's own font whose outline has just the character's size."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(sheet.raw, index, matrix)
    size = raw.FPDFText_GetFontSize(sheet.raw, index)
    if not size * matrix.a * matrix.d:
        return None
    left, bottom, right, top = sheet.get_charbox(index)
    width, height = (right - left) / abs(size * matrix.a), (top - bottom) / abs(size * matrix.d)
    font = raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(sheet.raw, index))
    misfits = {}
    for ligature in _LIGATURES:
        if extent := _extent(font, ligature):
            misfits[ligature] = abs(extent[0] - width) + abs(extent[1] - height)
    best = min(misfits, key=misfits.__getitem__, default=None)
    if not best or misfits[best] > _TOLERANCE:
        return None
    is_tied = sum(misfit == misfits[best] for misfit in misfits.values()) > 1
    return None if is_tied else best


def _extent(font: Handle, char: str) -> tuple[float, float] | None:
    """The width and height, in ems, of a character's outline."""
    outline = raw.FPDFFont_GetGlyphPath(font, ord(char), 1)
    x, y = ctypes.c_float(), ctypes.c_float()
    xs, ys = [], []
    for index in range(raw.FPDFGlyphPath_CountGlyphSegments(outline)):
        raw.FPDFPathSegment_GetPoint(raw.FPDFGlyphPath_GetGlyphPathSegment(outline, index), x, y)
        xs.append(x.value)
        ys.append(y.value)
    return (max(xs) - min(xs), max(ys) - min(ys)) if xs else None
