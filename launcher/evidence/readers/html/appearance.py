"""How an element's text appears, given its style and that of the elements around it."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from launcher.evidence.readers.html.css import Style
from launcher.evidence.readers.look import Look

_NEVER_SHOWN = {
    "script",
    "style",
    "template",
    "noscript",
    "iframe",
    "del",
    "rt",
    "rp",
    "annotation",
    "datalist",
}
_ZERO = re.compile(r"0*\.?0+[a-z%]*")
_LENGTH = re.compile(r"[0.]*[1-9]")
_FAR_OFF = re.compile(r"-\d{4,}[a-z]+|-\d{3}r?em")
_SAME_COLOURS = {
    "#fff": "white",
    "#ffffff": "white",
    "rgb(255,255,255)": "white",
    "#000": "black",
    "#000000": "black",
    "rgb(0,0,0)": "black",
}
_NO_BACKGROUND = ("", "none", "transparent", "inherit", "initial")


class Appearance(NamedTuple):
    """What an element hands down to those within it."""

    formatting: Look = Look()
    is_invisible: bool = False
    has_no_size: bool = False
    colour: str = "black"
    background: str = "white"

    @property
    def look(self) -> Look:
        is_clear = (
            self.colour == "transparent" and "gradient" not in self.background
        )  # which may fill letters
        is_blank = self.is_invisible or self.has_no_size or is_clear or self.colour == self.background
        return self.formatting._replace(hidden=True) if is_blank else self.formatting

    def within(self, node: LexborNode, style: Style) -> "Appearance":
        """That of an element inside this one."""
        visibility, size = style.get("visibility"), style.get("font-size")
        return Appearance(
            _formatting(node, style, self.formatting),
            is_invisible=visibility in ("hidden", "collapse") if visibility else self.is_invisible,
            has_no_size=bool(_ZERO.fullmatch(size)) if size else self.has_no_size,
            colour=_own_colour(node, style) or self.colour,
            background=_own_background(node, style) or self.background,
        )


def is_displayed(node: LexborNode, style: Style) -> bool:
    """Whether anything within an element can be seen."""
    fades_in = any(name.startswith(("transition", "animation")) for name in style)
    if node.tag in _NEVER_SHOWN or (_ZERO.fullmatch(style.get("opacity", "")) and not fades_in):
        return False
    has_no_height = any(_ZERO.fullmatch(style.get(name, "")) for name in ("height", "max-height"))
    if has_no_height and style.get("overflow") == "hidden":
        return False
    if any(_FAR_OFF.fullmatch(style.get(name, "")) for name in ("left", "text-indent")):
        return False
    if "display" in style:
        return style["display"] != "none"
    return "hidden" not in node.attributes and (node.tag != "dialog" or "open" in node.attributes)


def _formatting(node: LexborNode, style: Style, outer: Look) -> Look:
    is_struck = node.tag in ("s", "strike") or "line-through" in style.get("text-decoration", "")
    transform = style.get("text-transform")
    return Look(
        struck=outer.struck or is_struck,
        raised=outer.raised or _is_raised(node, style),
        lowered=outer.lowered or node.tag == "sub" or style.get("vertical-align") == "sub",
        capitals=transform == "uppercase" if transform else outer.capitals,
    )


def _is_raised(node: LexborNode, style: Style) -> bool:
    height = style.get("vertical-align", "")
    if node.tag == "sup" or height == "super":
        return True
    # A few characters that are moved up are an exponent too. More were only nudged into line.
    is_moved = bool(_LENGTH.match(height)) or (
        style.get("position") == "relative" and style.get("top", "")[:1] == "-"
    )
    return is_moved and node.tag in ("span", "font", "small") and len(node.text(strip=True)) <= 3


def _own_colour(node: LexborNode, style: Style) -> str:
    attributes = node.attributes
    of_link = "blue" if node.tag == "a" else ""
    return _named(style.get("color") or attributes.get("color") or attributes.get("text") or of_link)


def _own_background(node: LexborNode, style: Style) -> str:
    layers = [style.get(name, "") for name in ("background-image", "background-color", "background")]
    layers += [node.attributes.get(name) or "" for name in ("background", "bgcolor")]
    return _named(next((layer for layer in layers if layer not in _NO_BACKGROUND), ""))


def _named(colour: str) -> str:
    colour = colour.lower().replace(" ", "")
    return _SAME_COLOURS.get(colour, colour)
