"""Paragraphs and tables as a library hands them over, and how they are written into a draft."""

from dataclasses import dataclass, field

from launcher.evidence.readers import include_pictures
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.look import Run


@dataclass(frozen=True)
class NoteMark:
    label: str


@dataclass
class Paragraph:
    content: list[Run | NoteMark]
    label: str = ""
    """Its automatic number."""

    @property
    def runs(self) -> list[Run]:
        return [piece for piece in self.content if not isinstance(piece, NoteMark)]

    @property
    def text(self) -> str:
        """What shows of it."""
        return "".join(text for text, look in self.runs if not look.hidden and not look.blank)


@dataclass
class Table:
    rows: list[list[list["Block"]]]


Block = Paragraph | Table


@dataclass
class Content:
    body: list[Block] = field(default_factory=list)
    parts: list[tuple[str, list[Block]]] = field(default_factory=list)
    """Notes, comments, headers and text boxes, each with its place."""
    pictures: list[bytes] = field(default_factory=list)

    def write(self, draft: Draft) -> None:
        _write_body(self.body, draft)
        written = set()  # each section of a document may repeat the same header
        for place, blocks in self.parts:
            text = "".join(paragraph.text for paragraph in paragraphs_in(blocks)).strip()
            if text and (place, text) not in written:
                written.add((place, text))
                draft.heading(place)
                _write_part(blocks, draft)
        include_pictures(self.pictures, "", draft)


def paragraphs_in(blocks: list[Block]) -> list[Paragraph]:
    paragraphs = []
    for block in blocks:
        if isinstance(block, Paragraph):
            paragraphs.append(block)
        else:
            paragraphs += (each for row in block.rows for cell in row for each in paragraphs_in(cell))
    return paragraphs


def _write_body(blocks: list[Block], draft: Draft) -> None:
    paragraphs = tables = 0
    for block in blocks:
        if isinstance(block, Table):
            tables += 1
            _write_table(block, f"table {tables}", draft)
        elif block.text.strip():
            paragraphs += 1
            _write_paragraph(block, paragraphs, draft)
        draft.end_paragraph()


def _write_part(blocks: list[Block], draft: Draft) -> None:
    for block in blocks:
        if isinstance(block, Table):
            _write_table(block, None, draft)
        else:
            _write_paragraph(block, None, draft)
        draft.end_paragraph()


def _write_table(table: Table, place: str | None, draft: Draft) -> None:
    for row_number, row in enumerate(table.rows, 1):
        for cell_number, cell in enumerate(row, 1):
            if place:
                draft.at(f"{place}, row {row_number}, cell {cell_number}")
            draft.cell()
            for index, block in enumerate(cell):
                if isinstance(block, Table):
                    _write_table(block, None, draft)
                    continue
                if index:
                    draft.write(" ")
                _write_paragraph(block, None, draft)
        draft.end_row()


def _write_paragraph(paragraph: Paragraph, number: int | None, draft: Draft) -> None:
    draft.paragraph(number, paragraph.label)
    for piece in paragraph.content:
        if isinstance(piece, NoteMark):
            draft.note_mark(piece.label)
        else:
            draft.run(*piece)
