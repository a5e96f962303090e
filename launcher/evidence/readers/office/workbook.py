"""Excel workbooks, with each value as the sheet shows it.

The XML is read directly: openpyxl's quick mode tells neither hidden rows nor comments, and its full mode
takes many times the memory. Both refuse some files that Excel opens.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime
from xml.etree.ElementTree import Element

from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_ISO8601, to_excel
from openpyxl.utils.escape import unescape

from launcher.evidence.readers.colours import PAPER
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.look import PLAIN
from launcher.evidence.readers.office.conditions import Rule, with_rules
from launcher.evidence.readers.office.drawings import (
    has_text,
    shown,
    surroundings_of,
    write_attached,
    write_paragraphs,
)
from launcher.evidence.readers.office.package import Package, is_on
from launcher.evidence.readers.office.sheets import Cell, RichText, Row, SheetWriter, Value, margin_text
from launcher.evidence.readers.office.workbook_styles import LAST_COLUMN, Styles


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
        self.styles = Styles(package)
        self.strings = [
            self.text_of(string)
            for name in package.linked(package.main, "sharedStrings")
            for string in package.stream(name, "si")
            if string.tag == "si"
        ]

    def text_of(self, string: Element) -> str | RichText:
        parts: RichText = []
        for part in string:
            if part.tag == "t":
                parts.append((_text(part.text or ""), None))
            elif part.tag == "r":
                font = part.find("rPr")
                parts.append(
                    (_text(part.findtext("t", "")), None if font is None else self.styles.font(font))
                )
        return parts if any(font for _, font in parts) else "".join(text for text, _ in parts)

    def _has(self, element: str, switch: str) -> bool:
        return any(is_on(found.get(switch)) for found in self.root.iterfind(element))


class _Sheet:
    def __init__(self, book: _Book, name: str, place: str, draft: Draft) -> None:
        self.uncomputed = 0
        self._book = book
        self._name = name
        self._place = place
        self._draft = draft
        self._hidden_columns: set[int] = set()
        self._margins: list[Element] = []
        self._rules: list[Rule] = []

    def write(self, writer: SheetWriter) -> None:
        package, styles = self._book.package, self._book.styles
        rows: Iterable[Row] = self._rows()
        tables = [package.part(name) for name in package.linked(self._name, "table")]
        if tables or styles.has_conditional_formats:  # the rules are stored after the rows
            rows = list(rows)
            rows = with_rules(rows, self._rules + styles.table_rules(tables))
        for row in rows:
            writer.row(row, self._hidden_columns)
        self._write_margins()
        self._write_comments()
        self._write_drawings()

    def _rows(self) -> Iterator[Row]:
        """On the way, this notes all else that the sheet holds."""
        number = 0
        for element in self._book.package.stream(self._name, "row"):
            if element.tag == "row":
                number = int(element.get("r", number + 1))
                yield Row(number, list(self._cells(element)), _is_hidden(element, "ht"))
            elif element.tag == "col" and _is_hidden(element, "width"):
                last = min(int(element.attrib["max"]), LAST_COLUMN)
                self._hidden_columns.update(range(int(element.attrib["min"]) - 1, last))
            elif element.tag == "headerFooter":
                self._margins += element
            elif element.tag == "conditionalFormatting":
                self._rules += self._book.styles.rules(element)

    def _cells(self, row: Element) -> Iterator[Cell]:
        column = -1
        for cell in row:
            address = cell.get("r")
            column = column_index_from_string(address.rstrip("0123456789")) - 1 if address else column + 1
            if (content := self._value(cell)) != "":
                yield Cell(column, content, self._book.styles.of_cell(int(cell.get("s", 0))))

    def _value(self, cell: Element) -> Value:
        kind, saved = cell.get("t"), cell.findtext("v")
        if kind == "inlineStr":
            return next(map(self._book.text_of, cell.iterfind("is")), "")
        if cell.find("f") is not None and self._is_uncomputed(kind, saved):
            self.uncomputed += 1
            return ""
        if not saved:
            return ""
        if kind == "s":
            return self._book.strings[int(saved)]
        if kind == "b":
            return is_on(saved)
        if kind == "d":
            return float(to_excel(from_ISO8601(saved), self._book.epoch))
        return _text(saved) if kind in ("str", "e") else float(saved)

    def _is_uncomputed(self, kind: str | None, saved: str | None) -> bool:
        if not saved:
            return kind != "str"  # which is the type of a formula that gave ""
        return saved == "0" and self._book.awaits_computing

    def _write_margins(self) -> None:
        for margin in self._margins:
            if text := margin_text(margin.text or ""):
                self._draft.heading(f"{self._place}, page {'header' if 'Header' in margin.tag else 'footer'}")
                self._draft.write(_text(text))

    def _write_comments(self) -> None:
        package = self._book.package
        for name in package.linked(self._name, "comments"):  # they hold a copy of each threaded one too
            for comment in package.part(name).iter("comment"):
                self._draft.heading(f"{self._place}, comment on cell {comment.get('ref')}")
                for text in map(self._book.text_of, comment.iterfind("text")):
                    parts: RichText = text if isinstance(text, list) else [(text, None)]
                    for part, font in parts:
                        self._draft.run(part, font.look if font else PLAIN)

    def _write_drawings(self) -> None:
        package = self._book.package
        for name in package.linked(self._name, "drawing"):
            drawing = package.part(name)
            for shape in filter(has_text, shown(drawing, "sp")):
                self._draft.heading(f"{self._place}, text box")
                around = surroundings_of(shape, self._book.styles.theme, PAPER.doubted())
                write_paragraphs(shape, self._draft, around)
            write_attached(package, name, drawing, f"{self._place}, ", self._draft)
        write_attached(package, self._name, Element("nothing"), f"{self._place}, ", self._draft)


def _is_hidden(line: Element, size: str) -> bool:
    return is_on(line.get("hidden")) or float(line.get(size, 1)) == 0


def _text(stored: str) -> str:
    """A carriage return is stored as _x000D_."""
    return str(unescape(stored)).replace("\r\n", "\n") if "_x" in stored else stored
