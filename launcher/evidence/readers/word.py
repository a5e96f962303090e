"""Word documents, with tracked changes accepted.

The XML is read directly: python-docx loses insertions and footnotes, and mammoth the clause numbers.
"""

import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from launcher.evidence.document import Aside
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.numbering import Numbering, numeral, value
from launcher.evidence.readers.package import open_package

# Deleted or moved away; formatting; the second copy of a text box; a pronunciation guide.
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "Fallback", "rt", "txbxContent"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "softHyphen": "\xad"}
_SYMBOLS = dict(zip("2D 6D 57 B1 A3 B3 B0 B4 B9".split(), "−μΩ±≤≥°×≠", strict=True))  # noqa: SIM905
_MATH = {"sup": "^", "sub": "_", "den": "/"}
_NOTES = {"footnote": "decimal", "endnote": "lowerRoman"}
_LEAST_TEXT = 100  # characters; with fewer, and a picture, the content is in the picture


def read(data: bytes, draft: Draft) -> None:
    package = open_package(data)
    links = _part(package, "_rels/.rels")
    main = next(link.attrib["Target"] for link in links if link.attrib["Type"].endswith("/officeDocument"))
    body = _part(package, main.lstrip("/")).find("body")
    if body is None:
        raise ValueError("it has no body")
    styles = _part(package, "word/styles.xml")
    writer = _Writer(draft, Numbering(_part(package, "word/numbering.xml"), styles), styles)
    writer.blocks(body)
    if draft.size < _LEAST_TEXT and any(tag.tag in ("blip", "imagedata") for tag in body.iter()):
        draft.gaps.append("pictures with next to no text, as of a scan; they need text recognition (OCR)")
    if body.find(".//altChunk") is not None:
        draft.gaps.append("an embedded document; open the file in Word and save it")
    for kind, labels in writer.notes.items():
        notes = {note.get("id"): note for note in _part(package, f"word/{kind}s.xml")}
        for key, label in list(labels.items()):
            writer.part(f"{kind} {label}", notes.get(key, Element(kind)))
    for name in sorted(package.namelist()):
        if margin := re.fullmatch(r"word/(header|footer)\d*\.xml", name):
            writer.part(f"page {margin[1]}", _part(package, name))
    for number, comment in enumerate(_part(package, "word/comments.xml"), 1):
        writer.part(f"comment {number} by {comment.get('author') or 'someone'}", comment)


class _Writer:
    def __init__(self, draft: Draft, numbering: Numbering, styles: Element) -> None:
        self.notes: dict[str, dict[str | None, str]] = {kind: {} for kind in _NOTES}
        self._draft = draft
        self._numbering = numbering
        self._looks = {style.get("styleId"): _look(style) for style in styles.iter("style")}
        self._paragraphs = self._tables = 0

    def part(self, place: str, element: Element) -> None:
        if any((text.text or "").strip() for text in element.iter("t")):
            self._draft.heading(place)
            self.blocks(element, place)

    def blocks(self, parent: Element, place: str | None = None) -> None:
        """Write paragraphs and tables. Unless they all lie at one `place`, each gets its own."""
        joined = False
        boxes: list[Element] = []
        for block in _find(parent, "p", "tbl"):
            if block.tag == "tbl":
                self._table(block, place)
                continue
            # A paragraph whose end mark was deleted runs on into the next.
            runs_on = any(block.find(f"pPr/rPr/{change}") is not None for change in ("del", "moveFrom"))
            has_text = any(text.text for text in _find(block, "t"))
            if not joined and (has_text or not runs_on):
                label = self._numbering.label(block)
                if has_text:
                    self._open(label, place)
            self._inline(block)
            boxes += _find(block, "txbxContent")
            joined = runs_on and (joined or has_text)
            if not runs_on and parent.tag == "tc":
                self._draft.write("" if block is parent[-1] else " ")
            elif not runs_on:
                self._draft.end_paragraph()
        for box in boxes:
            self.part(f"{place}, text box" if place else "text box", box)

    def _open(self, label: str, place: str | None) -> None:
        if place is None:
            self._paragraphs += 1
            clause = f", numbered {label}" if re.search(r"\w", label) else ""
            self._draft.at(f"paragraph {self._paragraphs}{clause}")
        if label:
            self._draft.write(f"{label} ", Aside.MARK)

    def _table(self, table: Element, place: str | None) -> None:
        self._tables += place is None
        rows = (row for row in _find(table, "tr") if row.find("trPr/del") is None)
        for row_number, row in enumerate(rows, 1):
            cells = (cell for cell in _find(row, "tc") if cell.find("tcPr/cellDel") is None)
            for cell_number, cell in enumerate(cells, 1):
                here = place or f"table {self._tables}, row {row_number}, cell {cell_number}"
                self._draft.at(here)
                self._draft.cell()
                self.blocks(cell, here)
            self._draft.end_row()
        self._draft.end_paragraph()

    def _inline(self, parent: Element) -> None:
        for child in parent:
            if child.tag == "r":
                self._run(child)
            elif child.tag not in _UNSEEN:
                self._draft.write(_MATH.get(child.tag, ""))
                self._inline(child)

    def _run(self, run: Element) -> None:
        look = self._looks.get(value(run, "rPr/rStyle"), {}) | _look(run)
        on = {name for name, setting in look.items() if setting not in ("0", "false", "off")}
        if "vanish" in on:
            return
        text = "".join(map(_characters, run))
        if text.strip() and on & {"strike", "dstrike"}:
            self._draft.strike(text)
        elif _height(look, text) == "superscript":
            self._draft.superscript(text)
        elif _height(look, text) == "subscript":
            self._draft.subscript(text)
        else:
            self._draft.write(text)
        for kind, labels in self.notes.items():
            for note in run.findall(f"{kind}Reference"):
                label = labels.setdefault(note.get("id"), numeral(len(labels) + 1, _NOTES[kind]))
                self._draft.note_mark(label)
        for base in run.findall("ruby/rubyBase"):
            self._inline(base)


def _part(package: zipfile.ZipFile, name: str) -> Element:
    """A part, empty if it is absent. Namespaces go, since Word has two sets of them for the same names."""
    if name not in package.namelist():
        return Element("absent")
    root = ElementTree.fromstring(package.read(name))
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: text for key, text in element.attrib.items()}
    return root


def _find(parent: Element, *tags: str) -> Iterator[Element]:
    """The nearest descendants with these tags, through content controls and other wrappers."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _find(child, *tags)


def _look(holder: Element) -> dict[str, str | None]:
    """The formatting that a run or a character style sets."""
    return {setting.tag: setting.get("val") for setting in holder.iterfind("rPr/*")}


def _height(look: dict[str, str | None], text: str) -> str | None:
    """A few characters raised by hand are an exponent too. A longer run was only nudged into line."""
    shift = re.match(r"(-?)([2-9]|[1-9]\d)", look.get("position") or "")  # in half-points
    if shift and len(text.strip()) <= 3:
        return "subscript" if shift[1] else "superscript"
    return look.get("vertAlign")


def _characters(element: Element) -> str:
    if element.tag == "sym":  # a character of a symbol font; to drop one could join two numbers
        known = _SYMBOLS if element.get("font") == "Symbol" else {}
        return known.get(element.get("char", "")[-2:].upper(), "\ufffd")
    return element.text or "" if element.tag == "t" else _CHARACTERS.get(element.tag, "")
