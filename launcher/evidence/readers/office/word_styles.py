"""The look of a run in Word, from its own formatting and from the styles above it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from launcher.evidence.readers.colours import (
    MOTLEY,
    WORD_COLOURS,
    Backdrop,
    Colour,
    from_hex,
    highlighted,
    shading,
)
from launcher.evidence.readers.look import Look, is_speck, shifted
from launcher.evidence.readers.office.package import is_on, value
from launcher.evidence.readers.office.paints import Theme

Settings = dict[str, dict[str, str]]  # the attributes of each formatting element, by its name

_THEME_NAMES = {"background": "bg", "text": "tx", "light": "lt", "dark": "dk"}  # before a number
_SHARES = {"clear": 0, "nil": 0, "solid": 1}  # of a shading that its pattern covers
_LENGTH = re.compile(r"(-?[\d.]+)(pt)?")


class Format(NamedTuple):
    """What a table or a paragraph hands down to the text within it, or what a run ends up with."""

    settings: Settings
    backdrop: Backdrop

    @property
    def is_hidden(self) -> bool:
        return self.is_on("vanish")

    @property
    def font(self) -> str:
        return self.get("rFonts", "ascii")

    def is_on(self, name: str) -> bool:
        return name in self.settings and is_on(self.settings[name].get("val", "1"))

    def get(self, name: str, attribute: str = "val") -> str:
        return self.settings[name].get(attribute, "") if name in self.settings else ""

    def points(self, name: str, usual: float) -> float:
        """A length with no unit is in half-points."""
        length = _LENGTH.fullmatch(self.get(name))
        if not length:
            return usual
        return float(length[1]) if length[2] else float(length[1]) / 2


class Styles:
    def __init__(self, styles: Element, theme: Theme) -> None:
        self._theme = theme
        self._styles = {style.get("styleId"): style for style in styles.iter("style")}
        self._settings: dict[str | None, Settings] = {}
        self._defaults = _own(styles, "docDefaults/rPrDefault/rPr/*")
        usual = (style for style in self._styles.values() if style.get("type") == "paragraph")
        self._usual = next((style.get("styleId") for style in usual if is_on(style.get("default"))), None)

    def chain(self, name: str | None) -> Iterator[Element]:
        """A style, and then those that it is based on."""
        seen = set()
        while name and name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = value(self._styles[name], "basedOn")

    def of_cell(self, cell: Element, table: Element, other_edges: set[str], around: Format) -> Format:
        name = value(table, "tblPr/tblStyle")
        backdrop = self._shaded(around.backdrop, table.iterfind("tblPr/shd"))
        for part in (part for style in self.chain(name) for part in style):
            if part.get("type") not in other_edges:
                backdrop = backdrop.partly_filled(*self._shaded(around.backdrop, part.iter("shd")).colours)
        backdrop = self._shaded(backdrop, cell.iterfind("tcPr/shd"))
        # The parts of a table's style give other inks, so only what a cell's text says itself is judged.
        settings = {key: setting for key, setting in self._of_style(name).items() if key != "color"}
        return Format(around.settings | settings, backdrop)

    def of_paragraph(self, paragraph: Element, around: Format) -> Format:
        name = value(paragraph, "pPr/pStyle") or self._usual
        shadings = [found for each in (paragraph, *self.chain(name)) for found in each.iterfind("pPr/shd")]
        settings = self._defaults | around.settings | self._of_style(name)
        return Format(settings, self._shaded(around.backdrop, shadings[:1]))

    def of_run(self, run: Element, around: Format) -> Format:
        settings = around.settings | self._of_style(value(run, "rPr/rStyle")) | _own(run, "rPr/*")
        return Format(settings, around.backdrop.filled(*self._shades(settings.get("shd", {}))))

    def look(self, run: Format, text: str) -> Look:
        look = Look(
            hidden=run.is_hidden,
            struck=run.is_on("strike") or run.is_on("dstrike"),
            raised=run.get("vertAlign") == "superscript",
            lowered=run.get("vertAlign") == "subscript",
            capitals=run.is_on("caps") or run.is_on("smallCaps"),
            blank=is_speck(run.points("sz", usual=10)),
        )
        look = shifted(look, text, run.points("position", usual=0))
        marker = WORD_COLOURS.get(run.get("highlight"))
        return highlighted(look, self._ink(run.settings.get("color", {})), marker, run.backdrop)

    def _ink(self, colour: dict[str, str]) -> Colour | None:
        """A colour of the theme counts for more than the copy that is saved beside it."""
        if "themeColor" not in colour or "themeTint" in colour or "themeShade" in colour:
            return from_hex(colour.get("val"))
        name, number = colour["themeColor"][:-1], colour["themeColor"][-1:]
        return self._theme.named(_THEME_NAMES.get(name, name) + number) or from_hex(colour.get("val"))

    def _shaded(self, behind: Backdrop, shadings: Iterable[Element]) -> Backdrop:
        return behind.filled(*(colour for each in shadings for colour in self._shades(each.attrib)))

    def _shades(self, shade: dict[str, str]) -> tuple[Colour | None, ...]:
        pattern = shade.get("val", "clear")
        if not pattern.startswith("pct") and pattern not in _SHARES:  # stripes or a grid
            return MOTLEY
        share = _SHARES[pattern] if pattern in _SHARES else int(pattern[3:]) / 100
        return (shading(from_hex(shade.get("fill")), from_hex(shade.get("color")), share),)

    def _of_style(self, name: str | None) -> Settings:
        if name not in self._settings:
            settings: Settings = {}
            for style in self.chain(name):
                settings = _own(style, "rPr/*") | settings
            self._settings[name] = settings
        return self._settings[name]


def _own(holder: Element, path: str) -> Settings:
    return {setting.tag: setting.attrib for setting in holder.iterfind(path)}
