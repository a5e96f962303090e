"""Shapes, text boxes, SmartArt and pictures, which all Office formats store alike."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from launcher.evidence.readers import include_pictures
from launcher.evidence.readers.colours import PAPER, Backdrop
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.look import Look, is_speck
from launcher.evidence.readers.office.package import Package, is_on
from launcher.evidence.readers.office.paints import Paint, Theme, other_edges

_UNREAD = {
    "chart": "a chart",
    "chartEx": "a chart",
    "oleObject": "an embedded file",
    "package": "an embedded file",
    "aFChunk": "an embedded document",
    "control": "a form control",
    "ctrlProp": "a form control",
}


class Surroundings(NamedTuple):
    """What decides how a shape's text shows, besides the text's own formatting."""

    theme: Theme | None = None
    """None where colours do not count, as in a speaker's notes."""
    backdrop: Backdrop = PAPER
    """With the shape's own fill."""
    inherited: tuple[Element, ...] = ()
    """The formatting for each level of an outline, from the nearest list to the furthest."""
    ink: Paint | None = None
    """That of the shape's style, which comes before any that is inherited."""
    may_be_covered: bool = False


_UNCOLOURED = Surroundings()


def shown(parent: Element, *tags: str) -> Iterator[Element]:
    """The nearest descendants with these tags, less hidden shapes, deleted ones and second copies."""
    for child in parent:
        if child.tag in ("Fallback", "del") or _is_hidden(child):
            continue
        if child.tag in tags:
            yield child
        else:
            yield from shown(child, *tags)


def surroundings_of(
    shape: Element, theme: Theme, behind: Backdrop, placeholders: tuple[Element, ...] = ()
) -> Surroundings:
    """A shape takes what it does not say itself from the placeholders that it fills."""
    font = shape.find("style/fontRef/*")
    return Surroundings(
        theme,
        backdrop=theme.shape_fill(shape, placeholders).over(behind),
        inherited=tuple(style for each in placeholders for style in each.iterfind("txBody/lstStyle")),
        ink=None if font is None else theme.paint(font),
    )


def write_paragraphs(parent: Element, draft: Draft, around: Surroundings = _UNCOLOURED) -> None:
    for paragraph in parent.iter("p"):
        _write_runs(paragraph, parent, around, draft)
        draft.end_paragraph()


def write_table(table: Element, style: Element | None, around: Surroundings, draft: Draft) -> None:
    rows = table.findall("tr")
    for row_number, row in enumerate(rows, 1):
        cells = row.findall("tc")
        for column, cell in enumerate(cells, 1):
            draft.cell()
            if is_on(cell.get("hMerge")) or is_on(cell.get("vMerge")):
                continue
            edges = other_edges(row_number, len(rows), column, len(cells))
            within = around._replace(backdrop=_behind_cell(cell, style, edges, around))
            for index, paragraph in enumerate(cell.iter("p")):
                if index:
                    draft.write(" ")
                _write_runs(paragraph, cell, within, draft)
        draft.end_row()
    draft.end_paragraph()


def has_text(parent: Element) -> bool:
    return any((text.text or "").strip() for text in parent.iter("t"))


def write_attached(package: Package, name: str, content: Element, place: str, draft: Draft) -> None:
    """The SmartArt and pictures of a part, each at a place of its own. What cannot be read is named."""
    links = package.links(name)
    for diagram in map(package.part, package.linked(name, "diagramData")):
        if has_text(diagram):
            draft.heading(f"{place}SmartArt")
            write_paragraphs(diagram, draft)
    ids = (picture.get("embed") or picture.get("id") for picture in shown(content, "blip", "imagedata"))
    pictures = dict.fromkeys(links[id].part if id in links else "" for id in ids)
    include_pictures(map(package.bytes_of, pictures), place, draft)
    for unread in sorted({_UNREAD[link.kind] for link in links.values() if link.kind in _UNREAD}):
        draft.gaps.append(f"{place}{unread}, which is not read; save the file as PDF")


def _is_hidden(shape: Element) -> bool:
    names = (name for child in shape if child.tag.startswith("nv") for name in child.iterfind("cNvPr"))
    return any(is_on(name.get("hidden")) for name in names)


def _behind_cell(cell: Element, style: Element | None, elsewhere: set[str], around: Surroundings) -> Backdrop:
    backdrop = around.backdrop
    if not around.theme:
        return backdrop
    if own := around.theme.fill(cell.find("tcPr")):
        return own.over(backdrop)
    parts = [] if style is None else [part for part in style if part.tag not in elsewhere]
    for part in parts:
        for fill in (*part.iter("fill"), *part.iter("fillRef")):
            backdrop = backdrop.partly_filled(*around.theme.paint(fill).over(around.backdrop).colours)
    return backdrop


def _write_runs(paragraph: Element, shape: Element, around: Surroundings, draft: Draft) -> None:
    level = max((int(settings.get("lvl", 0)) for settings in paragraph.iterfind("pPr")), default=0)
    path = f"lvl{level + 1}pPr/defRPr"
    of_shape = shape.findall(f"txBody/lstStyle/{path}")
    inherited = [settings for style in around.inherited for settings in style.iterfind(path)]
    for run in paragraph:
        if run.tag == "br":
            draft.write("\n")
        elif run.tag in ("r", "fld"):
            draft.run(run.findtext("t", ""), _look(run.findall("rPr") + of_shape, inherited, around))


def _look(own: list[Element], inherited: list[Element], around: Surroundings) -> Look:
    """Both lists hold formatting, of which the first counts the most."""
    settings = {name: text for each in reversed(own + inherited) for name, text in each.attrib.items()}
    baseline = float(settings.get("baseline", "0").rstrip("%"))
    look = Look(
        struck=settings.get("strike", "noStrike") != "noStrike",
        raised=baseline > 0,
        lowered=baseline < 0,
        capitals=is_on(settings.get("cap")),
        blank="sz" in settings and is_speck(float(settings["sz"]) / 100),
        doubtful=around.may_be_covered,
    )
    return _coloured(look, own, inherited, around.theme, around) if around.theme else look


def _coloured(
    look: Look, own: list[Element], inherited: list[Element], theme: Theme, around: Surroundings
) -> Look:
    if any(each.find("hlinkClick") is not None or each.find("ln/solidFill") is not None for each in own):
        return look  # a link has a colour of its own, and an outline shows any letter
    inks = [*map(theme.fill, own), around.ink, *map(theme.fill, inherited)]
    ink = next(filter(None, inks), None)
    if ink is None or not ink.is_known:
        return look
    if not ink.colours or not ink.opacity:
        return look._replace(blank=True)
    backdrop = around.backdrop
    for marker in (found for each in own for found in each.iterfind("highlight")):
        backdrop = theme.paint(marker).over(backdrop)
    looks = [backdrop.seen(look, colour) for colour in ink.over(backdrop).colours]
    return look if look in looks else looks[0]
