"""Part of a PDF page as pixels."""

import math
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from launcher.evidence.readers.colours import LEAST_SEEN
from launcher.evidence.regions import Box

if TYPE_CHECKING:
    from PIL.Image import Image

_MOST_PIXELS = 20_000_000
_CHANGED = [0] * LEAST_SEEN + [255] * (256 - LEAST_SEEN)  # a look-up table
_DARK = 128


class Raster:
    """It is drawn as the page is stored, whichever way a viewer would turn it."""

    def __init__(self, page: pdfium.PdfPage, area: Box, scale: float) -> None:
        whole = Box(*page.get_bbox())
        self.area = area = area.within(whole)
        self.scale = scale = min(scale, math.sqrt(_MOST_PIXELS / max(1, area.area)))
        width, height = (max(1, math.ceil(side * scale)) for side in (area.width, area.height))
        bitmap = pdfium.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR)
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        left, top = round((whole.left - area.left) * scale), round((area.top - whole.top) * scale)
        size = round(whole.width * scale), round(whole.height * scale)
        unturned = -page.get_rotation() // 90 % 4
        raw.FPDF_RenderPageBitmap(bitmap.raw, page.raw, left, top, *size, unturned, 0)
        self.image: Image = bitmap.to_pil()

    def pixels(self, box: Box) -> tuple[int, int, int, int]:
        """The pixels that a box of the page touches, counted from the top left."""
        area, scale = self.area, self.scale
        left, right = (box.left - area.left) * scale, (box.right - area.left) * scale
        top, bottom = (area.top - box.top) * scale, (area.top - box.bottom) * scale
        width, height = self.image.size
        return max(0, int(left)), max(0, int(top)), min(width, int(right) + 1), min(height, int(bottom) + 1)

    def is_dark(self, box: Box) -> bool:
        left, top, right, bottom = self.pixels(box)
        if left >= right or top >= bottom:
            return False
        return max(self.image.crop((left, top, right, bottom)).tobytes()) < _DARK


class Change:
    """Where two drawings of the same area differ."""

    def __init__(self, one: Raster, other: Raster) -> None:
        from PIL import ImageChops  # slow to load, and most files need no picture

        self._raster = one
        self._width = one.image.width
        changed = ImageChops.difference(one.image, other.image).convert("L")
        self._changed = changed.point(_CHANGED).tobytes()

    def touches(self, box: Box) -> bool:
        left, top, right, bottom = self._raster.pixels(box)
        for row in range(top * self._width, bottom * self._width, self._width):
            if self._changed.find(255, row + left, row + right) >= 0:
                return True
        return False
