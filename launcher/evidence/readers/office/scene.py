"""The shapes of a slide from the back to the front, and so what lies behind and over each text."""

import io
import math
import struct
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from PIL import Image

from launcher.evidence.readers.colours import BLACK, PAPER, Backdrop, is_alike
from launcher.evidence.readers.image import FORMATS
from launcher.evidence.readers.office.drawings import Surroundings, has_text, shown, surroundings_of
from launcher.evidence.readers.office.package import Package, is_on
from launcher.evidence.readers.office.paints import UNKNOWN, Paint, Theme
from launcher.evidence.regions import Box

_POINT = 12_700  # in the units of a slide
_LOWEST_BAR = 6 * _POINT  # of a box that could black out a line of text
_THUMBNAIL = (64, 64)
_EVERYWHERE = Box(-math.inf, -math.inf, math.inf, math.inf)
_KINDS = {"ctrTitle": "title", "subTitle": "body", "obj": "body"}  # as a master knows its placeholders
_TEXT_STYLES = {"title": "titleStyle", "body": "bodyStyle"}


class Shape(NamedTuple):
    element: Element
    box: Box | None
    """None if the file does not say where it stands. Heights count downwards."""
    part: str
    is_own: bool
    """It is the slide's, and not its layout's or its master's."""
    placeholders: tuple[Element, ...]


class Deck:
    """What the slides share. Each piece is read once."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self.root = package.part(package.main)
        if self.root.tag != "presentation":
            raise ValueError("it has no slides")
        size = self.root.find("sldSz")
        self.page = _EVERYWHERE if size is None else Box(0, 0, *_pair(size, "cx", "cy"))
        styles = package.linked_part(package.main, "tableStyles")
        self.table_styles = {style.get("styleId"): style for style in styles}
        self.part = cache(package.part)
        self.thumbnail = cache(self._thumbnail)

    def _thumbnail(self, name: str) -> Image.Image | None:
        try:
            picture = Image.open(io.BytesIO(self.package.bytes_of(name)), formats=FORMATS)
            picture.draft("RGB", _THUMBNAIL)
            return picture.convert("RGBA").resize(_THUMBNAIL)
        except (OSError, Image.DecompressionBombError):  # it is named when the pictures are read
            return None


class Scene:
    def __init__(self, deck: Deck, name: str, slide: Element) -> None:
        self._deck = deck
        layout_name = deck.package.first_linked(name, "slideLayout")
        master_name = deck.package.first_linked(layout_name, "slideMaster")
        self._layout, self._master = deck.part(layout_name), deck.part(master_name)
        self._parts = {name: slide, layout_name: self._layout, master_name: self._master}
        roles = (
            found.attrib
            for part in self._parts.values()
            for found in (*part.iterfind("clrMapOvr/overrideClrMapping"), *part.iterfind("clrMap"))
        )
        self._theme = Theme(deck.package, master_name, next(roles, None))
        self._is_animated = slide.find("timing//spTgt") is not None
        self._shapes: list[Shape] = []
        for part_name, part in self._parts.items():
            self._shapes[:0] = self._shapes_of(part_name, is_own=part is slide)
            if not is_on(part.get("showMasterSp", "1")):
                break

    def texts(self) -> Iterator[tuple[Shape, Surroundings]]:
        """The shapes with text that lie on the slide, and that nothing covers."""
        for depth, shape in enumerate(self._shapes):
            if not has_text(shape.element) or (shape.box and not shape.box.meets(self._deck.page)):
                continue
            covers = self._covers(shape, self._shapes[depth + 1 :])
            if any(_holds(cover.box, shape.box) for cover in covers):
                continue
            behind = self._backdrop(shape.box, self._shapes[:depth])
            around = surroundings_of(shape.element, self._theme, behind, shape.placeholders)
            inherited = (*around.inherited, *self._text_styles(shape))
            yield shape, around._replace(inherited=inherited, may_be_covered=any(map(self._is_bar, covers)))

    def _shapes_of(self, part: str, is_own: bool) -> Iterator[Shape]:
        for element, groups in _ungrouped(self._parts[part], []):
            if not is_own and _placeholder(element) is not None:  # it holds only a prompt
                continue
            placeholders = self._placeholders(element)
            yield Shape(element, _box((element, *placeholders), groups), part, is_own, placeholders)

    def _placeholders(self, shape: Element) -> tuple[Element, ...]:
        """The shapes of the layout and of the master that this one fills."""
        own = _placeholder(shape)
        if own is None:
            return ()
        index = own.get("idx", "0")
        of_layout = [each for each, mark in _marked(self._layout) if mark.get("idx", "0") == index][:1]
        of_master = [each for each, mark in _marked(self._master) if _kind(mark) == _kind(own)][:1]
        return (*of_layout, *of_master)

    def _text_styles(self, shape: Shape) -> list[Element]:
        own = _placeholder(shape.element)
        name = "otherStyle" if own is None else _TEXT_STYLES.get(_kind(own), "otherStyle")
        usual = self._deck.root.findall("defaultTextStyle") if own is None else []
        return usual + self._master.findall(f"txStyles/{name}")

    def _covers(self, shape: Shape, above: list[Shape]) -> list[Shape]:
        """The opaque rectangles that lie over a shape. An animation may take them away."""
        if self._is_animated or not shape.box:
            return []
        meeting = [each for each in above if each.box and each.box.meets(shape.box) and _is_rectangle(each)]
        return [each for each in meeting if self._fill(each, shape.box).is_opaque]

    def _is_bar(self, shape: Shape) -> bool:
        """Whether it may black out some words. Which ones is known only once the text is laid out."""
        colours = self._theme.shape_fill(shape.element).colours
        is_black = bool(colours) and all(is_alike(colour, BLACK) for colour in colours)
        is_thick = bool(shape.box and min(shape.box.width, shape.box.height) > _LOWEST_BAR)
        return is_black and is_thick and not has_text(shape.element)

    def _backdrop(self, box: Box | None, below: list[Shape]) -> Backdrop:
        area = box or self._deck.page
        backdrop = self._background(area).over(PAPER)
        for shape in below:
            if shape.box and not shape.box.meets(area):
                continue
            painted = self._fill(shape, area).over(backdrop)
            if _is_rectangle(shape) and _holds(shape.box, box):
                backdrop = painted
            else:
                colours = tuple({*backdrop.colours, *painted.colours})
                backdrop = Backdrop(colours, backdrop.is_sure and painted.is_sure)
        return backdrop

    def _background(self, area: Box) -> Paint:
        for name, part in self._parts.items():
            if (picture := part.find("cSld/bg//blip")) is not None:
                return self._picture(name, picture, self._deck.page, area)
            if (reference := part.find("cSld/bg/bgRef")) is not None:
                return self._theme.style_fill(reference)
            if fill := self._theme.fill(part.find("cSld/bg/bgPr")):
                return fill
        paper = self._theme.named("bg1")
        return Paint((paper,) if paper else ())

    def _fill(self, shape: Shape, area: Box) -> Paint:
        if shape.element.tag == "graphicFrame":  # a table, a chart or SmartArt
            return UNKNOWN
        if shape.box and (picture := shape.element.find(".//blipFill/blip")) is not None:
            return self._picture(shape.part, picture, shape.box, area)
        return self._theme.shape_fill(shape.element, shape.placeholders)

    def _picture(self, part: str, blip: Element, box: Box, area: Box) -> Paint:
        """The darkest and the lightest colour that a picture has within an area."""
        link = self._deck.package.links(part).get(blip.get("embed", ""))
        picture = link and self._deck.thumbnail(link.part)
        if not picture or not 0 < box.area < math.inf:
            return UNKNOWN
        left, top, right, bottom = area.within(box)
        across, down = picture.width / box.width, picture.height / box.height
        corner = int((left - box.left) * across), int((top - box.bottom) * down)
        opposite = math.ceil((right - box.left) * across), math.ceil((bottom - box.bottom) * down)
        pixels = list(struct.iter_unpack("4B", picture.crop((*corner, *opposite)).tobytes()))
        return _range_of(pixels, is_faded=blip.find("alphaModFix[@amt]") is not None)


def _range_of(pixels: list[tuple[int, int, int, int]], is_faded: bool) -> Paint:
    colours = [(red, green, blue) for red, green, blue, opacity in pixels if opacity]
    if not colours:
        return Paint()
    is_opaque = not is_faded and all(opacity == 255 for *_, opacity in pixels)
    return Paint((min(colours, key=sum), max(colours, key=sum)), 1 if is_opaque else 0.5)


def _ungrouped(parent: Element, groups: list[Element]) -> Iterator[tuple[Element, list[Element]]]:
    """Each shape, with the frames of the groups that it lies in, from the innermost out."""
    for shape in shown(parent, "sp", "pic", "graphicFrame", "grpSp"):
        if shape.tag == "grpSp":
            yield from _ungrouped(shape, shape.findall("grpSpPr/xfrm") + groups)
        else:
            yield shape, groups


def _box(shapes: tuple[Element, ...], groups: list[Element]) -> Box | None:
    """Where the first of these shapes that has a frame stands. None if it is turned."""
    frames = [frame for shape in shapes for path in ("spPr/xfrm", "xfrm") for frame in shape.iterfind(path)]
    if not frames or any(is_on(frame.get("rot")) for frame in (frames[0], *groups)):
        return None
    box = _frame_box(frames[0], "off", "ext")
    for group in groups:
        inner, outer = _frame_box(group, "chOff", "chExt"), _frame_box(group, "off", "ext")
        if not box or not inner or not outer:
            return None
        across, down = outer.width / inner.width, outer.height / inner.height
        left = outer.left + (box.left - inner.left) * across
        bottom = outer.bottom + (box.bottom - inner.bottom) * down
        box = Box(left, bottom, left + box.width * across, bottom + box.height * down)
    return box


def _frame_box(frame: Element, corner_tag: str, size_tag: str) -> Box | None:
    corner, size = frame.find(corner_tag), frame.find(size_tag)
    if corner is None or size is None:
        return None
    (x, y), (width, height) = _pair(corner, "x", "y"), _pair(size, "cx", "cy")
    return Box(x, y, x + max(1, width), y + max(1, height))


def _pair(element: Element, first: str, second: str) -> tuple[float, float]:
    return float(element.get(first, 0)), float(element.get(second, 0))


def _holds(outer: Box | None, inner: Box | None) -> bool:
    return bool(outer and inner and inner.within(outer) == inner)


def _is_rectangle(shape: Shape) -> bool:
    outline = shape.element.find("spPr/prstGeom")
    return outline is not None and outline.get("prst") in ("rect", "roundRect")


def _placeholder(shape: Element) -> Element | None:
    return shape.find("./*/nvPr/ph")


def _marked(part: Element) -> list[tuple[Element, Element]]:
    return [(shape, mark) for shape in part.iter("sp") if (mark := _placeholder(shape)) is not None]


def _kind(mark: Element) -> str:
    kind = mark.get("type", "obj")
    return _KINDS.get(kind, kind)
