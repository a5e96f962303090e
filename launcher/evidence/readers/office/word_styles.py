"""The look of a run in Word, from its own formatting and from the styles above it."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from launcher.evidence.readers.look import Look
from launcher.evidence.readers.office.package import is_on, value

Settings = dict[str, dict[str, str]]  # the attributes of each formatting element, by its name

# Not one of Word's: it says that a colour or a shape may lie behind the text, so that white shows.
BACKDROP: Settings = {"backdrop": {}}

_WHITE = ("FFFFFF", "AUTO", "")
_SHIFT = re.compile(r"(-?)(?:[2-9]|[1-9]\d)")  # in half-points


class Styles:
    def __init__(self, styles: Element) -> None:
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

    def of_table(self, table: Element) -> Settings:
        name = value(table, "tblPr/tblStyle")
        shadings = [shading for style in self.chain(name) for shading in style.iter("shd")]
        return self._of_style(name) | backdrop_of([*table.iterfind("tblPr/shd"), *shadings])

    def of_paragraph(self, paragraph: Element, around: Settings) -> Settings:
        style = self._of_style(value(paragraph, "pPr/pStyle") or self._usual)
        return self._defaults | around | style | _own(paragraph, "pPr/shd")

    def of_run(self, run: Element, around: Settings) -> Settings:
        return around | self._of_style(value(run, "rPr/rStyle")) | _own(run, "rPr/*")

    def _of_style(self, name: str | None) -> Settings:
        if name not in self._settings:
            settings: Settings = {}
            for style in self.chain(name):
                settings = _own(style, "pPr/shd") | _own(style, "rPr/*") | settings
            self._settings[name] = settings
        return self._settings[name]


def backdrop_of(shadings: Iterable[Element]) -> Settings:
    is_coloured = any(
        each.get("fill", "").upper() not in _WHITE or each.get("val") == "solid" for each in shadings
    )
    return BACKDROP if is_coloured else {}


def is_hidden(settings: Settings) -> bool:
    return _is_on(settings, "vanish")


def look_of(settings: Settings, text: str) -> Look:
    height = _height(settings, text)
    return Look(
        hidden=is_hidden(settings) or _is_lost_in_its_background(settings),
        struck=_is_on(settings, "strike") or _is_on(settings, "dstrike"),
        raised=height == "superscript",
        lowered=height == "subscript",
        capitals=_is_on(settings, "caps") or _is_on(settings, "smallCaps"),
    )


def is_blacked_out(settings: Settings) -> bool:
    """Automatic colour turns white on dark shading, but not under a highlighter."""
    colour = _attribute(settings, "color")
    if _attribute(settings, "highlight") == "BLACK":
        return colour in ("000000", "AUTO", "")
    return colour == _attribute(settings, "shd", "fill") == "000000"


def font_of(settings: Settings) -> str:
    return settings.get("rFonts", {}).get("ascii", "")


def _is_lost_in_its_background(settings: Settings) -> bool:
    is_highlighted = _attribute(settings, "highlight") not in ("", "NONE")
    has_pattern = _attribute(settings, "shd") not in ("", "CLEAR", "NIL")
    if is_highlighted or has_pattern:
        return False
    colour, shading = _attribute(settings, "color"), _attribute(settings, "shd", "fill")
    if shading in _WHITE:
        return colour == "FFFFFF" and "backdrop" not in settings
    return colour == shading


def _height(settings: Settings, text: str) -> str | None:
    """A few characters raised by hand are an exponent too. A longer run was only nudged into line."""
    shift = _SHIFT.match(_attribute(settings, "position"))
    if shift and len(text.strip()) <= 3:
        return "subscript" if shift[1] else "superscript"
    return settings.get("vertAlign", {}).get("val")


def _is_on(settings: Settings, name: str) -> bool:
    return name in settings and is_on(settings[name].get("val", "1"))


def _attribute(settings: Settings, name: str, attribute: str = "val") -> str:
    return settings[name].get(attribute, "").upper() if name in settings else ""


def _own(holder: Element, path: str) -> Settings:
    return {setting.tag: setting.attrib for setting in holder.iterfind(path)}
