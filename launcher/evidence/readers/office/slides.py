"""PowerPoint presentations."""

from xml.etree.ElementTree import Element

from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.office.drawings import has_text, write_attached, write_paragraphs, write_shapes
from launcher.evidence.readers.office.package import Package, is_on


def read(data: bytes, draft: Draft) -> None:
    package = Package(data, draft.job)
    links = package.links(package.main)
    presentation = package.part(package.main)
    if presentation.tag != "presentation":
        raise ValueError("it has no slides")
    backgrounds: dict[str, None] = {}
    for number, entry in enumerate(presentation.iterfind("sldIdLst/sldId"), 1):
        name = links[entry.attrib["id"]].part
        slide = package.part(name)
        if not is_on(slide.get("show", "1")):
            draft.gaps.append(f"slide {number}: hidden; unhide it")
            continue
        _write_slide(package, name, slide, f"slide {number}", draft)
        for layout in package.linked(name, "slideLayout"):
            backgrounds |= dict.fromkeys([layout, *package.linked(layout, "slideMaster")])
    for name in backgrounds:  # their placeholders hold only prompts, but their other text shows on slides
        shapes = [shape for shape in package.part(name).iter("sp") if shape.find(".//ph") is None]
        _write_part("slide master", shapes, draft)


def _write_slide(package: Package, name: str, slide: Element, place: str, draft: Draft) -> None:
    draft.heading(place)
    write_shapes(slide, draft)
    write_attached(package, name, slide, f"{place}, ", draft)
    for notes in package.linked(name, "notesSlide"):
        shapes = package.part(notes).iter("sp")
        _write_part(
            f"{place}, notes",
            [shape for shape in shapes if shape.find(".//ph[@type='body']") is not None],
            draft,
        )
    for comments in package.linked(name, "comments"):
        for comment in package.part(comments).iter("cm"):
            draft.heading(f"{place}, comment")
            draft.write(comment.findtext("text", ""))  # as they were stored before 2021
            write_paragraphs(comment, draft)


def _write_part(place: str, shapes: list[Element], draft: Draft) -> None:
    if any(map(has_text, shapes)):
        draft.heading(place)
        group = Element("group")
        group.extend(shapes)
        write_shapes(group, draft)
