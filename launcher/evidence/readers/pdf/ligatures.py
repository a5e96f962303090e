"""Ligatures that a PDF draws without saying which letters they join, or with the wrong letter for them."""

import ctypes
import math
import re
from functools import cache
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from launcher.evidence.readers.pdf.raster import Raster
from launcher.evidence.regions import Box

Extent = tuple[float, float]  # the width and the height of an outline, in ems

# Each must be one character until its word is measured. Those that Unicode lacks borrow a noncharacter.
_IN_UNICODE = {"ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ", "ffi": "ﬃ", "ffl": "ﬄ"}
_BORROWED = {letters: chr(0xFDD0 + n) for n, letters in enumerate(("ti", "tt", "tf", "tti", "ft", "Th"))}
_SIGNS = _IN_UNICODE | _BORROWED
SPELT_OUT = str.maketrans({sign: letters for letters, sign in _BORROWED.items()})

# Windows' PDF printer names Calibri's ligatures by their places in the font: "informaƟon".
_IN_CALIBRI = {"Ɵ": "ti", "Ʃ": "tt", "ƞ": "tf", "ƫ": "tti", "Ō": "ft"}
_MISNAMED = re.compile("[ƟƩƞƫŌ](?:(?<=[a-z].)|(?<=Ɵ)(?=[a-z]))")

_SAME_OUTLINE = 0.01  # ems
_SAME_HEIGHT = 0.04
_SAME_WIDTH = 0.11  # joined letters may overlap, or keep their distance
_PIXELS = 60  # to the height of a letter that is looked at


def with_calibri_mended(text: str) -> str:
    return _MISNAMED.sub(lambda letter: _SIGNS[_IN_CALIBRI[letter[0]]], text)


class Ligatures:
    """Tells them by their shape, among those that the character's font has."""

    def __init__(self, sheet: pdfium.PdfTextPage) -> None:
        self._sheet = sheet
        self._named_in = cache(_named_in)

    def at(self, index: int) -> str | None:
        sheet, matrix = self._sheet.raw, raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(sheet, index, matrix)
        size = raw.FPDFText_GetFontSize(sheet, index)
        across, up = abs(size) * math.hypot(matrix.a, matrix.b), abs(size) * math.hypot(matrix.c, matrix.d)
        ink = Box(*self._sheet.get_charbox(index))
        if not across * up * ink.area:
            return None
        turn = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 90) * 90
        width, height = (ink.height, ink.width) if turn % 180 else (ink.width, ink.height)
        extent = width / across, height / up
        font = raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(sheet, index))
        fitting = _with_this_outline(font, extent)
        if not fitting:
            named = self._named_in(ctypes.cast(font, ctypes.c_void_p).value)
            fitting = [letters for letters in named if _could_be(letters, font, extent)]
        return self._choice(fitting, ink, turn)

    def _choice(self, fitting: list[str], ink: Box, turn: int) -> str | None:
        if sorted(fitting) in (["fi", "fl"], ["ffi", "ffl"]):
            last = "l" if self._ends_in_a_full_stem(ink, turn) else "i"
            return _SIGNS[fitting[0][:-1] + last]
        return _SIGNS[fitting[0]] if len(fitting) == 1 else None

    def _ends_in_a_full_stem(self, ink: Box, turn: int) -> bool:
        """An l runs up without a break, and an i has one below its dot."""
        raster = Raster(self._sheet.page, ink, _PIXELS / max(ink.width, ink.height))
        image = raster.image.convert("L").rotate(-turn, expand=True)
        pixels, width = image.tobytes(), image.width
        low_row = pixels[image.height * 2 // 3 * width :][:width]
        stems = list(re.finditer(rb"[\x00-\x9f]+", low_row))
        if not stems:
            return False
        stem = pixels[sum(stems[-1].span()) // 2 :: width]
        return max(stem[image.height // 8 : image.height // 2]) < 0xA0


def _with_this_outline(font: Any, extent: Extent) -> list[str]:
    misfits = {
        letters: abs(own[0] - extent[0]) + abs(own[1] - extent[1])
        for letters, sign in _IN_UNICODE.items()
        if (own := _extent(font, sign))
    }
    least = min([_SAME_OUTLINE, *misfits.values()])
    return [letters for letters, misfit in misfits.items() if misfit == least]


def _named_in(address: int | None) -> list[str]:
    """A font names a ligature `f_i`, and a PDF holds only the part of a font that it uses."""
    font, size = ctypes.cast(ctypes.c_void_p(address), raw.FPDF_FONT), ctypes.c_size_t()
    if not raw.FPDFFont_GetIsEmbedded(font):
        return []
    raw.FPDFFont_GetFontData(font, None, 0, size)
    program = (ctypes.c_uint8 * size.value)()
    raw.FPDFFont_GetFontData(font, program, size.value, size)
    stored = bytes(program)
    return [letters for letters in _SIGNS if "_".join(letters).encode() in stored]


def _could_be(letters: str, font: Any, extent: Extent) -> bool:
    """Whether an outline is about as large as these letters together."""
    parts = [part for letter in letters if (part := _extent(font, letter))]
    if len(parts) < len(letters):
        return False
    width, height = sum(part[0] for part in parts), max(part[1] for part in parts)
    is_as_wide = abs(width - extent[0]) < _SAME_WIDTH
    return is_as_wide and abs(height - extent[1]) < _SAME_HEIGHT


def _extent(font: Any, char: str) -> Extent | None:
    outline = raw.FPDFFont_GetGlyphPath(font, ord(char), 1)
    x, y = ctypes.c_float(), ctypes.c_float()
    xs, ys = [], []
    for index in range(raw.FPDFGlyphPath_CountGlyphSegments(outline)):
        raw.FPDFPathSegment_GetPoint(raw.FPDFGlyphPath_GetGlyphPathSegment(outline, index), x, y)
        xs.append(x.value)
        ys.append(y.value)
    return (max(xs) - min(xs), max(ys) - min(ys)) if xs else None
