"""OpenDocument text."""

import io
import zipfile
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from launcher.evidence.errors import ENCRYPTED, Unreadable
from launcher.evidence.readers.archive import open_zip
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.office.blocks import Content
from launcher.evidence.readers.office.converted import converted

_URN = "{urn:oasis:names:tc:opendocument:xmlns:"
_OFFICE, _STYLE, _TEXT, _FO = (
    f"{_URN}{name}:1.0}}" for name in ("office", "style", "text", "xsl-fo-compatible")
)
_WEIGHT, _SLANT = f"{_FO}font-weight", f"{_FO}font-style"
_AUTHOR = "{http://purl.org/dc/elements/1.1/}creator"


def read(data: bytes, draft: Draft) -> None:
    archive = open_zip(data, draft.job)
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise Unreadable(ENCRYPTED)
    files = {name: archive.read(name) for name in archive.namelist()}
    document = ElementTree.fromstring(files["content.xml"])
    styles = ElementTree.fromstring(files.get("styles.xml", b"<none/>"))
    for properties in (*document.iter(f"{_STYLE}text-properties"), *styles.iter(f"{_STYLE}text-properties")):
        _rewrite(properties)
    files["styles.xml"] = ElementTree.tostring(styles)
    parts = _taken_out(document) + _margins(styles)
    content = _converted(files, document)
    for place, blocks in parts:  # anydoc would run a comment into its paragraph, and leave out the margins
        content.parts.append(
            (place, _converted({"styles.xml": files["styles.xml"]}, _holding(blocks, document)).body)
        )
    content.write(draft)


def _rewrite(properties: Element) -> None:
    """See `converted` for why."""
    settings = properties.attrib
    settings.pop(_WEIGHT, None)
    settings.pop(_SLANT, None)
    if display := settings.get(f"{_TEXT}display"):
        settings[_WEIGHT] = "bold" if display == "none" else "normal"
    if position := settings.get(f"{_STYLE}text-position"):
        settings[_SLANT] = "normal" if position.startswith(("0", "-", "sub")) else "italic"


def _taken_out(document: Element) -> list[tuple[str, list[Element]]]:
    """Empty the comments and the hidden sections, and return what the comments said."""
    comments = []
    for number, comment in enumerate(list(document.iter(f"{_OFFICE}annotation")), 1):
        place = f"comment {number} by {comment.findtext(_AUTHOR) or 'someone'}"
        comments.append((place, [child for child in comment if child.tag.startswith(_TEXT)]))
        del comment[:]
    for section in document.iterfind(f".//{_TEXT}section[@{_TEXT}display='none']"):
        del section[:]
    return comments


def _margins(styles: Element) -> list[tuple[str, list[Element]]]:
    return [
        (f"page {kind}", list(margin))
        for margin in styles.iterfind(f".//{_STYLE}master-page/*")
        for kind in ("header", "footer")
        if kind in margin.tag and margin.get(f"{_STYLE}display") != "false"
    ]


def _holding(blocks: list[Element], document: Element) -> Element:
    """A document with the same styles, and only these blocks."""
    root = Element(document.tag)
    root.extend(document.iterfind(f"{_OFFICE}automatic-styles"))
    ElementTree.SubElement(ElementTree.SubElement(root, f"{_OFFICE}body"), f"{_OFFICE}text").extend(blocks)
    return root


def _converted(files: dict[str, bytes], document: Element) -> Content:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in (files | {"content.xml": ElementTree.tostring(document)}).items():
            archive.writestr(name, content)
    return converted(packed.getvalue(), "odt")
