"""Write pages into a draft."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from functools import partial
from itertools import groupby
from statistics import median_high

from launcher.evidence.document import Aside
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.layout.columns import columns_of
from launcher.evidence.readers.layout.furniture import NEARBY, Page, interruptions
from launcher.evidence.readers.layout.segments import Segment, segments_of
from launcher.evidence.readers.layout.tables import Line, rows_of
from launcher.evidence.readers.layout.words import Rules, Word

_NO_RULES = partial(Rules, ())
_LEADER = re.compile(r"\.(?: ?\.){4,}")  # the dots that lead the eye from a label to its figure


def laid_out(words: Iterable[Word], rules_at: Callable[[float], Rules] = _NO_RULES) -> list[Line]:
    """The lines of a page in reading order. Text that runs in another direction than most comes last."""
    by_angle = defaultdict(list)
    for word in words:
        by_angle[word.angle].append(word)
    lines: list[Line] = []
    for angle, parallel in sorted(by_angle.items(), key=lambda entry: -len(entry[1])):
        rules = rules_at(angle)
        for column in columns_of(segments_of(parallel, rules), rules):
            lines += rows_of(column, rules)
    return lines


def write_pages(pages: Iterable[Page], draft: Draft) -> None:
    """Only a few pages are held at a time: enough to tell which lines recur."""
    held: deque[Page] = deque(maxlen=2 * NEARBY + 1)
    for page in pages:
        held.append(page)
        if len(held) > NEARBY:
            _write_page(held[-NEARBY - 1], held, draft)
    for page in list(held)[-NEARBY:]:
        _write_page(page, held, draft)


def _write_page(page: Page, nearby: Iterable[Page], draft: Draft) -> None:
    skippable = interruptions(page, nearby)
    body = {line for line in page.lines if skippable.get(line, 0) <= len(line.text)}
    draft.at(f"page {page.number}")
    if page.unread and not body and draft.size:
        draft.heading(f"page {page.number}")  # so that no quote steps over what was not read
    full = median_high([line.right - line.left for line in page.lines] or [0])
    previous = None
    for line in page.lines:
        if line in body:
            if previous and _new_paragraph(previous, line, full):
                draft.write("\n")
            previous = line
        start = draft.size
        _write_line(line, page.number, draft)
        if line in skippable:
            end = start + skippable[line] if line in body else draft.size
            draft.aside(Aside.INTERRUPTION, [(start, end)])


def _new_paragraph(one: Line, other: Line, full: float) -> bool:
    """After a short line that is in larger type, or has a wide gap below it. A full line was wrapped."""
    if len(one.cells) > 1 and len(other.cells) > 1:
        return False
    is_set_apart = one.y - other.y > one.size * 2.8 or one.size > other.size * 1.15
    return is_set_apart and one.right - one.left < full * 0.9


def _write_line(line: Line, page: int, draft: Draft) -> None:
    if len(line.cells) == 1:
        _write_segment(line.segments[0], page, draft)
        draft.write("\n")
        return
    for column, cell in enumerate(line.cells):
        draft.cell()
        start = draft.size
        for index, segment in enumerate(cell):
            if index:
                draft.write("\n")
            _write_segment(segment, page, draft)
        if column in line.repeated:
            draft.aside(Aside.REPEATED, [(start, draft.size)])
    draft.end_row(inferred=True)


def _write_segment(segment: Segment, page: int, draft: Draft) -> None:
    for (struck, raised, recognised), group in groupby(segment.spaced, _look):
        text = ""
        for space, word in group:
            if text:
                text += space
            elif space:
                draft.write(space)
            start = draft.size + len(text)
            text += word.text
            draft.regions.add(start, start + len(word.text), page, word.box)
        start = draft.size
        if struck:
            draft.strike(text)
        elif raised:
            draft.superscript(text)
        else:
            for dots in _LEADER.finditer(text):
                draft.aside(Aside.MARK, [dots.span()], start)
            draft.write(text)
        if recognised:
            draft.recognised.append((start, draft.size))


def _look(spaced: tuple[str, Word]) -> tuple[bool, bool, bool]:
    word = spaced[1]
    return word.struck, word.raised, word.recognised
