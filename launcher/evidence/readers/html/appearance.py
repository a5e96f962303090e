"""How an element's text appears, given its style and that of the elements around it."""

import re
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode
from tinycss2.color3 import RGBA, parse_color

from launcher.evidence.readers.colours import BLACK, MOTLEY, PAPER, Backdrop, Colour, from_hex, mixed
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
_SPECK = re.compile(r"(?:0*\.?0+[a-z%]*|(?:1|0?\.\d+)p[xt])")
_NO_BACKGROUND = ("", "none", "transparent", "inherit", "initial")


class Appearance(NamedTuple):
    """What an element hands down to those within it."""

    formatting: Look = Look()
    is_invisible: bool = False
    has_no_size: bool = False
    ink: Colour | None = BLACK
    """None if it is not known."""
    backdrop: Backdrop = PAPER

    @property
    def look(self) -> Look:
        if self.is_invisible or self.has_no_size:
            return self.formatting._replace(hidden=True)
        look = self.backdrop.seen(self.formatting, self.ink)
        return look._replace(hidden=look.blank)  # the writer leaves a space for hidden text

    def within(self, node: LexborNode, style: Style) -> "Appearance":
        """That of an element inside this one."""
        visibility, size = style.get("visibility"), style.get("font-size")
        colour, backdrop = _own_colour(node, style), _backdrop(_own_background(node, style), self.backdrop)
        return Appearance(
            _formatting(node, style, self.formatting),
            is_invisible=visibility in ("hidden", "collapse") if visibility else self.is_invisible,
            has_no_size=bool(_SPECK.fullmatch(size)) if size else self.has_no_size,
            ink=_colour(colour, backdrop) if colour else self.ink,
            backdrop=backdrop,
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
    colour = style.get("color") or attributes.get("color") or attributes.get("text") or of_link
    return "" if colour in ("inherit", "currentcolor") else colour


def _own_background(node: LexborNode, style: Style) -> str:
    layers = [style.get(name, "") for name in ("background-image", "background-color", "background")]
    layers += [node.attributes.get(name) or "" for name in ("background", "bgcolor")]
    return next((layer for layer in layers if layer not in _NO_BACKGROUND), "")


def _backdrop(background: str, behind: Backdrop) -> Backdrop:
    if not background:
        return behind
    colour = _colour(background, behind)
    return behind.filled(colour) if colour else behind.filled(*MOTLEY)


@lru_cache(maxsize=1_000)
def _colour(written: str, behind: Backdrop) -> Colour | None:
    """As it shows over what lies behind it. None for a picture, a gradient or a variable."""
    colour = parse_color(written)
    if not isinstance(colour, RGBA):
        return from_hex(written)  # old pages leave out the #
    red, green, blue = (round(part * 255) for part in colour[:3])
    if colour.alpha == 1:
        return red, green, blue
    return mixed(behind.colours[0], (red, green, blue), colour.alpha) if len(behind.colours) == 1 else None
