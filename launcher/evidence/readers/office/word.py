"""Word documents, with tracked changes accepted.

The XML is read directly: python-docx loses insertions and footnotes, and mammoth the clause numbers.
"""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from launcher.evidence.readers.colours import PAPER, Backdrop
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.look import UNREAD
from launcher.evidence.readers.numerals import numeral
from launcher.evidence.readers.office.drawings import has_text, write_attached
from launcher.evidence.readers.office.numbering import Numbering
from launcher.evidence.readers.office.package import Package, is_set, value
from launcher.evidence.readers.office.paints import Theme, other_edges
from launcher.evidence.readers.office.word_shapes import paper_of, text_boxes
from launcher.evidence.readers.office.word_styles import Format, Styles
from launcher.evidence.readers.symbols import in_font, sign_of
from launcher.evidence.ticks import box_of

# Deleted or moved away; formatting; the second copy of a text box; a pronunciation guide.
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "Fallback", "rt", "txbxContent"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "softHyphen": "\xad"}
_MATH = {"sup": "^", "sub": "_", "den": "/"}
_NOTES = {"footnote": "decimal", "endnote": "lowerRoman"}


def read(data: bytes, draft: Draft) -> None:
    package = Package(data, draft.job)
    document = package.part(package.main)
    body = document.find("body")
    if body is None:
        raise ValueError("it has no body")
    theme = Theme(package, package.main)
    styles = Styles(package.part("word/styles.xml"), theme)
    margins = _margins(package, body)
    paper = Format({}, paper_of(document, [margin for _, margin in margins]))
    writer = _Writer(draft, Numbering(package.part("word/numbering.xml"), styles), styles, theme)
    writer.blocks(body, None, paper)
    write_attached(package, package.main, body, "", draft)
    for kind, labels in writer.notes.items():
        notes = {note.get("id"): note for note in package.part(f"word/{kind}s.xml")}
        for key, label in list(labels.items()):
            writer.part(f"{kind} {label}", notes.get(key, Element(kind)), paper)
    for place, margin in margins:
        writer.part(place, margin, paper)
    for number, comment in enumerate(package.part("word/comments.xml"), 1):
        writer.part(f"comment {number} by {comment.get('author') or 'someone'}", comment, Format({}, PAPER))


def _margins(package: Package, body: Element) -> list[tuple[str, Element]]:
    """The headers and footers, each with its place."""
    unused = _unused_margins(package, body)
    return [
        (f"page {margin[1]}", package.part(name))
        for name in package.names
        if (margin := re.fullmatch(r"word/(header|footer)\d*\.xml", name)) and name not in unused
    ]


def _unused_margins(package: Package, body: Element) -> set[str]:
    """Word keeps the header of a first page or of even pages after it was switched off."""
    shown = {
        "default": True,
        "first": any(is_set(section, "titlePg") for section in body.iter("sectPr")),
        "even": is_set(package.part("word/settings.xml"), "evenAndOddHeaders"),
    }
    references = (*body.iter("headerReference"), *body.iter("footerReference"))
    ids = {reference.get("id") for reference in references if not shown.get(reference.get("type", "default"))}
    return {link.part for id, link in package.links(package.main).items() if id in ids}


class _Writer:
    def __init__(self, draft: Draft, numbering: Numbering, styles: Styles, theme: Theme) -> None:
        self.notes: dict[str, dict[str | None, str]] = {kind: {} for kind in _NOTES}
        self._draft = draft
        self._numbering = numbering
        self._styles = styles
        self._theme = theme
        self._paragraphs = self._tables = 0

    def part(self, place: str, element: Element, around: Format) -> None:
        if has_text(element):
            self._draft.heading(place)
            self.blocks(element, place, around)

    def blocks(self, parent: Element, place: str | None, around: Format) -> None:
        """Write paragraphs and tables. Unless they all lie at one `place`, each gets its own."""
        joined = False
        boxes: list[tuple[Element, Backdrop]] = []
        blocks = list(_find(parent, "p", "tbl"))
        for block in blocks:
            if block.tag == "tbl":
                self._table(block, place, around)
                continue
            within = self._styles.of_paragraph(block, around)
            if self._is_hidden(block, within):
                continue
            # A paragraph whose end mark was deleted runs on into the next.
            runs_on = any(block.find(f"pPr/rPr/{change}") is not None for change in ("del", "moveFrom"))
            is_written = any(text.text for text in _find(block, "t"))
            if not joined and (is_written or not runs_on):
                label = self._numbering.label(block)
                if is_written:
                    self._open(label, place)
            self._inline(block, within)
            boxes += text_boxes(block, self._theme, around.backdrop)
            joined = runs_on and (joined or is_written)
            if not runs_on and parent.tag != "tc":
                self._draft.end_paragraph()
            elif not runs_on and block is not blocks[-1]:
                self._draft.write(" ")
        for box, backdrop in boxes:
            self.part(f"{place}, text box" if place else "text box", box, Format({}, backdrop))

    def _is_hidden(self, paragraph: Element, around: Format) -> bool:
        """With its end mark, so that it takes no number either."""
        mark = paragraph.find("pPr")
        if mark is None or not self._styles.of_run(mark, around).is_hidden:
            return False
        return all(self._styles.of_run(run, around).is_hidden for run in _find(paragraph, "r"))

    def _open(self, label: str, place: str | None) -> None:
        if place:
            self._draft.paragraph(None, label)
        else:
            self._paragraphs += 1
            self._draft.paragraph(self._paragraphs, label)

    def _table(self, table: Element, place: str | None, around: Format) -> None:
        if not place:
            self._tables += 1
        rows = [row for row in _find(table, "tr") if row.find("trPr/del") is None]
        for row_number, row in enumerate(rows, 1):
            cells = [cell for cell in _find(row, "tc") if cell.find("tcPr/cellDel") is None]
            for cell_number, cell in enumerate(cells, 1):
                here = place or f"table {self._tables}, row {row_number}, cell {cell_number}"
                self._draft.at(here)
                self._draft.cell()
                edges = other_edges(row_number, len(rows), cell_number, len(cells))
                self.blocks(cell, here, self._styles.of_cell(cell, table, edges, around))
            self._draft.end_row()
        self._draft.end_paragraph()

    def _inline(self, parent: Element, around: Format) -> None:
        for child in parent:
            if child.tag == "r":
                self._run(child, around)
            elif child.tag not in _UNSEEN:
                self._draft.write(_MATH.get(child.tag, ""))
                self._inline(child, around)

    def _run(self, run: Element, around: Format) -> None:
        own = self._styles.of_run(run, around)
        text = "".join(_characters(child, own.font) for child in run)
        look = self._styles.look(own, text)
        if look.hidden:
            return
        self._draft.run(text, look)
        for kind, labels in self.notes.items():
            for note in run.findall(f"{kind}Reference"):
                label = labels.setdefault(note.get("id"), numeral(len(labels) + 1, _NOTES[kind]))
                self._draft.note_mark(label)
        for base in run.findall("ruby/rubyBase"):
            self._inline(base, around)


def _find(parent: Element, *tags: str) -> Iterator[Element]:
    """The nearest descendants with these tags, through content controls and other wrappers."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _find(child, *tags)


def _characters(element: Element, font: str) -> str:
    if element.tag == "t":
        return in_font(element.text or "", font)
    if element.tag == "sym":  # to drop an unknown one could join two numbers
        return sign_of(element.get("font", ""), int(element.get("char", "0"), 16)) or UNREAD
    if element.tag == "fldChar":
        return _field_value(element)
    return _CHARACTERS.get(element.tag, "")


def _field_value(field: Element) -> str:
    """What a box or a drop-down list of a form shows. Other fields store their result as text."""
    if (box := field.find("ffData/checkBox")) is not None:
        return box_of(is_set(box, "default" if box.find("checked") is None else "checked"))
    if (menu := field.find("ffData/ddList")) is not None:
        chosen = int(value(menu, "result") or value(menu, "default") or 0)
        return "".join(entry.get("val", "") for entry in menu.findall("listEntry")[chosen : chosen + 1])
    return ""
