"""A document while a reader writes it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from launcher.evidence.document import STRIKE, Aside, Document, Section
from launcher.evidence.errors import MAX_NESTING, OverLimit
from launcher.evidence.folding import NOTE_MARK, RAISED
from launcher.evidence.readers.job import Job
from launcher.evidence.readers.look import BLACKED_OUT, PLAIN, UNREAD, Look, Run
from launcher.evidence.regions import Regions
from launcher.evidence.rows import BAR, Headers, RowSpan
from launcher.evidence.views import Span

_LINES_SECTION = 10_000  # characters; bounds the counting that one place takes
_BAR_IN_CELL = "｜"
_TAIL = 10  # characters; enough to tell what a raised figure stands on
_DOUBTFUL = f"text that a colour, a shape or a condition may hide or strike, read as {UNREAD}; save it as PDF"
_RAISE = str.maketrans("0123456789-−+", RAISED + "⁻⁻⁺")
_LOWER = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# A sentence that is wrapped in a comment or a quoted reply has the same marker on each line. A marker
# that opens such a block is never stepped over: it is what tells dead code from live, and who spoke.
_REPEATED_MARKER = re.compile(
    r"^[ \t]*+(>(?: ?>)*+|(?:#++|//[/!]?|--|\*)(?=\s)).*\n(?=([ \t]*\1)(?! ?>)(?:\s|[^\W\d]))", re.M
)


class Draft:
    def __init__(self, name: str, job: Job | None = None, depth: int = 0) -> None:
        self.name = name
        self.job = job or Job()
        self.depth = depth  # how many files it lies within
        self.delimiter = "\t"
        self.gaps: list[str] = []
        self.struck: list[Span] = []
        self.recognised: list[Span] = []
        self.regions = Regions()
        self.pages = 0
        self.size = 0
        self._typed: list[tuple[int, str]] = []
        self._rows: list[RowSpan] = []
        self._headers = Headers()
        self._open_row: tuple[int, int] | None = None  # where it starts, in the text and in the parts
        self._parts: list[str] = []
        self._tail = ""
        self._sections: list[Section] = []
        self._asides: defaultdict[Aside, list[Span]] = defaultdict(list)

    def inner(self, name: str) -> "Draft":
        """A draft for a file within this one, such as an attachment."""
        if self.depth >= MAX_NESTING:
            raise OverLimit(f"files within files, more than {MAX_NESTING} deep")
        return Draft(name, self.job, self.depth + 1)

    def paragraph(self, number: int | None, label: str) -> None:
        """Start one, with its automatic label. One that has a number is a place of its own."""
        if number:
            self.at(
                f"paragraph {number}, numbered {label}" if re.search(r"\w", label) else f"paragraph {number}"
            )
        if label:
            self.write(f"{label} ", Aside.MARK)

    def run(self, text: str, look: Look) -> None:
        if look.hidden or not text:
            return
        if look.blank:
            self.write("" if self._tail[-1:].isspace() else " ")
        elif look.blacked_out:
            self.write(re.sub(r"\S", BLACKED_OUT, text))
        elif look.doubtful and text.strip():
            self.name_gap(_DOUBTFUL)
            self.write(re.sub(r"\S", UNREAD, text))
        elif look.struck and text.strip():
            self.strike(text)
        elif look.raised:
            self.superscript(text)
        elif look.lowered:
            self.subscript(text)
        elif look.capitals:
            self.capitals(text)
        else:
            self.write(text)

    def name_gap(self, gap: str) -> None:
        if gap not in self.gaps:
            self.gaps.append(gap)

    def at(self, place: str) -> None:
        """What is written next lies at this place."""
        self._sections.append(Section(self.size, place))

    def write(self, text: str, aside: Aside | None = None) -> None:
        if aside and text:
            self.aside(aside, [(self.size, self.size + len(text))])
        self._append(text.replace(BAR, _BAR_IN_CELL) if self._open_row else text)

    def _append(self, text: str) -> None:
        self._parts.append(text)
        self._tail = (self._tail + text[-_TAIL:])[-_TAIL:]
        self.size += len(text)

    def aside(self, kind: Aside, spans: Iterable[Span], base: int = 0) -> None:
        self._asides[kind] += ((base + start, base + end) for start, end in spans)

    def superscript(self, text: str) -> None:
        """Raised figures stay raised, so that 10² is never 102. The mark of a note may be left out."""
        if text.strip("0123456789-−+, "):
            is_note = re.match(r"[\[*†‡①-⑳]|[\d,]+–\d", text)
            if self._tail[-1:].isdigit() and re.match(r"-?\d|[i-nx-z]\b", text):
                text = f"^{text}"  # a power such as 1.5 or n, which cannot be written raised
        else:
            text, base = text.translate(_RAISE), self._tail.rstrip(RAISED)
            is_note = NOTE_MARK.match(base + text.lstrip(", "), len(base))
        self.write(text, Aside.MARK if is_note else None)

    def note_mark(self, label: str) -> None:
        self.write(label.translate(_RAISE) if label.isdecimal() else f"[{label}]", Aside.MARK)

    def subscript(self, text: str) -> None:
        """H2O may be typed so, but lowered figures must not join the number before them."""
        self.write(text.translate(_LOWER) if self._tail[-1:].isdecimal() else text)

    def strike(self, text: str) -> None:
        """Words that are struck out must not read as if they stood."""
        start = self.size + len(STRIKE)
        if self.struck and self.struck[-1][1] + len(STRIKE) == self.size:  # the stroke goes on
            start = self.struck.pop()[0]
            self.size -= len(self._parts.pop())
        else:
            self._append(STRIKE)
        self.write(text)
        self.struck.append((start, self.size))
        self._append(STRIKE)

    def capitals(self, text: str) -> None:
        """Capitals that only formatting makes. The text may be quoted as it shows, or as it was typed."""
        shown = "".join(char if len(char.upper()) > 1 else char.upper() for char in text)
        if shown != text and BAR not in text:
            self._typed.append((self.size, text))
        self.write(shown)

    def end_paragraph(self) -> None:
        if self.size and not self._tail.endswith("\n\n"):
            self.write("\n" if self._tail.endswith("\n") else "\n\n")

    def heading(self, place: str) -> None:
        """Start a part of its own, such as a footnote or a sheet. No quote runs over the heading unseen."""
        self.end_paragraph()
        self.at(place)
        self.write(f"[{place}]\n\n")

    def lines(self, text: str) -> None:
        self.aside(
            Aside.INTERRUPTION, (match.span(2) for match in _REPEATED_MARKER.finditer(text)), self.size
        )
        line = 1
        for start in range(0, len(text), _LINES_SECTION):
            self._sections.append(Section(self.size + start, "", "lines", line))
            line += text.count("\n", start, start + _LINES_SECTION)
        self.write(text)

    def cell(self) -> None:
        """Open a cell, and its row if it is the first. Bars keep a quote from running two cells together."""
        if self._open_row is None:
            self._open_row = (self.size, len(self._parts))
            self._append(f"{BAR} ")
        else:
            self._append(f" {BAR} ")

    def end_row(self, after_blank: bool = False, inferred: bool = False) -> None:
        if self._open_row is None:
            return
        self._append(f" {BAR}\n")
        start, first_part = self._open_row
        header = self._headers.of(start, "".join(self._parts[first_part:]), after_blank)
        self._rows.append(RowSpan(start, self.size, header, inferred))
        self._open_row = None

    def sheet_row(self, label: str, number: int, cells: Sequence[Sequence[Run]]) -> None:
        """A row whose cells have addresses."""
        filled = max((index + 1 for index, cell in enumerate(cells) if cell), default=0)
        if not filled:
            return
        after_blank = bool(self._sections) and self._sections[-1].number != number - 1
        self._sections.append(Section(self.size, label, "cells", number))
        is_plain = all(look == PLAIN for cell in cells for _, look in cell)
        if is_plain:  # as nearly every row of a large sheet is; it is written in one step
            texts = (
                "".join([text for text, _ in cell]).replace(BAR, _BAR_IN_CELL) for cell in cells[:filled]
            )
            self.cell()
            self._append(f" {BAR} ".join(texts))
        else:
            for cell in cells[:filled]:
                self.cell()
                for text, look in cell:
                    self.run(text, look)
        self.end_row(after_blank)

    def written_row(self, start: int, text: str) -> None:
        """Note a row that a file spells out with bars of its own."""
        self._rows.append(RowSpan(start, start + len(text), self._headers.of(start, text, False)))

    def include(self, part: Document) -> None:
        """Append a document within this one, such as an attachment."""
        if part.problem:
            self.gaps.append(f"{part.name}: {part.problem}")
        if part.text:
            self.heading(part.name)
            self._sections += (
                section._replace(start=self.size + section.start, label=f"{part.name}, {section.label}")
                for section in part.sections
            )
            for kind, spans in part.asides.items():
                if kind is not Aside.STRUCK:
                    self.aside(kind, spans, self.size)
            self.struck += (_moved(span, self.size) for span in part.struck)
            self._typed += ((self.size + start, text) for start, text in part.typed)
            self.recognised += (_moved(span, self.size) for span in part.recognised)
            for start, end, header, inferred in part.rows:
                self._rows.append(
                    RowSpan(*_moved((start, end), self.size), header and _moved(header, self.size), inferred)
                )
            self.write(part.text)

    def finish(self) -> Document:
        text = "".join(self._parts)
        self.aside(Aside.STRUCK, ((start - len(STRIKE), end + len(STRIKE)) for start, end in self.struck))
        if self.gaps and not text.strip():
            return Document(self.name, unreadable="; ".join(self.gaps), pages=self.pages)
        return Document(
            name=self.name,
            text=text,
            gaps=tuple(self.gaps),
            sections=tuple(self._sections),
            asides={kind: spans for kind, spans in self._asides.items() if spans},
            delimiter=self.delimiter,
            struck=tuple(self.struck),
            typed=tuple(self._typed),
            rows=tuple(self._rows),
            recognised=tuple(self.recognised),
            regions=self.regions,
            pages=self.pages,
        )


def _moved(span: Span, by: int) -> Span:
    return span[0] + by, span[1] + by
