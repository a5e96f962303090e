"""The colours and fills of Word, Excel and PowerPoint files, which share one kind of theme."""

import colorsys
from collections.abc import Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element

from launcher.evidence.readers.colours import BLACK, WHITE, Backdrop, Colour, from_hex, mixed
from launcher.evidence.readers.office.package import Package

_FILLS = ("noFill", "solidFill", "gradFill", "pattFill", "blipFill", "grpFill")
_COLOURS = ("srgbClr", "schemeClr", "sysClr", "prstClr", "scrgbClr", "hslClr")
_USUAL_ROLES = {"bg1": "lt1", "tx1": "dk1", "bg2": "lt2", "tx2": "dk2"}
_NAMED = {"white": WHITE, "window": WHITE, "black": BLACK, "windowText": BLACK}
_FIRST_BACKGROUND = 1001  # a style's fills are numbered from 1, and its backgrounds from here
_EDGES = ("firstRow", "lastRow", "firstCol", "lastCol", "nwCell", "neCell", "swCell", "seCell")


class Paint(NamedTuple):
    colours: tuple[Colour, ...] = ()
    opacity: float = 1
    is_known: bool = True

    @property
    def is_opaque(self) -> bool:
        return bool(self.colours) and self.opacity == 1

    def over(self, behind: Backdrop) -> Backdrop:
        if not self.is_known:
            return behind.doubted()
        if self.is_opaque or not self.colours:
            return behind.filled(*self.colours)
        blends = {mixed(under, own, self.opacity) for under in behind.colours for own in self.colours}
        return behind._replace(colours=tuple(blends))


UNKNOWN = Paint(is_known=False)


class Theme:
    def __init__(self, package: Package, owner: str, roles: dict[str, str] | None = None) -> None:
        """`roles` says which of the theme's colours is the text's, and which the background's."""
        theme = package.linked_part(owner, "theme")
        self._roles = roles or _USUAL_ROLES
        self._colours: dict[str, Colour | None] = {"lt1": WHITE, "dk1": BLACK}
        self._colours |= {
            entry.tag: self._plain(own) for entry in theme.iterfind(".//clrScheme/*") for own in entry
        }
        self._fills = dict(enumerate(theme.iterfind(".//fillStyleLst/*"), 1))
        self._fills |= enumerate(theme.iterfind(".//bgFillStyleLst/*"), _FIRST_BACKGROUND)

    def named(self, name: str) -> Colour | None:
        return self._colours.get(self._roles.get(name, name))

    def paint(self, holder: Element, given: Colour | None = None) -> Paint:
        """The colours within an element. `given` is the one that a style's fill is to be made of."""
        found = [element for element in holder.iter() if element.tag in _COLOURS]
        colours = [self._changed(element, given) for element in found]
        if not colours or None in colours:
            return UNKNOWN
        opacities = [_share(alpha) for element in found for alpha in element.iterfind("alpha")]
        is_all_clear = len(opacities) == len(found)
        return Paint(tuple(filter(None, colours)), max(opacities) if is_all_clear else 1)

    def fill(self, properties: Element | None) -> Paint | None:
        """The fill that an element declares; None if it leaves that to what it inherits from."""
        if properties is None:
            return None
        for fill in properties:
            if fill.tag in _FILLS:
                return Paint() if fill.tag == "noFill" else self.paint(fill)
        return None

    def style_fill(self, reference: Element | None) -> Paint:
        if reference is None or reference.get("idx") in ("0", "1000"):  # both mean no fill
            return Paint()
        given = self.paint(reference)
        fill = self._fills.get(int(reference.get("idx", 1)))
        return given if fill is None or not given.colours else self.paint(fill, given.colours[0])

    def shape_fill(self, shape: Element, inherited: Iterable[Element] = ()) -> Paint:
        for each in (shape, *inherited):
            if fill := self.fill(each.find("spPr")):
                return fill
            if (reference := each.find("style/fillRef")) is not None:
                return self.style_fill(reference)
        return Paint()

    def _changed(self, element: Element, given: Colour | None) -> Colour | None:
        colour = given if element.get("val") == "phClr" else self._plain(element)
        if colour is None:
            return None
        for change in element:
            if change.tag == "lumMod":
                colour = lightened(colour, factor=_share(change))
            elif change.tag == "lumOff":
                colour = lightened(colour, offset=_share(change))
            elif change.tag in ("tint", "shade"):
                colour = mixed(WHITE if change.tag == "tint" else BLACK, colour, _share(change))
        return colour

    def _plain(self, element: Element) -> Colour | None:
        name = element.get("lastClr") or element.get("val", "")
        if element.tag == "schemeClr":
            return self.named(name)
        return from_hex(name) or _NAMED.get(name)


def lightened(colour: Colour, factor: float = 1, offset: float = 0) -> Colour:
    hue, light, saturation = colorsys.rgb_to_hls(*(part / 255 for part in colour))
    light = min(1, max(0, light * factor + offset))
    red, green, blue = (round(part * 255) for part in colorsys.hls_to_rgb(hue, light, saturation))
    return red, green, blue


def other_edges(row: int, rows: int, column: int, columns: int) -> set[str]:
    """The parts of a table's style that cannot apply to a cell. Rows and columns count from 1."""
    top, bottom, left, right = row == 1, row == rows, column == 1, column == columns
    lies_in = (top, bottom, left, right, top and left, top and right, bottom and left, bottom and right)
    return {edge for edge, applies in zip(_EDGES, lies_in, strict=True) if not applies}


def _share(element: Element) -> float:
    """It is written as "50%", or in thousandths of a percent."""
    share = element.get("val", "100%")
    return float(share[:-1]) / 100 if share.endswith("%") else int(share) / 100_000
