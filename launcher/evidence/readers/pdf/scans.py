"""The parts of a PDF page that only text recognition can read."""

import re
from dataclasses import replace

import pypdfium2 as pdfium

from launcher.evidence.readers import ocr_extra
from launcher.evidence.readers.job import Job
from launcher.evidence.readers.layout.words import Word, turned
from launcher.evidence.readers.pdf.drawing import Drawing
from launcher.evidence.readers.pdf.raster import Raster
from launcher.evidence.readers.pdf.sight import strikes_through, without
from launcher.evidence.regions import Box

_STAMP = 300  # characters: as much as a stamp or a header adds to a scanned page
_LOGO = 0.025  # of the page; a picture that is no larger is taken for decoration
_SCAN = 0.25  # of the page
_OUTLINED_LETTERS = 8
_SCALE = 200 / 72  # pixels to a point
_GARBLED = re.compile("[\ue000-\uf8ff\ufffd]")
_BROKEN_WORD = re.compile("[a-z]\ufffd[a-z]")


def with_pictures_read(
    page: pdfium.PdfPage, drawing: Drawing, words: list[Word], job: Job
) -> tuple[list[Word], str | None]:
    """The page's words with those of its pictures, and why some of the page is still unread."""
    whole = Box(*page.get_bbox())
    typed = [word for word in words if not word.recognised]
    text = " ".join(word.text for word in typed)
    if len(_GARBLED.findall(text)) > (len(text) - len(typed)) * 0.3 > 0:
        if ocr_extra.is_installed():
            return _recognised(Raster(page, whole, _SCALE), drawing, job), None
        return words, f"its font does not say which letters it draws, so it {ocr_extra.NEEDED}"
    fault = "its font does not name some letters, read as \ufffd" if _BROKEN_WORD.search(text) else None
    area = _unread_area(whole, drawing, typed, words)
    if not area:
        return words, fault
    if ocr_extra.is_installed():
        with without(drawing.texts.values()):
            raster = Raster(page, area, _SCALE)
        return typed + _recognised(raster, drawing, job), fault
    if len(typed) < len(words):  # a scanner has read it
        return words, fault
    return words, f"a scan or picture, which {ocr_extra.NEEDED}"


def _unread_area(whole: Box, drawing: Drawing, typed: list[Word], words: list[Word]) -> Box | None:
    pictures = [fill.box.within(whole) for fill in drawing.pictures if fill.box.meets(whole)]
    if not typed:  # then anything more than a rule or a frame may be writing
        return whole if pictures or drawing.curves > _OUTLINED_LETTERS else None
    scanned = [word.box for word in words if word.recognised]
    large = [picture for picture in pictures if picture.area > whole.area * _LOGO]
    if not large and sum(picture.area for picture in pictures) > whole.area * _SCAN:  # a scan in strips
        large = [Box.enclosing(pictures)]
    unread = [picture for picture in large if not _is_background(picture, typed)] + scanned
    return Box.enclosing(unread) if unread else None


def _is_background(picture: Box, words: list[Word]) -> bool:
    return sum(len(word.text) + 1 for word in words if word.box.meets(picture)) > _STAMP


def _recognised(raster: Raster, drawing: Drawing, job: Job) -> list[Word]:
    """Measured in points on the page, and struck out where a line was drawn over the picture."""
    from launcher.evidence.readers.recognition import words_in  # slow to load

    words = []
    for word in words_in(raster.image, job):
        x, y = turned(raster.area.left, raster.area.top - raster.image.height / raster.scale, word.angle)
        left, right, baseline, size = (n / raster.scale for n in (word.left, word.right, word.y, word.size))
        words.append(replace(word, left=x + left, right=x + right, y=y + baseline, size=size))
    for word, strikes in zip(words, strikes_through(words, drawing), strict=True):
        middle = (word.left + word.right) / 2
        word.struck |= any(rule.start <= middle <= rule.end for rule in strikes)
    return words
