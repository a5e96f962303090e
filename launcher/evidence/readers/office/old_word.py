"""Documents in the format of Word 97 to 2003. The clause numbers are anydoc's."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import cycle, groupby

from launcher.evidence.errors import Unreadable
from launcher.evidence.readers import COMPOUND_FILE
from launcher.evidence.readers.colours import PAPER, Backdrop
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.look import Run
from launcher.evidence.readers.office.blocks import Block, Content, NoteMark, Paragraph, Table, paragraphs_in
from launcher.evidence.readers.office.converted import converted
from launcher.evidence.readers.office.old_word_file import Index, Stretch, WordFile, number
from launcher.evidence.readers.office.old_word_looks import Code, Looks, behind_cell, is_on
from launcher.evidence.readers.office.old_word_shapes import Shapes

_FIELD_START, _FIELD_RESULT, _FIELD_END = "\x13\x14\x15"
_PICTURE, _NOTE_MARK, _CELL_END = "\x01\x02\x07"
_PARAGRAPH_ENDS = ("\r", _CELL_END, "\x0c")
_PIECE = re.compile(r"[\x01\x02\x07\x0c\r\x13-\x15]|[^\x01\x02\x07\x0c\r\x13-\x15]+")
_CONTROLS = dict.fromkeys(range(32), "") | {9: "\t", 11: "\n", 14: "\n", 30: "-", 31: "\xad"}
_NOTES = {
    "footnote": (Index.FOOTNOTE_MARKS, Index.FOOTNOTES),
    "endnote": (Index.ENDNOTE_MARKS, Index.ENDNOTES),
}
_BOXES = {"box": Index.BOXES, "box in margin": Index.BOXES_IN_MARGINS}
_SEPARATORS = 6  # the story of the margins opens with the lines that set notes apart
_MARGINS = ("even header", "odd header", "even footer", "odd footer", "first header", "first footer")

_Stretches = list[Stretch]  # of one paragraph. The last is its end mark, which holds its properties.


def read(data: bytes, draft: Draft) -> None:
    if not data.startswith(COMPOUND_FILE):
        raise Unreadable("not in the format of Word 97 to 2003; save it as DOCX or PDF")
    numbered = converted(data, "doc")
    reader = _Reader(WordFile(data))
    body = reader.body()
    _copy_labels(paragraphs_in(body), paragraphs_in(numbered.body))
    Content(body, list(reader.parts()), reader.shapes.pictures).write(draft)


class _Reader:
    def __init__(self, file: WordFile) -> None:
        self._file = file
        self._looks = Looks(file)
        self.shapes = Shapes(file)
        self._marks = {  # the kind and the number of the note that each mark stands for, by where it stands
            start: (kind, index)
            for kind, (marks, _) in _NOTES.items()
            for index, (start, _, _) in enumerate(file.entries(marks, 2), 1)
        }
        self._hidden_notes: set[tuple[str, int]] = set()

    def body(self) -> list[Block]:
        return self._story("body", 0, self._file.stories["body"][1], self.shapes.paper)

    def parts(self) -> Iterator[tuple[str, list[Block]]]:
        file, paper = self._file, self.shapes.paper
        for story, table in _BOXES.items():
            for start, end, box in file.entries(table, 22)[:-1]:
                yield "text box", self._story(story, start, end, self.shapes.behind_box(number(box[14:18])))
        for kind, (_, table) in _NOTES.items():
            for index, (start, end, _) in enumerate(file.entries(table, 0)[:-1], 1):
                if (kind, index) not in self._hidden_notes:
                    yield f"{kind} {index}", self._story(kind, start, end, paper)
        shown = file.shown_margins()
        for (start, end, _), margin in zip(file.entries(Index.MARGINS, 0)[_SEPARATORS:-1], cycle(_MARGINS)):
            pages, kind = margin.split()
            if pages in shown:
                yield f"page {kind}", self._story("margin", start, end, paper)
        for index, (start, end, _) in enumerate(file.entries(Index.COMMENTS, 0)[:-1], 1):
            yield f"comment {index}", self._story("comment", start, end, PAPER)

    def _story(self, story: str, start: int, end: int, behind: Backdrop) -> list[Block]:
        first, last = self._file.stories[story]
        paragraphs: list[_Stretches] = [[]]
        for stretch in self._shown(first + start, min(last, first + end)):
            paragraphs[-1].append(stretch)
            runs_on = stretch.text != _CELL_END and is_on(stretch.letters, Code.DELETED)
            if stretch.text in _PARAGRAPH_ENDS and not runs_on:
                paragraphs.append([])
        return self._blocks(list(filter(None, paragraphs)), 0, behind)

    def _shown(self, start: int, end: int) -> Iterator[Stretch]:
        """The text less the codes of its fields, with each mark as a stretch of its own."""
        in_code: list[bool] = []  # for each open field
        for whole in self._file.stretches(start, end):
            for piece in _PIECE.finditer(whole.text):
                stretch = whole._replace(start=whole.start + piece.start(), text=piece[0])
                if stretch.text == _FIELD_START:
                    in_code.append(True)
                elif stretch.text == _FIELD_RESULT:
                    in_code[-1:] = [False]
                elif stretch.text == _FIELD_END:
                    del in_code[-1:]
                elif not any(in_code):
                    yield stretch
                elif value := self._looks.form_value(stretch):
                    yield stretch._replace(text=value)

    def _blocks(self, paragraphs: list[_Stretches], depth: int, behind: Backdrop) -> list[Block]:
        blocks: list[Block] = []
        for is_table, group in groupby(paragraphs, lambda paragraph: _depth(paragraph[-1]) > depth):
            if is_table:
                blocks.append(self._table(list(group), depth + 1, behind))
            else:
                blocks += (self._paragraph(paragraph, behind) for paragraph in group)
        return blocks

    def _table(self, paragraphs: list[_Stretches], depth: int, behind: Backdrop) -> Table:
        """A row is described by the mark that ends it, after its cells."""
        rows: list[list[list[Block]]] = []
        cells: list[list[_Stretches]] = [[]]
        for paragraph in paragraphs:
            end = paragraph[-1]
            is_own = _depth(end) == depth
            if is_own and (is_on(end.paragraph, Code.ENDS_ROW) or is_on(end.paragraph, Code.ENDS_INNER_ROW)):
                rows.append(self._row(cells, end, depth, behind))
                cells = [[]]
                continue
            cells[-1].append(paragraph)
            if is_own and (end.text == _CELL_END or is_on(end.paragraph, Code.ENDS_INNER_CELL)):
                cells.append([])
        if any(cells):
            rows.append(self._row(cells, paragraphs[-1][-1], depth, behind))
        return Table(rows)

    def _row(
        self, cells: list[list[_Stretches]], end: Stretch, depth: int, behind: Backdrop
    ) -> list[list[Block]]:
        return [
            self._blocks(cell, depth, behind_cell(end.paragraph, column, behind))
            for column, cell in enumerate(filter(None, cells))
        ]

    def _paragraph(self, stretches: _Stretches, behind: Backdrop) -> Paragraph:
        end = stretches[-1]
        behind = self._looks.behind_paragraph(end, behind)
        content: list[Run | NoteMark] = []
        for stretch in stretches:
            text, look = self._looks.run(stretch, end.style, behind)
            note = self._marks.get(stretch.start)
            if note and look.hidden:
                self._hidden_notes.add(note)
            elif note and stretch.text == _NOTE_MARK:
                content.append(NoteMark(str(note[1])))
            elif stretch.text == _PICTURE and Code.DATA_OFFSET in stretch.letters and not look.hidden:
                self.shapes.add_inline(number(stretch.letters[Code.DATA_OFFSET]))
            content.append((text.translate(_CONTROLS), look))
        return Paragraph(content)


def _depth(end: Stretch) -> int:
    """In how many tables a paragraph lies."""
    depth = number(end.paragraph.get(Code.TABLE_DEPTH, b""))
    return depth or int(is_on(end.paragraph, Code.IN_TABLE))


def _copy_labels(paragraphs: list[Paragraph], numbered: list[Paragraph]) -> None:
    labels: defaultdict[str, deque[str]] = defaultdict(deque)
    for twin in numbered:
        labels[_letters(twin)].append(twin.label)
    for paragraph in paragraphs:
        if waiting := labels[_letters(paragraph)]:
            paragraph.label = waiting.popleft()


def _letters(paragraph: Paragraph) -> str:
    """Hidden ones too, since anydoc gives those."""
    return "".join(char for text, _ in paragraph.runs for char in text if char.isalnum())
