"""Where a quote may begin and end in a table."""

import re

from launcher.evidence.document import Aside, Document
from launcher.evidence.folding import UNSPACED, skeleton
from launcher.evidence.rows import BAR, is_figure

_LONGEST_LABEL = 60  # bytes: some ten words, or twenty Chinese characters
_CLAUSE_END = re.compile(r"[。；，！？]|[a-z][.;!?] ")
_ENDS_IN_LETTER = re.compile(r"[^\W\d_]{2}\s*\Z|[非不]\Z")
_UNSPACED_PAIR = re.compile(rf"[{UNSPACED}]\n?[{UNSPACED}]")
_DIGIT = re.compile(r"\d")
_NO_AMOUNT = re.compile(r"[-–—$€£¥%]+|n/?a", re.I)


def cuts_label(document: Document, start: int, end: int) -> bool:
    """Whether a span clips a label into another, as 负债合计 is clipped from 流动负债合计."""
    if not document.rows:
        return False
    first, *others = document.text[start:end].split(BAR)
    lead, tail = _lead(document, start), _tail(document, end)
    if first.strip() and _ENDS_IN_LETTER.search(lead) and _is_label(lead + first):
        is_end_of_label = not tail.strip() and _UNSPACED_PAIR.match(lead.rstrip()[-1] + first[0])
        if others or is_end_of_label:
            return True
    if not others or _DIGIT.search(last := others[-1]):
        return False
    return bool(_UNSPACED_PAIR.match(last[-1:] + tail)) and _is_label(last + tail)


def runs_out_of_table(document: Document, start: int, end: int) -> bool:
    """Whether a span takes the end of a row and the line below it, as if that were one more cell."""
    return not _opens_row(document, start) and not document.row_at(end - 1)


def reads_as_row(document: Document, start: int, end: int, quote: str) -> bool:
    """Whether a quote that lacks some of a span's bars still says what the table says."""
    cells = _filled(document.text[start:end])
    if BAR in quote:  # it may leave out the empty cells
        quoted = re.split(r"\|\s*\n\s*\||\|", quote.strip().strip(BAR))
        own = _filled(_without_repeats(document, start, end))
        is_same = any(list(map(skeleton, quoted)) == list(map(skeleton, each)) for each in (cells, own))
        return is_same and _keeps_rows(document, start, end)
    if len(cells) < 2 or _lead(document, start).strip() or not _keeps_rows(document, start, end):
        return False
    tail = _tail(document, end)
    if re.search(r"\w", tail) and _is_label(cells[-1] + tail):
        return False
    if _opens_row(document, start) or _is_label_with_values(cells):
        return True
    # The first cell may span several rows, so that a reader takes it for no part of this one.
    row = document.row_at(start)
    may_be_header = row is not None and not row.header
    is_mostly_figures = sum(map(is_figure, cells)) * 2 >= len(cells)
    return len(cells) > 2 and (may_be_header or is_mostly_figures) and _closes_row(document, end)


def _filled(text: str) -> list[str]:
    return [cell.strip() for cell in text.split(BAR) if cell.strip()]


def _keeps_rows(document: Document, start: int, end: int) -> bool:
    """Whether a span lies in one row, or else takes each of its rows whole."""
    first, last = document.row_at(start), document.row_at(end - 1)
    if first and first is last:
        return True
    return _opens_row(document, start) and _closes_row(document, end)


def _opens_row(document: Document, start: int) -> bool:
    row = document.row_at(start)
    if not row:
        return True
    return not _without_repeats(document, row.start, start).strip(f"{BAR} ")


def _without_repeats(document: Document, start: int, end: int) -> str:
    """A span's text, less the cells within it that reach down from a higher row."""
    text = ""
    for first, last in document.asides.get(Aside.REPEATED, ()):
        if start <= first and last <= end:
            text += document.text[start:first]
            start = last
    return text + document.text[start:end]


def _closes_row(document: Document, end: int) -> bool:
    row = document.row_at(end - 1)
    return not row or not _without_repeats(document, end, row.end).strip(f"{BAR} \n")


def _is_label_with_values(cells: list[str]) -> bool:
    label, *values = cells
    if len(values) == 1 and label.endswith((":", "：")):
        return True
    return not is_figure(label) and all(is_figure(value) or _NO_AMOUNT.fullmatch(value) for value in values)


def _lead(document: Document, start: int) -> str:
    """What a cell holds before an offset."""
    row = document.row_at(start)
    return document.text[row.start : start].rpartition(BAR)[2] if row else ""


def _tail(document: Document, end: int) -> str:
    row = document.row_at(end - 1)
    return document.text[end : row.end].partition(BAR)[0] if row else ""


def _is_label(cell: str) -> bool:
    return len(cell.strip().encode(errors="replace")) <= _LONGEST_LABEL and not _CLAUSE_END.search(cell)
