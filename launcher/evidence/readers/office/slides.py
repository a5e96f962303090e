"""PowerPoint presentations."""

from xml.etree.ElementTree import Element

from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.office.drawings import (
    Surroundings,
    has_text,
    shown,
    write_attached,
    write_paragraphs,
    write_table,
)
from launcher.evidence.readers.office.package import Package, is_on
from launcher.evidence.readers.office.scene import Deck, Scene


def read(data: bytes, draft: Draft) -> None:
    package = Package(data, draft.job)
    links = package.links(package.main)
    deck = Deck(package)
    from_masters: dict[Element, Surroundings] = {}  # shapes that many slides show are read once
    for number, entry in enumerate(deck.root.iterfind("sldIdLst/sldId"), 1):
        name, place = links[entry.attrib["id"]].part, f"slide {number}"
        slide = package.part(name)
        if not is_on(slide.get("show", "1")):
            draft.gaps.append(f"{place}: hidden; unhide it")
            continue
        draft.heading(place)
        for shape, around in Scene(deck, name, slide).texts():
            if shape.is_own:
                _write_shape(shape.element, around, deck, draft)
            else:
                from_masters.setdefault(shape.element, around)
        write_attached(package, name, slide, f"{place}, ", draft)
        _write_notes(package, name, place, draft)
    for element, around in from_masters.items():
        draft.heading("slide master")
        _write_shape(element, around, deck, draft)


def _write_shape(shape: Element, around: Surroundings, deck: Deck, draft: Draft) -> None:
    table = shape.find(".//tbl")
    if table is None:
        write_paragraphs(shape, draft, around)
        return
    # A table's style gives its text other inks than a placeholder's.
    around = around._replace(inherited=())
    style_id = table.findtext("tblPr/tableStyleId")
    if style_id and style_id not in deck.table_styles:
        around = around._replace(backdrop=around.backdrop.doubted())
    write_table(table, deck.table_styles.get(style_id), around, draft)


def _write_notes(package: Package, slide: str, place: str, draft: Draft) -> None:
    for shape in shown(package.linked_part(slide, "notesSlide"), "sp"):
        if shape.find(".//ph[@type='body']") is not None and has_text(shape):
            draft.heading(f"{place}, notes")
            write_paragraphs(shape, draft)
    for comments in package.linked(slide, "comments"):
        for comment in package.part(comments).iter("cm"):
            draft.heading(f"{place}, comment")
            draft.write(comment.findtext("text", ""))  # as they were stored before 2021
            write_paragraphs(comment, draft)
