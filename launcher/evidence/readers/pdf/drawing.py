"""What a page draws, in order: its pieces of text, its filled shapes and pictures, and its ruled lines."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from launcher.evidence.readers.colours import Colour
from launcher.evidence.regions import Box

Point = tuple[float, float]
Handle = Any  # a pointer into PDFium

_THIN = 2.5  # points; a shape no thicker than this is a line
_MOST_SEGMENTS = 5_000  # of a path that may be a table's grid
_DEEPEST = 15  # forms within forms
_INVISIBLE = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)


@dataclass(slots=True, eq=False)
class Text:
    handle: Handle
    depth: int
    """What has a greater depth is drawn later, and so on top."""
    colour: Colour | None
    """None if it is not drawn at all."""
    may_be_cut: bool
    """It is clipped, or lies in a layer that can be switched off."""


@dataclass(slots=True, eq=False)
class Fill:
    box: Box
    depth: int
    colour: Colour | None
    """None for a picture."""
    is_solid: bool = False
    """It fills its whole box, and nothing shows through."""


class Drawing:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.texts: dict[bytes, Text] = {}  # by the address of the handle
        self.fills: list[Fill] = []
        self.lines: list[Box] = []
        self.curves = 0  # shapes that are neither lines nor rectangles, as letters drawn in outline are
        self._depth = 0
        self._is_embedded: dict[bytes, bool] = {}
        self._floats = [ctypes.c_float() for _ in range(4)]
        self._integers = [ctypes.c_uint() for _ in range(4)]
        handles = (raw.FPDFPage_GetObject(page.raw, n) for n in range(raw.FPDFPage_CountObjects(page.raw)))
        self._add_all(handles, [], False)

    @property
    def pictures(self) -> list[Fill]:
        return [fill for fill in self.fills if fill.colour is None]

    def _add_all(self, handles: Iterator[Handle], forms: list[pdfium.PdfMatrix], may_be_cut: bool) -> None:
        for handle in handles:
            self._depth += 1
            kind = raw.FPDFPageObj_GetType(handle)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self._add_text(handle, may_be_cut)
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                self._add_path(handle, forms)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.fills.append(Fill(self._bounds(handle, forms), self._depth, None))
            elif kind == raw.FPDF_PAGEOBJ_FORM and len(forms) < _DEEPEST:
                inner = (
                    raw.FPDFFormObj_GetObject(handle, n) for n in range(raw.FPDFFormObj_CountObjects(handle))
                )
                self._add_all(inner, [_matrix(handle), *forms], may_be_cut or _may_be_cut(handle))

    def _add_text(self, handle: Handle, may_be_cut: bool) -> None:
        mode = raw.FPDFTextObj_GetTextRenderMode(handle)
        colour, opacity = self._colour(handle, is_stroke=mode == raw.FPDF_TEXTRENDERMODE_STROKE)
        is_drawn = mode not in _INVISIBLE and opacity > 0
        may_be_cut = may_be_cut or _may_be_cut(handle)
        self.texts[bytes(handle)] = Text(handle, self._depth, colour if is_drawn else None, may_be_cut)
        if self._lacks_its_font(handle):
            # PDFium leaves out text whose letters have no width. An outline gives them some.
            raw.FPDFTextObj_SetTextRenderMode(handle, raw.FPDF_TEXTRENDERMODE_STROKE)
            raw.FPDFPageObj_SetStrokeWidth(handle, 1)
            raw.FPDFPageObj_Transform(handle, 1, 0, 0, 1, 0, 0)

    def _lacks_its_font(self, handle: Handle) -> bool:
        font = raw.FPDFTextObj_GetFont(handle)
        if (address := bytes(font)) not in self._is_embedded:
            self._is_embedded[address] = bool(raw.FPDFFont_GetIsEmbedded(font))
        if self._is_embedded[address]:
            return False
        box = self._bounds(handle, [])
        return min(box.right - box.left, box.top - box.bottom) < 0.01

    def _add_path(self, handle: Handle, forms: list[pdfium.PdfMatrix]) -> None:
        is_filled, is_stroked = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(handle, is_filled, is_stroked)
        colour, opacity = self._colour(handle, is_stroke=not is_filled)
        if not opacity:
            return
        box = self._bounds(handle, forms)
        if _is_thin(box):
            if min(colour) < 250:
                self.lines.append(box)
            return
        outlines = self._outlines(handle, forms)
        self.curves += not outlines
        if is_filled and not outlines:
            self.fills.append(Fill(box, self._depth, colour))
        for points in outlines:
            if is_filled:
                self._add_fill(points, colour, is_opaque=opacity == 255 and len(outlines) == 1)
            if is_stroked:
                self._add_strokes(handle, points)

    def _add_fill(self, points: list[Point], colour: Colour, is_opaque: bool) -> None:
        box = Box.around(points)
        if _is_thin(box):
            self.lines.append(box)
        else:
            self.fills.append(Fill(box, self._depth, colour, is_opaque and len(points) <= 5))

    def _add_strokes(self, handle: Handle, points: list[Point]) -> None:
        raw.FPDFPageObj_GetStrokeWidth(handle, self._floats[0])
        reach = self._floats[0].value / 2
        for ends in pairwise(points):
            line = Box.around(ends)
            self.lines.append(line)
            if reach > _THIN:  # a marker pen hides what it is drawn over
                box = Box(line.left - reach, line.bottom - reach, line.right + reach, line.top + reach)
                self.fills.append(Fill(box, self._depth, self._colour(handle, is_stroke=True)[0]))

    def _outlines(self, handle: Handle, forms: list[pdfium.PdfMatrix]) -> list[list[Point]]:
        """The corners of each part of a path; nothing unless all of it is level or upright."""
        count = raw.FPDFPath_CountSegments(handle)
        matrices = [_matrix(handle), *forms]
        x, y = self._floats[:2]
        outlines: list[list[Point]] = []
        for index in range(count if count <= _MOST_SEGMENTS else 0):
            segment = raw.FPDFPath_GetPathSegment(handle, index)
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            point = x.value, y.value
            for matrix in matrices:
                point = matrix.on_point(*point)
            kind = raw.FPDFPathSegment_GetType(segment)
            if kind == raw.FPDF_SEGMENT_MOVETO or not outlines:
                outlines.append([point])
            elif kind == raw.FPDF_SEGMENT_LINETO and _is_straight(outlines[-1][-1], point):
                outlines[-1].append(point)
            else:
                return []
        return outlines

    def _bounds(self, handle: Handle, forms: list[pdfium.PdfMatrix]) -> Box:
        left, bottom, right, top = self._floats
        raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top)
        box = Box(left.value, bottom.value, right.value, top.value)
        for matrix in forms:
            box = Box(*matrix.on_rect(*box))
        return box

    def _colour(self, handle: Handle, is_stroke: bool) -> tuple[Colour, int]:
        red, green, blue, opacity = self._integers
        get = raw.FPDFPageObj_GetStrokeColor if is_stroke else raw.FPDFPageObj_GetFillColor
        if not get(handle, red, green, blue, opacity):
            return (0, 0, 0), 255
        return (red.value, green.value, blue.value), opacity.value


def _matrix(handle: Handle) -> pdfium.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def _may_be_cut(handle: Handle) -> bool:
    """PDFium keeps a rectangular clip only on what reaches out of it."""
    if raw.FPDFClipPath_CountPaths(raw.FPDFPageObj_GetClipPath(handle)) > 0:
        return True
    for index in range(raw.FPDFPageObj_CountMarks(handle)):
        name, length = (ctypes.c_ushort * 3)(), ctypes.c_ulong()
        raw.FPDFPageObjMark_GetName(raw.FPDFPageObj_GetMark(handle, index), name, 6, length)
        if bytes(name) == b"O\0C\0\0\0":  # "optional content"
            return True
    return False


def _is_thin(box: Box) -> bool:
    return box.right - box.left <= _THIN or box.top - box.bottom <= _THIN


def _is_straight(one: Point, other: Point) -> bool:
    return abs(one[0] - other[0]) < 1 or abs(one[1] - other[1]) < 1
