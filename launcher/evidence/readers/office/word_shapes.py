"""What lies behind the text of a Word document. Where a floating shape falls on the page is not stored."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from launcher.evidence.readers.colours import BLACK, PAPER, WHITE, Backdrop, from_hex
from launcher.evidence.readers.office.package import is_on
from launcher.evidence.readers.office.paints import UNKNOWN, Paint, Theme

# Before 2010, Word stored a shape in VML, with a `style` like that of a web page.
_BEHIND_TEXT = re.compile(r"z-index: ?-")
_INVISIBLE = re.compile(r"visibility: ?hidden")
_VML_COLOURS = {"white": WHITE, "#fff": WHITE, "black": BLACK, "#000": BLACK}


def paper_of(document: Element, margins: list[Element]) -> Backdrop:
    paper = PAPER.filled(*(from_hex(page.get("color")) for page in document.iterfind("background")))
    has_picture = document.find("background//fill") is not None
    elements = (element for part in (document, *margins) for element in part.iter())
    return paper.doubted() if has_picture or any(map(_lies_behind_text, elements)) else paper


def text_boxes(parent: Element, theme: Theme, paper: Backdrop) -> Iterator[tuple[Element, Backdrop]]:
    """The content of each box that shows, and what lies behind it."""
    for shape in parent:
        if shape.tag in ("Fallback", "del", "moveFrom") or _is_hidden(shape):
            continue
        if shape.tag == "txbxContent":
            fill = Paint()
        elif shape.find("txbx") is not None:
            fill = theme.shape_fill(shape)
        elif shape.find("textbox") is not None:
            fill = _vml_fill(shape)
        else:
            yield from text_boxes(shape, theme, paper)
            continue
        if (content := next(shape.iter("txbxContent"), None)) is not None:
            yield content, fill.over(paper.doubted())


def _lies_behind_text(shape: Element) -> bool:
    return is_on(shape.get("behindDoc")) or bool(_BEHIND_TEXT.search(shape.get("style", "")))


def _is_hidden(shape: Element) -> bool:
    is_switched_off = any(is_on(names.get("hidden")) for names in shape.iterfind("docPr"))
    return is_switched_off or bool(_INVISIBLE.search(shape.get("style", "")))


def _vml_fill(shape: Element) -> Paint:
    if shape.get("filled") in ("f", "false"):
        return Paint()
    name = shape.get("fillcolor", "white").partition(" ")[0]
    colour = from_hex(name) or _VML_COLOURS.get(name)
    return Paint((colour,)) if colour else UNKNOWN
