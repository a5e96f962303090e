"""The look of each text in an OpenDocument file, written into it as a tag. See `converted` for why."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element

from launcher.evidence.readers.colours import PAPER, Backdrop, from_hex
from launcher.evidence.readers.look import PLAIN, Look, is_speck
from launcher.evidence.readers.office.converted import tag
from launcher.evidence.readers.office.package import local_name
from launcher.evidence.readers.symbols import in_font
from launcher.evidence.ticks import box_of

OFFICE, STYLE, TEXT, _DRAW, _TABLE, _FORM, _FO = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "text", "drawing", "table", "form", "xsl-fo-compatible")
)
_FIELD = "{urn:openoffice:names:experimental:ooo-ms-interop:xmlns:field:1.0}"  # the fields of Word's forms
_PARAGRAPHS = (f"{TEXT}p", f"{TEXT}h")
_FAMILIES = {
    "p": "paragraph",
    "h": "paragraph",
    "span": "text",
    "a": "text",
    "section": "section",
    "table": "table",
    "table-row": "table-row",
    "table-cell": "table-cell",
}
_POINTS = re.compile(r"([\d.]+)pt")

Settings = dict[str, str]  # by the name of the attribute, less its namespace


class _Style(NamedTuple):
    text: Settings
    area: Settings
    """Of the paragraph, cell or frame itself."""


class _Format(NamedTuple):
    text: Settings
    backdrop: Backdrop
    is_in_paragraph: bool = False


class Tagger:
    def __init__(self, document: Element, styles: Element) -> None:
        common = _by_name(styles.iterfind(f"{OFFICE}styles/*"))
        # Each of the two files has automatic styles of its own, and their names may be the same.
        self._styles = {
            owner: common | _by_name(owner.iterfind(f"{OFFICE}automatic-styles/*"))
            for owner in (document, styles)
        }
        self._resolved: dict[tuple[Element, str, str | None], _Style] = {}
        self._controls = {each.get(f"{_FORM}id"): each for each in document.iterfind(f".//*[@{_FORM}id]")}
        self._paper = _paper(document, styles)

    def tag(self, element: Element, owner: Element) -> None:
        self._tag(element, owner, _Format({}, self._paper))

    def _tag(self, element: Element, owner: Element, around: _Format) -> None:
        if _is_hidden(element):
            _replace(element, "")
        elif (shown := self._shown_in_form(element)) is not None:
            _replace(element, f" {shown} ")
        own = self._format(element, owner, around)
        if own.is_in_paragraph:
            element.text = _tagged(element.text, own)
        for child in element:
            self._tag(child, owner, own)
            if own.is_in_paragraph:
                child.tail = _tagged(child.tail, own)

    def _format(self, element: Element, owner: Element, around: _Format) -> _Format:
        namespace, name = element.tag.partition("}")[0] + "}", local_name(element.tag)
        if element.tag == f"{OFFICE}annotation":
            return _Format({}, PAPER)
        if element.tag == f"{TEXT}note":
            is_hidden = around.text.get("display") == "none"
            return _Format({"display": "none"} if is_hidden else {}, self._paper)
        style_name = element.get(f"{namespace}style-name")
        if namespace == _DRAW and style_name:
            style = self._style(owner, "graphic", style_name)
            return _Format(style.text, _filled(around.backdrop.doubted(), style.area))
        if namespace not in (TEXT, _TABLE) or name not in _FAMILIES:
            return around._replace(is_in_paragraph=around.is_in_paragraph and namespace != _DRAW)
        style = self._style(owner, _FAMILIES[name], style_name)
        is_in_paragraph = around.is_in_paragraph or element.tag in _PARAGRAPHS
        return _Format(around.text | style.text, _filled(around.backdrop, style.area), is_in_paragraph)

    def _style(self, owner: Element, family: str, name: str | None) -> _Style:
        key = owner, family, name
        if key not in self._resolved:
            self._resolved[key] = _Style({}, {})  # which ends a ring of styles
            if (style := self._styles[owner].get((family, name))) is not None:
                parent = self._style(owner, family, style.get(f"{STYLE}parent-style-name", ""))
                self._resolved[key] = _derived(parent, style)
        return self._resolved[key]

    def _shown_in_form(self, element: Element) -> str | None:
        if element.tag == f"{_DRAW}control":
            return _control_value(self._controls.get(element.get(f"{_DRAW}control"), element))
        if element.tag == f"{_FIELD}fieldmark":
            return _field_value(element)
        return None


def _by_name(styles: Iterable[Element]) -> dict[tuple[str | None, str | None], Element]:
    return {(style.get(f"{STYLE}family"), style.get(f"{STYLE}name")): style for style in styles}


def _derived(parent: _Style, style: Element) -> _Style:
    text, area = dict(parent.text), dict(parent.area)
    for properties in style:
        own = _settings(properties)
        if properties.tag == f"{STYLE}text-properties":
            text |= own
            # A colour overrules the automatic one that a style above it asks for.
            if "color" in own and "use-window-font-color" not in own:
                text["use-window-font-color"] = "false"
        else:
            area |= own
    return _Style(text, area)


def _settings(properties: Element) -> Settings:
    settings = {local_name(name): text for name, text in properties.attrib.items()}
    if any(picture.attrib for picture in properties.iterfind(f"{STYLE}background-image")):
        settings["fill"] = "bitmap"
    return settings


def _paper(document: Element, styles: Element) -> Backdrop:
    pages = [_filled(PAPER, _settings(page)) for page in styles.iter(f"{STYLE}page-layout-properties")]
    paper = PAPER.filled(*(colour for page in pages for colour in page.colours))
    shapes = (each for root in (document, styles) for each in root.iter(f"{STYLE}graphic-properties"))
    has_shape_behind = any(shape.get(f"{STYLE}run-through") == "background" for shape in shapes)
    is_sure = not has_shape_behind and len(set(pages)) <= 1 and all(page.is_sure for page in pages)
    return paper if is_sure else PAPER.doubted()


def _filled(behind: Backdrop, area: Settings) -> Backdrop:
    kind = area.get("fill", "")
    if kind in ("gradient", "bitmap", "hatch"):
        return behind.doubted()
    if kind == "none" or area.get("opacity") == "0%" or area.get("background-transparency") == "100%":
        return behind
    fill = from_hex(area.get("fill-color")) if kind == "solid" else None
    return behind.filled(fill or from_hex(area.get("background-color") or area.get("fill-color")))


def _tagged(text: str | None, own: _Format) -> str | None:
    if not text:
        return text
    text, look = in_font(text, own.text.get("font-name", "")), _look(own)
    if look.hidden:
        return None
    return text if look == PLAIN else tag(look) + text + tag(PLAIN)


def _look(own: _Format) -> Look:
    settings = own.text
    height = settings.get("text-position", "0%").split()[0]
    size = _POINTS.fullmatch(settings.get("font-size", ""))
    is_lowered = height.startswith(("-", "sub"))
    look = Look(
        hidden=settings.get("display") == "none",
        struck=settings.get("text-line-through-style", "none") != "none",
        raised=not is_lowered and not height.startswith("0"),
        lowered=is_lowered,
        capitals=settings.get("text-transform") == "uppercase"
        or settings.get("font-variant") == "small-caps",
        blank=bool(size and is_speck(float(size[1]))),
    )
    ink = None if settings.get("use-window-font-color") == "true" else from_hex(settings.get("color"))
    return own.backdrop.filled(from_hex(settings.get("background-color"))).seen(look, ink)


def _is_hidden(element: Element) -> bool:
    """A section, a field or a paragraph may be hidden by a condition, whose last result is saved."""
    if element.tag in _PARAGRAPHS:
        return element.find(f".//{TEXT}hidden-paragraph[@{TEXT}is-hidden='true']") is not None
    return element.get(f"{TEXT}display") == "none" or element.get(f"{TEXT}is-hidden") == "true"


def _replace(element: Element, text: str) -> None:
    tail = element.tail
    element.clear()
    element.tag, element.text, element.tail = f"{TEXT}span", text, tail


def _control_value(control: Element) -> str:
    settings = _settings(control)
    if control.tag in (f"{_FORM}checkbox", f"{_FORM}radio"):
        is_ticked = settings.get("current-state") == "checked" or settings.get("current-selected") == "true"
        return f"{box_of(is_ticked)} {settings.get('label', '')}"
    chosen = control.iterfind(f"{_FORM}option[@{_FORM}current-selected='true']")
    return settings.get("current-value") or ", ".join(option.get(f"{_FORM}label", "") for option in chosen)


def _field_value(field: Element) -> str:
    def values(name: str) -> list[str]:
        return [each.get(f"{_FIELD}value", "") for each in field if each.get(f"{_FIELD}name") == name]

    if field.get(f"{_FIELD}type", "").endswith("FORMCHECKBOX"):
        return box_of(values("Checkbox_Checked") == ["true"])
    chosen = int(next(iter(values("Dropdown_Selected")), 0))
    return "".join(values("Dropdown_ListEntry")[chosen : chosen + 1])
