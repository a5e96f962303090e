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
from launcher.evidence.readers.office.odt_looks import OFFICE, STYLE, TEXT, Tagger

_AUTHOR = "{http://purl.org/dc/elements/1.1/}creator"


def read(data: bytes, draft: Draft) -> None:
    archive = open_zip(data, draft.job)
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise Unreadable(ENCRYPTED)
    files = {name: archive.read(name) for name in archive.namelist()}
    document = ElementTree.fromstring(files["content.xml"])
    styles = ElementTree.fromstring(files.get("styles.xml", b"<none/>"))
    tagger = Tagger(document, styles)
    for body in document.iterfind(f"{OFFICE}body"):
        tagger.tag(body, owner=document)
    for master in styles.iter(f"{STYLE}master-page"):
        tagger.tag(master, owner=styles)
    parts = _comments_taken_out(document) + _margins(styles)
    content = _converted(files, document)
    only_styles = {name: files[name] for name in files.keys() & {"styles.xml"}}
    for place, blocks in parts:  # anydoc would run a comment into its paragraph, and leave out the margins
        part = _converted(only_styles, _holding(blocks, document))
        content.parts.append((place, part.body))
    content.write(draft)


def _comments_taken_out(document: Element) -> list[tuple[str, list[Element]]]:
    comments = []
    for number, comment in enumerate(list(document.iter(f"{OFFICE}annotation")), 1):
        place = f"comment {number} by {comment.findtext(_AUTHOR) or 'someone'}"
        comments.append((place, [child for child in comment if child.tag.startswith(TEXT)]))
        del comment[:]
    return comments


def _margins(styles: Element) -> list[tuple[str, list[Element]]]:
    return [
        (f"page {kind}", list(margin))
        for margin in styles.iterfind(f".//{STYLE}master-page/*")
        for kind in ("header", "footer")
        if kind in margin.tag and margin.get(f"{STYLE}display") != "false"
    ]


def _holding(blocks: list[Element], document: Element) -> Element:
    """A document with the same styles, and only these blocks."""
    root = Element(document.tag)
    root.extend(document.iterfind(f"{OFFICE}automatic-styles"))
    ElementTree.SubElement(ElementTree.SubElement(root, f"{OFFICE}body"), f"{OFFICE}text").extend(blocks)
    return root


def _converted(files: dict[str, bytes], document: Element) -> Content:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in (files | {"content.xml": ElementTree.tostring(document)}).items():
            archive.writestr(name, content)
    return converted(packed.getvalue(), "odt")
