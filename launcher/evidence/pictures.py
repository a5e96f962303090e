"""A page of a PDF or an image file as a PNG, with a passage marked."""

import io
from collections.abc import Sequence
from contextlib import closing

from PIL import Image, ImageChops, ImageDraw, ImageOps

from launcher.evidence.readers.image import page_image
from launcher.evidence.readers.pdf import PDFIUM, open_pdf
from launcher.evidence.regions import Box

_LONGER_SIDE = 1_560  # pixels: small print stays legible, and a model takes the picture unscaled
_MARKER = (255, 235, 90)
_PADDING = 4  # pixels around a marked word, which close the spaces between words
_CONTEXT = 90  # pixels above and below the marks of a cropped picture


def page_picture(data: bytes, number: int, marks: Sequence[Box], crop: bool) -> bytes:
    page, marks = (_pdf_page if b"%PDF-" in data[:1024] else _image_page)(data, number, marks)
    ink = Image.new("RGB", page.size, "white")
    for left, bottom, right, top in marks:
        corners = (left - _PADDING, page.height - top, right + _PADDING, page.height - bottom)
        ImageDraw.Draw(ink).rectangle(corners, fill=_MARKER)
    page = ImageChops.multiply(page, ink)
    if crop and marks:
        upper = page.height - max(mark.top for mark in marks) - _CONTEXT
        lower = page.height - min(mark.bottom for mark in marks) + _CONTEXT
        page = page.crop((0, max(0, upper), page.width, min(page.height, lower)))
    file = io.BytesIO()
    page.save(file, "PNG")
    return file.getvalue()


def _pdf_page(data: bytes, number: int, marks: Sequence[Box]) -> tuple[Image.Image, list[Box]]:
    """The page as a viewer shows it, and the marks in its pixels."""
    with PDFIUM, closing(open_pdf(data)) as file:
        page = file[number - 1]
        bitmap = page.render(scale=_LONGER_SIDE / max(page.get_size()))
        to_pixels = bitmap.get_posconv(page).to_bitmap
        boxes = []
        for mark in marks:
            corners = to_pixels(mark.left, mark.bottom), to_pixels(mark.right, mark.top)
            boxes.append(Box.around((x, bitmap.height - y) for x, y in corners))
        return bitmap.to_pil().convert("RGB"), boxes


def _image_page(data: bytes, number: int, marks: Sequence[Box]) -> tuple[Image.Image, list[Box]]:
    image = page_image(data, number)
    scale = min(1, _LONGER_SIDE / max(image.size))
    return ImageOps.scale(image, scale), [Box(*(edge * scale for edge in mark)) for mark in marks]
