"""The lines of a PDF page, in PDFium's reading order, with where they stand and how large they are."""

import ctypes
import math
import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as raw  # type: ignore[import-untyped]

from launcher.evidence.folding import ACCENTS

_HYPHEN = "\x02"  # PDFium's sign for a hyphen at a line end; it leaves out the line break
_LINE = re.compile(rf"[^\r\n{_HYPHEN}]+{_HYPHEN}?")
_ACCENTS = ACCENTS | {"`": "\u0300"}
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])(.?)")
_FIGURE = re.compile(r"[\d*†‡①-⑳\[\]]|[-−+,](?=\d)")


@dataclass(frozen=True)
class Glyph:
    x: float
    y: float
    size: float
    angle: int


@dataclass(frozen=True, eq=False)
class Line:
    runs: tuple[tuple[str, bool], ...]
    """Its text in pieces, each raised or not."""
    left: float
    right: float
    y: float
    """Of the baseline, from the foot of the page."""
    size: float
    angle: int

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.runs)


def lines_of(page: pdfium.PdfPage) -> list[Line]:
    sheet = page.get_textpage()
    # One character for each index: `get_text_range` drops some, which would shift the geometry.
    text = "".join(chr(raw.FPDFText_GetUnicode(sheet.raw, index)) for index in range(sheet.count_chars()))
    text = _LOOSE_ACCENT.sub(lambda found: _accented(sheet, found), text)
    text = re.sub(r"(?<=\d) (?=\d)", lambda space: "\t" if _is_wide(sheet, space.start()) else " ", text)
    lines: list[Line] = []
    for match in _LINE.finditer(text):
        for inked in _split(sheet, [index for index in range(*match.span()) if not text[index].isspace()]):
            line = _line(sheet, text, inked)
            if lines and (whole := _rejoined(lines[-1], line)):
                lines[-1] = whole
            else:
                lines.append(line)
    return lines


def _accented(sheet: pdfium.PdfTextPage, found: re.Match[str]) -> str:
    """Typesetters draw an accent as a character of its own, before or after the letter that it is on."""
    at, accent, after = found.start(), _ACCENTS[found[1]], found[2]
    left, _, right, _ = sheet.get_charbox(at)

    def bears_it(index: int) -> bool:
        if not found.string[index : index + 1].isalpha():
            return False
        box = sheet.get_charbox(index)
        return bool(box[0] < (left + right) / 2 < box[2])

    if bears_it(at - 1):
        return accent + after
    return after.replace("ı", "i") + accent if bears_it(at + 1) else found[0]


def _is_wide(sheet: pdfium.PdfTextPage, space: int) -> bool:
    """Whether a space parts two columns of figures, rather than the thousands of one figure."""
    one, other = _glyph(sheet, space - 1), _glyph(sheet, space + 1)
    return other.x - one.x > one.size * 1.2


def _split(sheet: pdfium.PdfTextPage, inked: list[int]) -> list[list[int]]:
    """PDFium misses the break before a line that starts with a raised figure, as footnotes do."""
    if not inked:
        return []
    first, last = _glyph(sheet, inked[0]), _glyph(sheet, inked[-1])
    if first.y - last.y < last.size * 0.7:
        return [inked]
    lefts = [_glyph(sheet, index).x for index in inked]
    breaks = [at for at in range(1, len(inked)) if lefts[at] < lefts[at - 1] - last.size * 2]
    return [inked[start:end] for start, end in pairwise([0, *breaks, len(inked)])]


def _line(sheet: pdfium.PdfTextPage, text: str, inked: list[int]) -> Line:
    """Measure a line by a few of its characters, and by all that could be a power or a note mark."""
    first, last = inked[0], inked[-1]
    sample = [_glyph(sheet, index) for index in (*inked[:: max(1, len(inked) // 4)], last)]
    size = median(glyph.size for glyph in sample) if len(inked) > 12 else max(glyph.size for glyph in sample)
    usual = min(sample, key=lambda glyph: abs(glyph.size - size))
    runs: list[tuple[str, bool]] = []
    position = first
    for figure in _FIGURE.finditer(text, first, last + 1):
        glyph = _glyph(sheet, figure.start())
        if _is_raised(glyph.y, glyph.size, usual.y, usual.size):
            if position < figure.start():
                runs.append((text[position : figure.start()], False))
            runs.append((runs.pop()[0] + figure[0] if runs and runs[-1][1] else figure[0], True))
            position = figure.end()
    if position <= last:
        runs.append((text[position : last + 1], False))
    runs = [(_mended(piece), raised) for piece, raised in runs]
    return Line(tuple(runs), sample[0].x, sample[-1].x + size / 2, usual.y, usual.size, usual.angle)


def _rejoined(one: Line, other: Line) -> Line | None:
    """PDFium may break a line where the baseline moves for a raised figure."""
    large = max(one, other, key=lambda line: line.size)
    gap = other.left - one.right
    if (
        one.angle != other.angle
        or not -large.size < gap < large.size
        or abs(one.y - other.y) > large.size * 0.7
    ):
        return None
    runs = [
        (text, raised or _is_raised(line.y, line.size, large.y, large.size))
        for line in (one, other)
        for text, raised in line.runs
    ]
    if not runs[len(one.runs)][1]:
        runs.insert(len(one.runs), (" ", False))
    return Line(tuple(runs), one.left, other.right, large.y, large.size, large.angle)


def _is_raised(y: float, size: float, baseline: float, usual_size: float) -> bool:
    return size < usual_size * 0.9 and y > baseline + usual_size * 0.15


def _glyph(sheet: pdfium.PdfTextPage, index: int) -> Glyph:
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    raw.FPDFText_GetCharOrigin(sheet.raw, index, x, y)
    raw.FPDFText_GetMatrix(sheet.raw, index, matrix)
    size = abs(raw.FPDFText_GetFontSize(sheet.raw, index)) * math.hypot(matrix.c, matrix.d)
    angle = round(math.degrees(math.atan2(matrix.b, matrix.a)))
    return Glyph(*turned(x.value, y.value, angle), size, angle)


def turned(x: float, y: float, angle: int) -> tuple[float, float]:
    """A point, as seen by someone who turns the page to read text that runs at this angle."""
    sin, cos = math.sin(math.radians(angle)), math.cos(math.radians(angle))
    return x * cos + y * sin, y * cos - x * sin


def _mended(text: str) -> str:
    """Characters beyond the basic plane arrive as two halves."""
    return text.replace(_HYPHEN, "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
