"""Verify a quote in one document."""

import csv
import re
from collections.abc import Iterator
from functools import cached_property

from launcher.evidence.cells import reads_as_row
from launcher.evidence.document import Document
from launcher.evidence.edges import fault_at_edges
from launcher.evidence.folding import BONE_SIZES, UNSPACED, same_words, skeleton, with_hard_breaks
from launcher.evidence.passages import Passage, passage_at
from launcher.evidence.rows import BAR
from launcher.evidence.verdicts import Reason, Verdict
from launcher.evidence.views import Span, View

_MESSAGES = {
    Reason.FOUND: "found",
    Reason.EMPTY: "the quote is empty",
    Reason.TRIVIAL: "the quote is too slight to prove anything; quote a whole phrase",
    Reason.CUT_WORD: "the quote starts or ends inside a word; quote the whole word",
    Reason.CUT_NUMBER: "the quote starts or ends inside a number; quote it whole, with its sign and scale",
    Reason.CUT_NEGATION: "the quote leaves out a negation that stands next to it; quote that too",
    Reason.CUT_CELL: "the quote cuts a cell of a table, or runs two together; quote whole cells, with |",
    Reason.UNTICKED: "the box that belongs to these words is not ticked; to quote them as such, keep the box",
    Reason.STRUCK_OUT: "the source has struck these words out; to quote them as such, keep the ~~ marks",
}
_RECOGNISED = "found in text that was recognised from a picture (OCR); check it against the page"
_FILLER = re.compile(
    r"(?:\W*\b(?:an?|and|any|are|as|at|be|been|by|for|from|has|have|in|is|it|its|not|of|on|or|shall|such"
    r"|that|the|there|these|this|to|was|were|which|will|with)\b)+\W*",
    re.I,
)
HEAVY = re.compile(f"[{UNSPACED}]")  # one such character says as much as two letters
_LEAST_LETTERS = 6


class Quote:
    """A quote, folded once for all the documents that it is held against."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()
        self.skeleton = skeleton(text)

    @cached_property
    def slight(self) -> bool:
        """Whether it could be found in nearly any text."""
        bones = self.skeleton.decode()
        if re.search(r"\d", bones) and len("".join(self.text.split())) >= 3:
            return False
        weight = sum(map(str.isalnum, bones)) + len(HEAVY.findall(bones))
        return weight < _LEAST_LETTERS or bool(_FILLER.fullmatch(self.text))

    def spans(self, document: Document) -> Iterator[Span]:
        """Where the document has the same words, whatever stands next to them. Spans may repeat."""
        if self.slight and sum(map(str.isalnum, self.text)) < 2:
            return
        # A whole cell of a table says something, however short it is.
        fence = BAR.encode() if self.slight else b""
        yield from self._spans_in(document.views + document.as_typed, fence)
        if document.delimiter in self.text and BAR in document.text and (row := self._as_row(document)):
            yield from row.spans(document)

    def judged(self, document: Document) -> Iterator[tuple[Span, Reason]]:
        for span in self.spans(document):
            yield span, fault_at_edges(document, *span) or Reason.FOUND
        if self.slight or not document.unbarred:
            return
        for span in Quote(self.text.replace(BAR, " "))._spans_in(document.unbarred):
            if reads_as_row(document, *span, self.text):
                yield span, fault_at_edges(document, *span) or Reason.FOUND
            else:
                yield span, Reason.CUT_CELL

    def passages(self, document: Document) -> Iterator[Passage]:
        return (passage_at(document, *span) for span, why in self.judged(document) if why is Reason.FOUND)

    def _spans_in(self, views: tuple[View, ...], fence: bytes = b"") -> Iterator[Span]:
        for view in views:
            for hit in view.find(fence + self.skeleton + fence):
                at = hit + len(fence)
                start, end = self._with_dashes(view.text, *view.from_skeleton(at, at + len(self.skeleton)))
                if same_words(with_hard_breaks(view.text, start, end), self.text):
                    yield view.to_source(start, end)

    def _with_dashes(self, text: str, start: int, end: int) -> Span:
        """Widen a span by as many dashes as the quote begins and ends with, which its skeleton lacks."""
        if BONE_SIZES[self.text[0]] and BONE_SIZES[self.text[-1]]:
            return start, end
        return (
            start - _dashes(self.text, text[max(0, start - len(self.text) - 80) : start][::-1]),
            end + _dashes(self.text[::-1], text[end : end + len(self.text) + 80]),
        )

    def _as_row(self, document: Document) -> "Quote | None":
        """Cells that were copied from a spreadsheet, or from the lines of a CSV file, as we write them."""
        if BAR in self.text or re.fullmatch(r"[^,]*\d(,\d{3})+\b[^,]*", self.text):  # 1,200 is not two cells
            return None
        try:
            rows = list(csv.reader(self.text.splitlines(keepends=True), delimiter=document.delimiter))
        except csv.Error:
            return None
        if all(len(row) < 2 for row in rows):
            return None
        return Quote(f"{BAR}\n{BAR}".join(BAR.join(row).rstrip(BAR) for row in rows if row))


def verify(document: Document, quote: str) -> Verdict:
    """Is the quote in this document? The first occurrence that stands on its own is returned."""
    if document.unreadable:
        return Verdict(Reason.UNREADABLE, f"{document.name} cannot be read: {document.unreadable}")
    sought = Quote(quote)
    cut = None
    for span, reason in sought.judged(document):
        if reason is Reason.FOUND:
            passage = passage_at(document, *span)
            return Verdict(reason, _RECOGNISED if passage.recognised else _MESSAGES[reason], passage)
        cut = cut or Verdict(reason, _MESSAGES[reason], nearest=passage_at(document, *span))
    if sought.slight and not cut:
        reason = Reason.TRIVIAL if sought.text else Reason.EMPTY
        return Verdict(reason, _MESSAGES[reason])
    return cut or _miss(document, sought)


def occurrences(document: Document, quote: str) -> list[Passage]:
    """Every place where the quote verifies, in the order of the text."""
    by_start = {passage.start: passage for passage in Quote(quote).passages(document)}
    return [by_start[start] for start in sorted(by_start)]


def _miss(document: Document, quote: Quote) -> Verdict:
    from launcher.evidence.nearest import difference, nearest_span  # slow to load

    message = f"the quote is not in {document.name}"
    span = nearest_span(document, quote.skeleton)
    nearest = passage_at(document, *span) if span else None
    if nearest:
        message += f": {difference(quote.text, nearest.original)}"
    if document.gaps:
        message += f". Part of the file cannot be read ({document.problem})"
    return Verdict(Reason.NOT_FOUND, message, nearest=nearest)


def _dashes(quote: str, outside: str) -> int:
    """How far into `outside` one must go to meet the dashes that `quote` starts with."""
    wanted = taken = 0
    for char in quote:
        if BONE_SIZES[char]:
            break
        wanted += _is_dash(char)
    for length, char in enumerate(outside, 1):
        if not wanted or BONE_SIZES[char]:
            break
        if _is_dash(char):
            wanted, taken = wanted - 1, length
    return taken


def _is_dash(char: str) -> bool:
    return char.isprintable() and not char.isspace()
