"""Word documents, with tracked changes accepted.

The XML is read directly: python-docx loses insertions and footnotes, and mammoth the clause numbers.
"""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.look import BLACKED_OUT
from launcher.evidence.readers.numerals import numeral
from launcher.evidence.readers.office.drawings import has_text, write_attached
from launcher.evidence.readers.office.numbering import Numbering
from launcher.evidence.readers.office.package import Package, is_set, value
from launcher.evidence.readers.office.word_styles import (
    BACKDROP,
    Settings,
    Styles,
    backdrop_of,
    font_of,
    is_blacked_out,
    is_hidden,
    look_of,
)
from launcher.evidence.readers.symbols import is_symbol_font, sign_of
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
    styles = Styles(package.part("word/styles.xml"))
    writer = _Writer(draft, Numbering(package.part("word/numbering.xml"), styles), styles)
    has_backdrop = (
        document.find("background") is not None or body.find(".//anchor[@behindDoc='1']") is not None
    )
    writer.blocks(body, None, BACKDROP if has_backdrop else {})
    write_attached(package, package.main, body, "", draft)
    for kind, labels in writer.notes.items():
        notes = {note.get("id"): note for note in package.part(f"word/{kind}s.xml")}
        for key, label in list(labels.items()):
            writer.part(f"{kind} {label}", notes.get(key, Element(kind)))
    unused = _unused_margins(package, body)
    for name in package.names:
        if (margin := re.fullmatch(r"word/(header|footer)\d*\.xml", name)) and name not in unused:
            writer.part(f"page {margin[1]}", package.part(name))
    for number, comment in enumerate(package.part("word/comments.xml"), 1):
        writer.part(f"comment {number} by {comment.get('author') or 'someone'}", comment)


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
    def __init__(self, draft: Draft, numbering: Numbering, styles: Styles) -> None:
        self.notes: dict[str, dict[str | None, str]] = {kind: {} for kind in _NOTES}
        self._draft = draft
        self._numbering = numbering
        self._styles = styles
        self._paragraphs = self._tables = 0

    def part(self, place: str, element: Element) -> None:
        if has_text(element):
            self._draft.heading(place)
            self.blocks(element, place, BACKDROP)

    def blocks(self, parent: Element, place: str | None, around: Settings) -> None:
        """Write paragraphs and tables. Unless they all lie at one `place`, each gets its own."""
        joined = False
        boxes: list[Element] = []
        blocks = list(_find(parent, "p", "tbl"))
        for block in blocks:
            if block.tag == "tbl":
                self._table(block, place, around)
                continue
            settings = self._styles.of_paragraph(block, around)
            if self._is_hidden(block, settings):
                continue
            # A paragraph whose end mark was deleted runs on into the next.
            runs_on = any(block.find(f"pPr/rPr/{change}") is not None for change in ("del", "moveFrom"))
            is_written = any(text.text for text in _find(block, "t"))
            if not joined and (is_written or not runs_on):
                label = self._numbering.label(block)
                if is_written:
                    self._open(label, place)
            self._inline(block, settings)
            boxes += _find(block, "txbxContent")
            joined = runs_on and (joined or is_written)
            if not runs_on and parent.tag != "tc":
                self._draft.end_paragraph()
            elif not runs_on and block is not blocks[-1]:
                self._draft.write(" ")
        for box in boxes:
            self.part(f"{place}, text box" if place else "text box", box)

    def _is_hidden(self, paragraph: Element, settings: Settings) -> bool:
        """With its end mark, so that it takes no number either."""
        mark = paragraph.find("pPr")
        if mark is None or not is_hidden(self._styles.of_run(mark, settings)):
            return False
        return all(is_hidden(self._styles.of_run(run, settings)) for run in _find(paragraph, "r"))

    def _open(self, label: str, place: str | None) -> None:
        self._paragraphs += place is None
        self._draft.paragraph(self._paragraphs if place is None else None, label)

    def _table(self, table: Element, place: str | None, around: Settings) -> None:
        self._tables += place is None
        around = around | self._styles.of_table(table)
        rows = (row for row in _find(table, "tr") if row.find("trPr/del") is None)
        for row_number, row in enumerate(rows, 1):
            cells = (cell for cell in _find(row, "tc") if cell.find("tcPr/cellDel") is None)
            for cell_number, cell in enumerate(cells, 1):
                here = place or f"table {self._tables}, row {row_number}, cell {cell_number}"
                self._draft.at(here)
                self._draft.cell()
                self.blocks(cell, here, around | backdrop_of(cell.iterfind("tcPr/shd")))
            self._draft.end_row()
        self._draft.end_paragraph()

    def _inline(self, parent: Element, around: Settings) -> None:
        for child in parent:
            if child.tag == "r":
                self._run(child, around)
            elif child.tag not in _UNSEEN:
                self._draft.write(_MATH.get(child.tag, ""))
                self._inline(child, around)

    def _run(self, run: Element, around: Settings) -> None:
        settings = self._styles.of_run(run, around)
        text = "".join(_characters(child, font_of(settings)) for child in run)
        if is_blacked_out(settings):
            self._draft.write(re.sub(r"\S", BLACKED_OUT, text))
            return
        look = look_of(settings, text)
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
    if element.tag == "t" and is_symbol_font(font):
        return "".join(sign_of(font, ord(char)) or char for char in element.text or "")
    if element.tag == "t":
        return element.text or ""
    if element.tag == "sym":  # to drop an unknown one could join two numbers
        return sign_of(element.get("font", ""), int(element.get("char", "0"), 16)) or "\ufffd"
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
