"""Shapes, text boxes, SmartArt and pictures, which all Office formats store alike."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from launcher.evidence.readers import include_pictures
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.look import Look
from launcher.evidence.readers.office.package import Package, is_on

_UNREAD = {
    "chart": "a chart",
    "chartEx": "a chart",
    "oleObject": "an embedded file",
    "package": "an embedded file",
    "aFChunk": "an embedded document",
}


def write_shapes(parent: Element, draft: Draft) -> None:
    """The text and the tables of the shapes within an element."""
    for found in _shown(parent, "txBody", "tbl"):
        if found.tag == "tbl":
            _write_table(found, draft)
        else:
            write_paragraphs(found, draft)


def write_paragraphs(parent: Element, draft: Draft) -> None:
    for paragraph in parent.iter("p"):
        _write_runs(paragraph, draft)
        draft.end_paragraph()


def has_text(parent: Element) -> bool:
    return any((text.text or "").strip() for text in parent.iter("t"))


def write_attached(package: Package, name: str, shown: Element, place: str, draft: Draft) -> None:
    """The SmartArt and pictures of a part, each at a place of its own. What cannot be read is named."""
    links = package.links(name)
    for diagram in map(package.part, package.linked(name, "diagramData")):
        if has_text(diagram):
            draft.heading(f"{place}SmartArt")
            write_paragraphs(diagram, draft)
    ids = (picture.get("embed") or picture.get("id") for picture in _shown(shown, "blip", "imagedata"))
    pictures = dict.fromkeys(links[id].part if id in links else "" for id in ids)
    include_pictures(map(package.bytes_of, pictures), place, draft)
    for unread in sorted({_UNREAD[link.kind] for link in links.values() if link.kind in _UNREAD}):
        draft.gaps.append(f"{place}{unread}, which is not read; save the file as PDF")


def _shown(parent: Element, *tags: str) -> Iterator[Element]:
    """The nearest descendants with these tags, less hidden shapes, deleted ones and second copies."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in ("Fallback", "del") and not _is_hidden(child):
            yield from _shown(child, *tags)


def _is_hidden(shape: Element) -> bool:
    names = (name for child in shape if child.tag.startswith("nv") for name in child.iterfind("cNvPr"))
    return any(is_on(name.get("hidden")) for name in names)


def _write_table(table: Element, draft: Draft) -> None:
    for row in table.iter("tr"):
        for cell in row.iter("tc"):
            draft.cell()
            is_merged_away = is_on(cell.get("hMerge")) or is_on(cell.get("vMerge"))
            for index, paragraph in enumerate([] if is_merged_away else cell.iter("p")):
                if index:
                    draft.write(" ")
                _write_runs(paragraph, draft)
        draft.end_row()
    draft.end_paragraph()


def _write_runs(paragraph: Element, draft: Draft) -> None:
    for run in paragraph:
        if run.tag == "br":
            draft.write("\n")
        elif run.tag in ("r", "fld"):
            draft.run(run.findtext("t", ""), _look(run))


def _look(run: Element) -> Look:
    found = run.find("rPr")
    settings = {} if found is None else found.attrib
    baseline = float(settings.get("baseline", "0").rstrip("%"))
    return Look(
        hidden=run.find("rPr/noFill") is not None and run.find("rPr/ln") is None,
        struck=settings.get("strike", "noStrike") != "noStrike",
        raised=baseline > 0,
        lowered=baseline < 0,
        capitals=is_on(settings.get("cap")),
    )
