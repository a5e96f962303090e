"""What a page draws, in order: its pieces of text, its filled shapes and pictures, and its ruled lines."""

import ctypes
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from launcher.evidence.readers.colours import BLACK, Colour
from launcher.evidence.readers.layout.words import Rules
from launcher.evidence.readers.pdf import calls
from launcher.evidence.readers.pdf.calls import Handle, Results
from launcher.evidence.regions import Box

Point = tuple[float, float]

_THIN = 2.5  # points; a shape no thicker than this is a line
_MOST_SEGMENTS = 5_000  # of a path that may be a table's grid
_MOST_CORNERS = 100  # of one part of it; more are the tiny steps of a curve
_DEEPEST = 15  # forms within forms
_INVISIBLE = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_NOWHERE = Box(math.inf, math.inf, -math.inf, -math.inf)
_LAYER = (ord("O"), ord("C"), 0)  # the name of the mark for "optional content"
_NAME_SIZE = ctypes.c_ulong(2 * len(_LAYER))


@dataclass(slots=True, eq=False)
class Text:
    handle: Handle
    depth: int
    """What has a greater depth is drawn later, and so on top."""
    colour: Colour | None
    """None if it is not drawn at all."""
    window: Box | None
    """Outside it, a clip or a layer that is switched off may hide the text. None if neither applies."""


@dataclass(slots=True, eq=False)
class Fill:
    box: Box
    depth: int
    colour: Colour | None
    """None for a picture."""
    is_solid: bool = False
    """It fills its whole box, and nothing shows through."""


class _Form(NamedTuple):
    """The page, or a drawing that is placed on it."""

    matrix: pdfium.PdfMatrix | None = None
    window: Box | None = None
    nesting: int = 0


class Drawing:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.texts: dict[int, Text] = {}  # by the address of the handle
        self.fills: list[Fill] = []
        self.lines: list[Box] = []
        self.curves = 0  # shapes that are neither lines nor rectangles, as letters drawn in outline are
        self.rules = cache(partial(Rules, self.lines))  # as seen from each angle
        self._depth = 0
        self._is_embedded: dict[int, bool] = {}
        self._clips: dict[int, Box] = {}  # by the address of their first segment, since many texts share one
        self._point, self._edges, self._matrix = (Results(ctypes.c_float, count) for count in (2, 4, 6))
        self._mode, self._paint = Results(ctypes.c_int, 2), Results(ctypes.c_uint, 4)
        self._name, self._length = Results(ctypes.c_ushort, 3), Results(ctypes.c_ulong, 1)
        count = raw.FPDFPage_CountObjects(page.raw)
        self._add_all(map(partial(calls.page_object, page.raw), range(count)), _Form())

    @property
    def pictures(self) -> list[Fill]:
        return [fill for fill in self.fills if fill.colour is None]

    def _add_all(self, addresses: Iterator[int], form: _Form) -> None:
        for address in addresses:
            self._depth += 1
            handle = Handle(address)
            kind = calls.kind(handle)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self.texts[address] = self._text(handle, form)
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                self._add_path(handle, form)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.fills.append(Fill(self._bounds(handle, form), self._depth, None))
            elif kind == raw.FPDF_PAGEOBJ_FORM and form.nesting < _DEEPEST:
                inner = _Form(self._placing(handle, form), self._window(handle, form), form.nesting + 1)
                count = calls.form_count(handle)
                self._add_all(
                    map(partial(calls.form_object, handle), map(ctypes.c_ulong, range(count))), inner
                )

    def _text(self, handle: Handle, form: _Form) -> Text:
        mode = calls.render_mode(handle)
        colour, opacity = self._colour(handle, is_stroke=mode == raw.FPDF_TEXTRENDERMODE_STROKE)
        is_drawn = mode not in _INVISIBLE and opacity > 0
        if self._lacks_its_font(handle):
            # PDFium leaves out text whose letters have no width. An outline gives them some.
            text = ctypes.cast(handle, raw.FPDF_PAGEOBJECT)
            raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_STROKE)
            raw.FPDFPageObj_SetStrokeWidth(text, 1)
            raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, 0, 0)
        return Text(handle, self._depth, colour if is_drawn else None, self._window(handle, form))

    def _lacks_its_font(self, handle: Handle) -> bool:
        font = calls.font(handle)
        if font not in self._is_embedded:
            self._is_embedded[font] = bool(calls.is_embedded(Handle(font)))
        if self._is_embedded[font]:
            return False
        calls.bounds(handle, *self._edges.places)
        left, bottom, right, top = self._edges.read()
        return bool(right - left < 0.01 or top - bottom < 0.01)

    def _window(self, handle: Handle, form: _Form) -> Box | None:
        """PDFium keeps a rectangular clip only on what reaches out of it."""
        for index in range(calls.mark_count(handle)):
            mark = Handle(calls.mark(handle, ctypes.c_ulong(index)))
            calls.mark_name(mark, self._name.whole, _NAME_SIZE, self._length.whole)
            if self._length.read()[0] == _NAME_SIZE.value and self._name.read() == _LAYER:
                return _NOWHERE
        window, clip = form.window, Handle(calls.clip(handle))
        for path in range(calls.clip_count(clip)):
            box = self._clip_box(clip, path, form)
            window = box.within(window) if window else box
        return window

    def _clip_box(self, clip: Handle, path: int, form: _Form) -> Box:
        first = calls.clip_segment(clip, path, 0)
        if first not in self._clips:
            count = calls.clip_segment_count(clip, path)
            outlines = self._outlines(partial(calls.clip_segment, clip, path), count, form.matrix)
            is_rectangle = len(outlines) == 1 and _is_rectangle(outlines[0])
            self._clips[first] = Box.around(outlines[0]) if is_rectangle else _NOWHERE
        return self._clips[first]

    def _add_path(self, handle: Handle, form: _Form) -> None:
        calls.draw_mode(handle, *self._mode.places)
        fill_rule, is_stroked = self._mode.read()
        colour, opacity = self._colour(handle, is_stroke=not fill_rule)
        if not opacity:
            return
        box = self._bounds(handle, form)
        if _is_thin(box):
            if min(colour) < 250:
                self.lines.append(box)
            return
        count = calls.segment_count(handle)
        outlines = self._outlines(partial(calls.segment, handle), count, self._placing(handle, form))
        self.curves += not outlines
        if fill_rule and not outlines:
            self.fills.append(Fill(box, self._depth, colour))
        elif fill_rule and _is_frame(outlines, fill_rule):
            self.lines += map(Box.around, pairwise([*outlines[0], outlines[0][0]]))
        elif fill_rule:
            for points in outlines:
                self._add_fill(points, colour, is_opaque=opacity == 255 and len(outlines) == 1)
        if is_stroked:
            self._add_strokes(handle, outlines, box)

    def _add_fill(self, points: list[Point], colour: Colour, is_opaque: bool) -> None:
        box = Box.around(points)
        if _is_thin(box):
            self.lines.append(box)
        else:
            self.fills.append(Fill(box, self._depth, colour, is_opaque and len(points) <= 5))

    def _add_strokes(self, handle: Handle, outlines: list[list[Point]], bounds: Box) -> None:
        for points in outlines:
            for (x, y), (next_x, next_y) in pairwise(points):
                self.lines.append(Box(min(x, next_x), min(y, next_y), max(x, next_x), max(y, next_y)))
        calls.stroke_width(handle, self._point.whole)
        if self._point.read()[0] > 2 * _THIN:  # a marker pen hides what it is drawn over
            self.fills.append(Fill(bounds, self._depth, self._colour(handle, is_stroke=True)[0]))

    def _outlines(
        self, segment_at: Callable[[int], int], count: int, matrix: pdfium.PdfMatrix | None
    ) -> list[list[Point]]:
        """The corners of each part of a path; nothing unless all of it is level or upright."""
        outlines: list[list[Point]] = []
        for index in range(count if count <= _MOST_SEGMENTS else 0):
            segment = Handle(segment_at(index))
            kind = calls.segment_kind(segment)
            calls.segment_point(segment, *self._point.places)
            point = matrix.on_point(*self._point.read()) if matrix else self._point.read()
            if kind == raw.FPDF_SEGMENT_MOVETO or not outlines:
                outlines.append([point])
            elif kind == raw.FPDF_SEGMENT_LINETO and _goes_on_straight(outlines[-1], point):
                outlines[-1].append(point)
            else:
                return []
        return outlines

    def _placing(self, handle: Handle, form: _Form) -> pdfium.PdfMatrix | None:
        """From an object's own coordinates to those of the page. None if they are the same."""
        calls.matrix(handle, self._matrix.whole)
        numbers = self._matrix.read()
        if numbers == (1, 0, 0, 1, 0, 0):
            return form.matrix
        own = pdfium.PdfMatrix(*numbers)
        return own.multiply(form.matrix) if form.matrix else own

    def _bounds(self, handle: Handle, form: _Form) -> Box:
        calls.bounds(handle, *self._edges.places)
        edges = self._edges.read()
        return Box._make(form.matrix.on_rect(*edges) if form.matrix else edges)

    def _colour(self, handle: Handle, is_stroke: bool) -> tuple[Colour, int]:
        get = calls.stroke_colour if is_stroke else calls.fill_colour
        if not get(handle, *self._paint.places):
            return BLACK, 255
        red, green, blue, opacity = self._paint.read()
        return (red, green, blue), opacity


def _is_rectangle(points: list[Point]) -> bool:
    return len(points) <= 5 and len(set(points)) == 4


def _is_frame(outlines: list[list[Point]], fill_rule: int) -> bool:
    """A border may be drawn as a filled rectangle with a slightly smaller hole in it."""
    if len(outlines) != 2 or not all(map(_is_rectangle, outlines)):
        return False
    one, other = outlines
    has_hole = fill_rule == raw.FPDF_FILLMODE_ALTERNATE or _turns_left(one) != _turns_left(other)
    edges = zip(Box.around(one), Box.around(other), strict=True)
    return has_hole and all(abs(edge - twin) <= _THIN for edge, twin in edges)


def _turns_left(points: list[Point]) -> bool:
    (x, y), (next_x, next_y), (last_x, last_y) = points[:3]
    return (next_x - x) * (last_y - next_y) > (next_y - y) * (last_x - next_x)


def _is_thin(box: Box) -> bool:
    return box.right - box.left <= _THIN or box.top - box.bottom <= _THIN


def _goes_on_straight(corners: list[Point], point: Point) -> bool:
    x, y = corners[-1]
    return len(corners) < _MOST_CORNERS and (abs(point[0] - x) < 1 or abs(point[1] - y) < 1)
