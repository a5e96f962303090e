"""PDF files, read by where each word stands and by whether it can be seen."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from launcher.evidence.errors import ENCRYPTED, MAX_PAGES, TOO_MANY_PAGES, Unreadable
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.layout.furniture import Page
from launcher.evidence.readers.layout.pages import laid_out, write_pages
from launcher.evidence.readers.pdf.annotations import open_page
from launcher.evidence.readers.pdf.drawing import Drawing
from launcher.evidence.readers.pdf.scans import with_pictures_read
from launcher.evidence.readers.pdf.sight import Sight
from launcher.evidence.regions import Box

PDFIUM = threading.Lock()  # the library is not thread-safe, even across documents


def read(data: bytes, draft: Draft) -> None:
    with PDFIUM, closing(open_pdf(data)) as file:
        if len(file) > MAX_PAGES:
            raise Unreadable(TOO_MANY_PAGES)
        draft.pages = len(file)
        reader = _Reader(file, draft)
        write_pages(reader.pages(), draft)
    for number, note in reader.notes:
        draft.heading(f"note on page {number}")
        draft.write(note)
    if reader.attached:
        draft.gaps.append(f"files attached to the PDF: {reader.attached}; save them beside it")
    draft.gaps += (f"{_listed(numbers)}: {fault}" for fault, numbers in reader.faults.items())
    if not reader.faults and not draft.size:
        draft.gaps.append("no page has any text")


def open_pdf(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable(ENCRYPTED) from error
        raise


class _Reader:
    def __init__(self, file: pdfium.PdfDocument, draft: Draft) -> None:
        self._file = file
        self._job = draft.job
        self.notes: list[tuple[int, str]] = []
        self.faults: defaultdict[str, list[int]] = defaultdict(list)
        self.attached = file.count_attachments()

    def pages(self) -> Iterator[Page]:
        for number in range(1, len(self._file) + 1):
            try:
                page = self._page(number)
            except pdfium.PdfiumError:
                page = Page(number, [], unread="damaged")
            if page.unread:
                self.faults[page.unread].append(number)
            yield page

    def _page(self, number: int) -> Page:
        page, annotations = open_page(self._file, number - 1)
        self.notes += ((number, note) for note in annotations.notes)
        self.attached += annotations.attached
        with closing(page):
            drawing = Drawing(page)
            words = Sight(page, drawing).words()
            self._job.progress = (number, len(self._file))
            words, unread = with_pictures_read(page, drawing, words, self._job)
            lines = laid_out(words + annotations.ticks, drawing.rules)
            return Page(number, lines, Box(*page.get_bbox()), unread)


def _listed(numbers: list[int]) -> str:
    """Page numbers, with each run of them as a range."""
    ranges = []
    for _, run in groupby(enumerate(numbers), lambda entry: entry[1] - entry[0]):
        first, *rest = (number for _, number in run)
        ranges.append(f"{first}-{rest[-1]}" if rest else str(first))
    return f"{'pages' if len(numbers) > 1 else 'page'} {', '.join(ranges)}"
