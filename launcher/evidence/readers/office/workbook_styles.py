"""The styles of an Excel workbook: those of its cells, its conditional formats and its tables."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from openpyxl.styles.colors import COLOR_INDEX
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import range_boundaries

from launcher.evidence.readers.colours import BLACK, MOTLEY, PAPER, Colour, from_hex
from launcher.evidence.readers.look import Look, is_speck
from launcher.evidence.readers.office.cell_formats import REGIONAL_FORMATS
from launcher.evidence.readers.office.conditions import THIS_CELL, Area, Change, Rule
from launcher.evidence.readers.office.package import Package, is_set, value
from launcher.evidence.readers.office.paints import Theme, lightened
from launcher.evidence.readers.office.sheets import CellStyle, Font

LAST_COLUMN, _LAST_ROW = 16_384, 1_048_576
_THEME_COLOURS = dict(enumerate(("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in range(1, 7)))))
_SIGNS = {
    "equal": "=",
    "notEqual": "<>",
    "lessThan": "<",
    "lessThanOrEqual": "<=",
    "greaterThan": ">",
    "greaterThanOrEqual": ">=",
}
# Excel's own styles of table are stored by name only. All others but these fill the header.
_UNFILLED_TABLE = re.compile(r"|TableStyleLight(?:[1-7]|1[5-9]|2[01])")
_WEAKEST = 1 << 30  # of priorities


class Styles:
    def __init__(self, package: Package) -> None:
        styles = package.linked_part(package.main, "styles")
        self.theme = Theme(package, package.main)
        own_palette = [entry.get("rgb") for entry in styles.iterfind("colors/indexedColors/*")]
        self._palette = dict(enumerate(map(from_hex, own_palette or COLOR_INDEX[:64])))
        self._cells = list(self._cell_styles(styles))
        self._changes = dict(enumerate(map(self._change, styles.iterfind("dxfs/dxf"))))
        self.has_conditional_formats = bool(self._changes)

    def of_cell(self, index: int) -> CellStyle:
        return self._cells[index] if index < len(self._cells) else CellStyle()

    def font(self, font: Element) -> Font:
        height = value(font, "vertAlign")
        look = Look(
            struck=is_set(font, "strike"),
            raised=height == "superscript",
            lowered=height == "subscript",
            blank=is_speck(float(value(font, "sz") or 11)),
        )
        return Font(look, self._colour(font.find("color")) or BLACK)

    def rules(self, formatting: Element) -> Iterator[Rule]:
        """Those that refer to another sheet are stored apart, with their format and areas within them."""
        areas = list(map(_area, (formatting.get("sqref") or formatting.findtext("sqref", "")).split()))
        for rule in formatting.iterfind("cfRule"):
            priority = int(rule.get("priority", 0))
            if rule.get("type") == "colorScale":
                yield Rule(areas, Change(fill=MOTLEY), "TRUE", priority)
            elif (own := rule.find("dxf")) is not None:
                yield Rule(areas, self._change(own), "", priority)
            elif change := self._changes.get(int(rule.get("dxfId", -1))):
                yield Rule(areas, change, _condition(rule), priority)

    def table_rules(self, tables: list[Element]) -> list[Rule]:
        """Where a table's style gives a fill, on which white text shows."""
        rules = []
        for table in tables:
            name = "".join(style.get("name", "") for style in table.iterfind("tableStyleInfo"))
            area = _area(table.get("ref", "A1"))
            if not _UNFILLED_TABLE.fullmatch(name):
                filled = area if "Dark" in name else area._replace(bottom=area.top)
                rules.append(Rule([filled], Change(fill=MOTLEY), "TRUE", _WEAKEST))
        return rules

    def _cell_styles(self, styles: Element) -> Iterator[CellStyle]:
        own = {
            int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in styles.iterfind("numFmts/*")
        }
        codes = BUILTIN_FORMATS | own | REGIONAL_FORMATS
        fonts = dict(enumerate(map(self.font, styles.iterfind("fonts/*"))))
        fills = dict(enumerate(map(self._fill, styles.iterfind("fills/*"))))
        fills[0] = ()  # Excel takes the first for none, whatever it says
        for style in styles.iterfind("cellXfs/xf"):
            yield CellStyle(
                codes.get(int(style.get("numFmtId", 0))) or "General",
                fonts.get(int(style.get("fontId", 0)), Font()),
                PAPER.filled(*fills.get(int(style.get("fillId", 0)), ())),
            )

    def _fill(self, fill: Element) -> tuple[Colour | None, ...]:
        if fill.find("gradientFill") is not None:
            return tuple(map(self._colour, fill.iter("color")))
        pattern = "".join(each.get("patternType", "") for each in fill)
        if pattern == "solid":
            return (self._colour(fill.find("*/fgColor")),)
        return () if pattern in ("", "none") else MOTLEY

    def _change(self, style: Element) -> Change:
        """Here a solid fill is stored as the background of its pattern."""
        return Change(
            struck=None if style.find("font/strike") is None else is_set(style, "font/strike"),
            ink=self._colour(style.find("font/color")),
            fill=(self._colour(style.find("fill/patternFill/bgColor")),),
            code=next((each.get("formatCode") for each in style.iterfind("numFmt")), None),
        )

    def _colour(self, stored: Element | None) -> Colour | None:
        if stored is None:
            return None
        if "theme" in stored.attrib:
            colour = self.theme.named(_THEME_COLOURS.get(int(stored.attrib["theme"]), ""))
        else:
            colour = from_hex(stored.get("rgb")) or self._palette.get(int(stored.get("indexed", -1)))
        tint = float(stored.get("tint", 0))
        return colour and lightened(colour, 1 - abs(tint), max(0, tint))


def _area(reference: str) -> Area:
    left, top, right, bottom = range_boundaries(reference)
    return Area((left or 1) - 1, top or 1, (right or LAST_COLUMN) - 1, bottom or _LAST_ROW)


def _condition(rule: Element) -> str:
    formula = rule.findtext("formula", "")
    if rule.get("type") == "expression":
        return formula
    sign = _SIGNS.get(rule.get("operator", ""))
    return f"{THIS_CELL}{sign}{formula}" if sign and rule.get("type") == "cellIs" else ""
