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
        is_blank = self.is_invisible or self.has_no_size or self.colour in (self.background, "transparent")
        return self.formatting._replace(hidden=True) if is_blank else self.formatting

    def within(self, node: LexborNode, style: Style) -> "Appearance":
        """That of an element inside this one."""
        tag, outer, attributes = node.tag, self.formatting, node.attributes
        height, transform = style.get("vertical-align"), style.get("text-transform")
        formatting = Look(
            struck=outer.struck
            or tag in ("s", "strike")
            or "line-through" in style.get("text-decoration", ""),
            raised=outer.raised or tag == "sup" or height == "super",
            lowered=outer.lowered or tag == "sub" or height == "sub",
            capitals=transform == "uppercase" if transform else outer.capitals,
        )
        visibility, size = style.get("visibility"), style.get("font-size")
        behind = [style.get(name, "") for name in ("background-image", "background-color", "background")]
        behind += [attributes.get(name) or "" for name in ("background", "bgcolor")]
        return Appearance(
            formatting,
            is_invisible=visibility in ("hidden", "collapse") if visibility else self.is_invisible,
            has_no_size=bool(_ZERO.fullmatch(size)) if size else self.has_no_size,
            colour=_colour(style.get("color") or attributes.get("color") or self.colour),
            background=_colour(
                next((each for each in behind if each not in _NO_BACKGROUND), self.background)
            ),
        )


def is_displayed(node: LexborNode, style: Style) -> bool:
    """Whether anything within an element can be seen."""
    if node.tag in _NEVER_SHOWN or _ZERO.fullmatch(style.get("opacity", "")):
        return False
    has_no_height = any(_ZERO.fullmatch(style.get(name, "")) for name in ("height", "max-height"))
    if has_no_height and style.get("overflow") == "hidden":
        return False
    if any(_FAR_OFF.fullmatch(style.get(name, "")) for name in ("left", "text-indent")):
        return False
    if "display" in style:
        return style["display"] != "none"
    return "hidden" not in node.attributes and (node.tag != "dialog" or "open" in node.attributes)


def _colour(value: str) -> str:
    value = value.lower().replace(" ", "")
    return _SAME_COLOURS.get(value, value)
