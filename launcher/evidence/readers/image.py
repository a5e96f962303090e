"""Image files, and the pictures within other files."""

import io
import math
from collections.abc import Iterator

from PIL import Image, ImageOps, UnidentifiedImageError

from launcher.evidence.errors import MAX_PAGES, TOO_MANY_PAGES, Unreadable
from launcher.evidence.readers import ocr_extra, recognition
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.layout.furniture import Page
from launcher.evidence.readers.layout.pages import laid_out, write_pages
from launcher.evidence.regions import Box

FORMATS = ("PNG", "JPEG", "GIF", "TIFF", "BMP", "WEBP")  # Pillow would run Ghostscript for some others
_MOST_PIXELS = 4_000_000  # a page at 200 dots to the inch
_LARGEST_ICON = 200  # pixels on its longer side


def read(data: bytes, draft: Draft) -> None:
    file = _open(data)
    if draft.depth and max(file.size) <= _LARGEST_ICON:
        return
    # The frames of a fax or a scan are pages; those of an animation are not.
    draft.pages = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1
    if draft.pages > MAX_PAGES:
        raise Unreadable(TOO_MANY_PAGES)
    if not ocr_extra.is_installed():
        draft.gaps.append(f"a picture, which {ocr_extra.NEEDED}")
        return
    write_pages(_pages(data, draft), draft)
    if not draft.size and not draft.depth:
        draft.gaps.append("a picture in which no text was recognised")


def page_image(data: bytes, number: int) -> Image.Image:
    """Upright, on white, and no larger than recognition needs."""
    file = _open(data)
    file.seek(number - 1)
    image = ImageOps.exif_transpose(file).convert("RGBA")
    if (scale := math.sqrt(_MOST_PIXELS / (image.width * image.height))) < 1:
        image = ImageOps.scale(image, scale)
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def _pages(data: bytes, draft: Draft) -> Iterator[Page]:
    for number in range(1, draft.pages + 1):
        draft.job.progress = (number, draft.pages)
        image = page_image(data, number)
        yield Page(number, laid_out(recognition.words_in(image, draft.job)), Box(0, 0, *image.size))


def _open(data: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(data), formats=FORMATS)
    except Image.DecompressionBombError as error:
        raise Unreadable("a picture of more than 178 million pixels; scale it down") from error
    except UnidentifiedImageError as error:
        raise Unreadable(
            "a damaged picture, or one of a kind that text recognition (OCR) does not take"
        ) from error
