"""A span of a document, with its place and the sentence around it."""

import re
from dataclasses import dataclass

from launcher.evidence.document import Aside, Document
from launcher.evidence.rows import BAR, Row, cells_of
from launcher.evidence.views import View

_REACH = 2_000  # of a sentence on each side, in text that has no full stops, such as a log
_LONGEST_ROW = 10_000  # characters; a longer one only lays out a page
_ABBREVIATIONS = (
    "Mr Mrs Ms Dr Prof St Jr No Nos Art Arts art Sec sec para Fig Inc Ltd Co Corp Pty Vol vs cf pp approx "
    "Jan Feb Aug Sept Oct Nov Dec"
)
_NO_ABBREVIATION = "".join(rf"(?<!\b{word}\.)" for word in ["[A-Za-z]", *_ABBREVIATIONS.split()])
# A semicolon or a colon ends nothing: the exception so often comes after it.
# The pattern opens with one class of characters, which lets the engine skip to them.
_SENTENCE_END = re.compile(
    r"[。！？.!?\n](?:"
    r"(?<=[。！？])[”’」』）]*"
    rf"|(?<=[.!?]){_NO_ABBREVIATION}(?<!\n\d\.)[\"'”’)\]]*(?=\s+[^\sa-z])"
    r"|(?<=[^:;,：；，\n]\n)(?<!\bor\n)(?<!\band\n)[ \t]*\n(?!\s*[a-z])"
    rf"|(?<=\{BAR}\n)|(?<=\n)(?=\{BAR}))"
)


@dataclass(frozen=True)
class Passage:
    source: str
    place: str
    start: int
    end: int
    original: str
    """The source's own characters: `document.text[start:end]`."""
    sentence: str
    """The whole sentences, or the row of a table, around `original`."""
    before: str = ""
    after: str = ""
    """What `sentence` holds on each side of this very occurrence."""
    row: Row | None = None
    """The row of a table in which the passage starts."""
    page: int | None = None
    """The page on which it starts, if that can be shown as a picture."""
    recognised: bool = False
    """Whether any of it comes from text recognition, and so may be misread."""


def passage_at(document: Document, start: int, end: int) -> Passage:
    original = document.text[start:end]
    first, last = _lead(*document.view_at(start)), _tail(*document.view_at(end - 1))
    before = _flowing(document, first, start + 1)[:-1].lstrip()
    after = _flowing(document, end - 1, last)[1:].rstrip()
    return Passage(
        source=document.name,
        place=document.place(start),
        start=start,
        end=end,
        original=original,
        sentence=(before + original + after).strip(),
        before=before,
        after=after,
        row=_row(document, start, end),
        page=next((page for page, _ in document.regions.within(start, end)), None),
        recognised=document.is_recognised(start, end),
    )


def _row(document: Document, start: int, end: int) -> Row | None:
    row = document.row_at(start)
    if not row or row.end - row.start > _LONGEST_ROW:
        return None
    text = document.text
    cells = cells_of(text[row.start : row.end])
    header = cells_of(text[slice(*row.header)]) if row.header else ()
    first, last = (min(text.count(BAR, row.start, edge), len(cells)) - 1 for edge in (start + 1, end - 1))
    return Row(cells, header, first, max(first, last))


def _lead(view: View, first: int) -> int:
    """Where, in the source, the sentence with this character starts."""
    begin = max(0, first - _REACH)
    for reach in (_REACH // 8, _REACH):  # most sentences are short
        stops = _SENTENCE_END.finditer(view.text, max(0, first - reach), first + 8)
        if ends := [stop.end() for stop in stops if stop.end() <= first]:
            begin = ends[-1]
            break
    return view.to_source(begin, first + 1)[0]


def _tail(view: View, last: int) -> int:
    """Where, in the source, the sentence with this character ends."""
    limit = min(len(view.text), last + _REACH)
    stops = _SENTENCE_END.finditer(view.text, max(0, last - 3), limit)
    return view.to_source(last, next((stop.end() for stop in stops if stop.end() > last), limit))[1]


def _flowing(document: Document, start: int, end: int) -> str:
    """`text[start:end]`, less a page footer or the like that interrupts it."""
    if Aside.INTERRUPTION in document.asides:
        view = document.views[1]
        first, last = view.from_source(start), view.from_source(end - 1)
        if first is not None and last is not None:
            return view.text[first : last + 1]
    return document.text[start:end]
