"""PDF files that have a text layer."""

import re
import threading
from collections import defaultdict
from contextlib import closing
from itertools import groupby
from statistics import median_high

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as raw  # type: ignore[import-untyped]

from launcher.evidence.document import Aside
from launcher.evidence.errors import MAX_PAGES, Unreadable
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.pdf_furniture import Page, interruptions
from launcher.evidence.readers.pdf_lines import Line, lines_of, turned
from launcher.evidence.regions import Box

PDFIUM = threading.Lock()  # the library is not thread-safe, even across documents
_STAMP = 300  # characters: as much as a stamp or a header adds to a scanned page
_LARGE_PICTURE = 0.25  # of the page
_GARBLED = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_SCAN = "a scan or picture, which needs text recognition (OCR)"


def read(data: bytes, draft: Draft) -> None:
    pages: list[Page] = []
    faults: defaultdict[str, list[int]] = defaultdict(list)
    with PDFIUM, closing(open_pdf(data)) as file:
        if len(file) > MAX_PAGES:
            raise Unreadable(f"more than {MAX_PAGES:,} pages; split it")
        for index in range(len(file)):
            page, fault = _read_page(file, index)
            pages.append(page)
            if fault:
                faults[fault].append(index + 1)
        if attached := file.count_attachments():
            draft.gaps.append(f"files attached to the PDF: {attached}; save them beside it")
    draft.gaps += (f"{_pages(numbers)}: {fault}" for fault, numbers in faults.items())
    if not faults and not any(page.lines for page in pages):
        draft.gaps.append("no page has any text")
    draft.pages = len(pages)
    _write(pages, {number for numbers in faults.values() for number in numbers}, draft)


def open_pdf(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("encrypted; save a copy with no password") from error
        raise


def _read_page(file: pdfium.PdfDocument, index: int) -> tuple[Page, str | None]:
    try:
        with closing(file[index]) as page:
            if raw.FPDFPage_GetAnnotCount(page.raw):  # what is typed into a form is not yet part of the page
                raw.FPDFPage_Flatten(page.raw, raw.FLAT_NORMALDISPLAY)
        with closing(file[index]) as page:
            lines = lines_of(page)
            return Page(lines, page.get_bbox()), _fault(page, lines)
    except pdfium.PdfiumError:
        return Page([]), "damaged"


def _fault(page: pdfium.PdfPage, lines: list[Line]) -> str | None:
    text = "".join(line.text for line in lines)
    if len(_GARBLED.findall(text)) > len(text) * 0.3:
        return "its font does not say which letters it draws, so it needs text recognition (OCR)"
    boxes = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    if covered > page.get_width() * page.get_height() * _LARGE_PICTURE:
        # Text that lies on a picture is its recognised text, or else the picture is a background.
        on_top = (line for line in lines if any(box[1] <= line.y <= box[3] for box in boxes))
        return _SCAN if sum(len(line.text) for line in on_top) <= _STAMP else None
    # With no text at all, anything more than a rule or a frame may be writing.
    return _SCAN if not text and (boxes or sum(1 for _ in page.get_objects()) > 8) else None


def _write(pages: list[Page], unread: set[int], draft: Draft) -> None:
    skippable = interruptions(pages)
    for number, page in enumerate(pages, 1):
        draft.at(f"page {number}")
        body = {line for line in page.lines if skippable.get(line, 0) <= len(line.text)}
        if number in unread and not body and draft.size:
            draft.heading(f"page {number}")  # so that no quote steps over what was not read
        full = median_high([line.right - line.left for line in page.lines] or [0])
        previous = None
        for line in page.lines:
            if line in body:
                draft.write("\n" if previous and _new_paragraph(previous, line, full) else "")
                previous = line
            if line in skippable:
                draft.aside(Aside.INTERRUPTION, [(0, skippable[line])], draft.size)
            start = draft.size
            for text, raised in line.runs:
                (draft.superscript if raised else draft.write)(text)
            xs, ys = zip(
                turned(line.left, line.y - line.size / 4, -line.angle),
                turned(line.right, line.y + line.size, -line.angle),
                strict=True,
            )
            draft.regions.add(start, draft.size, number, Box(min(xs), min(ys), max(xs), max(ys)))
            draft.write("\n")


def _new_paragraph(one: Line, other: Line, full: float) -> bool:
    """After a short line that is in larger type, or has a wide gap below it. A full line was wrapped."""
    is_set_apart = one.y - other.y > one.size * 2.8 or one.size > other.size * 1.15
    return is_set_apart and one.right - one.left < full * 0.9


def _pages(numbers: list[int]) -> str:
    runs = [[page for _, page in run] for _, run in groupby(enumerate(numbers), lambda n: n[1] - n[0])]
    listed = ", ".join(str(run[0]) + f"-{run[-1]}" * (len(run) > 1) for run in runs)
    return f"page{'s' * (len(numbers) > 1)} {listed}"
