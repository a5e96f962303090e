"""The functions of PDFium that are called for every word or shape of a page.

pypdfium2's own bindings check each argument and release Python's lock, which takes twice as long as the call.
These do neither. So a handle must be passed as a `Handle`, and what is to be filled in by `ctypes.byref`.
"""

import ctypes
import struct
from collections.abc import Callable
from functools import partial
from typing import Any

import pypdfium2.raw as raw

Handle = ctypes.c_void_p  # a pointer into PDFium. A function returns one as a number, or None.


def _direct(function: Any, result: Any = ctypes.c_int) -> Any:
    return ctypes.PYFUNCTYPE(result)(ctypes.cast(function, Handle).value or 0)


page_object = _direct(raw.FPDFPage_GetObject, Handle)
form_count = _direct(raw.FPDFFormObj_CountObjects)
form_object = _direct(raw.FPDFFormObj_GetObject, Handle)
kind = _direct(raw.FPDFPageObj_GetType)
bounds = _direct(raw.FPDFPageObj_GetBounds)
matrix = _direct(raw.FPDFPageObj_GetMatrix)
fill_colour = _direct(raw.FPDFPageObj_GetFillColor)
stroke_colour = _direct(raw.FPDFPageObj_GetStrokeColor)
stroke_width = _direct(raw.FPDFPageObj_GetStrokeWidth)
mark_count = _direct(raw.FPDFPageObj_CountMarks)
mark = _direct(raw.FPDFPageObj_GetMark, Handle)
mark_name = _direct(raw.FPDFPageObjMark_GetName)
render_mode = _direct(raw.FPDFTextObj_GetTextRenderMode)
font = _direct(raw.FPDFTextObj_GetFont, Handle)
is_embedded = _direct(raw.FPDFFont_GetIsEmbedded)
set_active = _direct(raw.FPDFPageObj_SetIsActive)

clip = _direct(raw.FPDFPageObj_GetClipPath, Handle)
clip_count = _direct(raw.FPDFClipPath_CountPaths)
clip_segment_count = _direct(raw.FPDFClipPath_CountPathSegments)
clip_segment = _direct(raw.FPDFClipPath_GetPathSegment, Handle)
draw_mode = _direct(raw.FPDFPath_GetDrawMode)
segment_count = _direct(raw.FPDFPath_CountSegments)
segment = _direct(raw.FPDFPath_GetPathSegment, Handle)
segment_kind = _direct(raw.FPDFPathSegment_GetType)
segment_point = _direct(raw.FPDFPathSegment_GetPoint)

letter_object = _direct(raw.FPDFText_GetTextObject, Handle)
letter_code = _direct(raw.FPDFText_GetUnicode)
letter_ink = _direct(raw.FPDFText_GetCharBox)
letter_box = _direct(raw.FPDFText_GetLooseCharBox)
letter_origin = _direct(raw.FPDFText_GetCharOrigin)
letter_matrix = _direct(raw.FPDFText_GetMatrix)
letter_size = _direct(raw.FPDFText_GetFontSize, ctypes.c_double)


class Results:
    """Room for what a function fills in. `places` are its arguments, and `read` gives their values."""

    def __init__(self, kind: Any, count: int) -> None:
        self._values = (kind * count)()
        self.places = tuple(ctypes.byref(self._values, index * ctypes.sizeof(kind)) for index in range(count))
        self.whole = self.places[0]  # for a function that fills in a structure
        self.read: Callable[[], tuple[Any, ...]] = partial(
            struct.Struct(f"{count}{kind._type_}").unpack, self._values
        )
