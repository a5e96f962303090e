"""Excel workbooks, with each value as the sheet shows it.

The XML is read directly: openpyxl's quick mode tells neither hidden rows nor comments, and its full mode
takes many times the memory. Both refuse some files that Excel opens.
"""

from collections.abc import Iterator
from datetime import datetime
from xml.etree.ElementTree import Element

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_ISO8601, to_excel
from openpyxl.utils.escape import unescape

from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.look import Look, Run
from launcher.evidence.readers.office.cell_formats import REGIONAL_FORMATS
from launcher.evidence.readers.office.drawings import has_text, write_attached, write_shapes
from launcher.evidence.readers.office.package import Package, is_on, is_set, value
from launcher.evidence.readers.office.sheets import Cell, CellStyle, SheetWriter, Value, margin_text

_LAST_COLUMN = 16_384

_RichText = list[tuple[str, Look | None]]  # a part with no look of its own has that of its cell


def read(data: bytes, draft: Draft) -> None:
    package = Package(data, draft.job)
    book = _Book(package)
    writer = SheetWriter(draft, book.epoch)
    links = package.links(package.main)
    uncomputed = 0
    for entry in book.root.iterfind("sheets/sheet"):
        name = entry.get("name", "")
        if entry.get("state", "visible") != "visible":
            writer.skip(name)
            continue
        sheet = _Sheet(book, links[entry.attrib["id"]].part, writer.open(name), draft)
        sheet.write(writer)
        uncomputed += sheet.uncomputed
    if uncomputed:
        draft.gaps.append(f"formulas with no saved result: {uncomputed}; open the workbook and save it")


class _Book:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.root = package.part(package.main)
        if self.root.tag != "workbook":
            raise ValueError("it has no sheets")
        self.epoch: datetime = MAC_EPOCH if self._has("workbookPr", "date1904") else WINDOWS_EPOCH
        # A program that cannot compute formulas saves a 0 for each, and asks Excel to compute them all.
        self.awaits_computing = self._has("calcPr", "fullCalcOnLoad")
        self.strings = [
            _rich_text(string)
            for name in package.linked(package.main, "sharedStrings")
            for string in package.stream(name, "si")
            if string.tag == "si"
        ]
        styles = package.part(next(iter(package.linked(package.main, "styles")), ""))
        self.styles = list(_cell_styles(styles))
        self.conditional_looks = [_look(style.find("font")) for style in styles.iterfind("dxfs/dxf")]

    def _has(self, element: str, switch: str) -> bool:
        return any(is_on(found.get(switch)) for found in self.root.iterfind(element))


class _Sheet:
    def __init__(self, book: _Book, name: str, place: str, draft: Draft) -> None:
        self.uncomputed = 0
        self._book = book
        self._name = name
        self._place = place
        self._draft = draft

    def write(self, writer: SheetWriter) -> None:
        number, hidden_columns = 0, set[int]()
        for element in self._book.package.stream(self._name, "row"):
            if element.tag == "row":
                number = int(element.get("r", number + 1))
                writer.row(number, self._cells(element), _is_hidden(element, "ht"), hidden_columns)
            elif element.tag == "col" and _is_hidden(element, "width"):
                last = min(int(element.attrib["max"]), _LAST_COLUMN)
                hidden_columns.update(range(int(element.attrib["min"]) - 1, last))
            elif element.tag == "headerFooter":
                self._write_margins(element)
            elif element.tag == "cfRule":
                self._name_conditional_strike(element)
        self._write_comments()
        self._write_drawings()

    def _cells(self, row: Element) -> Iterator[Cell]:
        styles, column = self._book.styles, -1
        for cell in row:
            address = cell.get("r")
            column = column_index_from_string(address.rstrip("0123456789")) - 1 if address else column + 1
            index = int(cell.get("s", 0))
            style = styles[index] if index < len(styles) else CellStyle()
            if (content := self._value(cell, style.look)) != "":
                yield Cell(column, content, style)

    def _value(self, cell: Element, look: Look) -> Value:
        kind, saved = cell.get("t"), cell.findtext("v")
        if kind == "inlineStr":
            return _as_value([part for string in cell.iterfind("is") for part in _rich_text(string)], look)
        if cell.find("f") is not None and self._is_uncomputed(kind, saved):
            self.uncomputed += 1
            return ""
        if not saved:
            return ""
        if kind == "s":
            return _as_value(self._book.strings[int(saved)], look)
        if kind == "b":
            return is_on(saved)
        if kind == "d":
            return float(to_excel(from_ISO8601(saved), self._book.epoch))
        return _text(saved) if kind in ("str", "e") else float(saved)

    def _is_uncomputed(self, kind: str | None, saved: str | None) -> bool:
        if not saved:
            return kind != "str"  # which is the type of a formula that gave ""
        return saved == "0" and self._book.awaits_computing

    def _write_margins(self, margins: Element) -> None:
        for margin in margins:
            if text := margin_text(margin.text or ""):
                self._draft.heading(f"{self._place}, page {'header' if 'Header' in margin.tag else 'footer'}")
                self._draft.write(_text(text))

    def _name_conditional_strike(self, rule: Element) -> None:
        index = int(rule.get("dxfId", -1))
        gap = f"{self._place}: which cells a conditional format strikes out; save the file as PDF"
        looks = self._book.conditional_looks
        if 0 <= index < len(looks) and looks[index].struck and gap not in self._draft.gaps:
            self._draft.gaps.append(gap)

    def _write_comments(self) -> None:
        package = self._book.package
        for name in package.linked(self._name, "comments"):  # they hold a copy of each threaded one too
            for comment in package.part(name).iter("comment"):
                self._draft.heading(f"{self._place}, comment on cell {comment.get('ref')}")
                for text in comment.iterfind("text"):
                    for part, look in _rich_text(text):
                        self._draft.run(part, look or Look())

    def _write_drawings(self) -> None:
        package = self._book.package
        for name in package.linked(self._name, "drawing"):
            drawing = package.part(name)
            if has_text(drawing):
                self._draft.heading(f"{self._place}, text box")
                write_shapes(drawing, self._draft)
            write_attached(package, name, drawing, f"{self._place}, ", self._draft)
        write_attached(package, self._name, Element("nothing"), f"{self._place}, ", self._draft)


def _is_hidden(line: Element, size: str) -> bool:
    return is_on(line.get("hidden")) or float(line.get(size, 1)) == 0


def _cell_styles(styles: Element) -> Iterator[CellStyle]:
    own = {
        int(entry.get("numFmtId", 0)): entry.get("formatCode", "") for entry in styles.iterfind("numFmts/*")
    }
    codes = BUILTIN_FORMATS | own | REGIONAL_FORMATS
    fonts = dict(enumerate(styles.iterfind("fonts/*")))
    for style in styles.iterfind("cellXfs/xf"):
        font = fonts.get(int(style.get("fontId", 0)))
        # A table or a condition may colour a cell that has no fill of its own.
        is_on_paper = style.get("fillId", "0") == "0" and styles.find("dxfs/dxf") is None
        look = _look(font)._replace(hidden=is_on_paper and _is_white(font))
        yield CellStyle(codes.get(int(style.get("numFmtId", 0))) or "General", look)


def _look(font: Element | None) -> Look:
    if font is None:
        return Look()
    height = value(font, "vertAlign")
    return Look(struck=is_set(font, "strike"), raised=height == "superscript", lowered=height == "subscript")


def _is_white(font: Element | None) -> bool:
    colour = None if font is None else font.find("color")
    return colour is not None and (
        colour.get("rgb", "").upper().endswith("FFFFFF") or colour.attrib == {"theme": "0"}
    )


def _rich_text(string: Element) -> _RichText:
    parts: _RichText = []
    for part in string:
        if part.tag == "t":
            parts.append((_text(part.text or ""), None))
        elif part.tag == "r":
            font = part.find("rPr")
            parts.append((_text(part.findtext("t", "")), None if font is None else _look(font)))
    return parts


def _as_value(parts: _RichText, look: Look) -> str | list[Run]:
    if all(own in (None, look) for _, own in parts):
        return "".join(text for text, _ in parts)
    return [(text, own or look) for text, own in parts]


def _text(stored: str) -> str:
    """A carriage return is stored as _x000D_."""
    return str(unescape(stored)).replace("\r\n", "\n") if "_x" in stored else stored
