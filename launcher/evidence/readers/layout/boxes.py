"""What the borders of a table say of its cells, together with the order in which their text is stored."""

from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

from launcher.evidence.readers.layout.channels import Lines
from launcher.evidence.readers.layout.segments import Segment
from launcher.evidence.readers.layout.words import INSIDE, Rules
from launcher.evidence.regions import Box

_SINGLE_SPACED = 1.5  # ems between two baselines, at most


@dataclass(eq=False)
class Boxed:
    """The text within four borders, from the top down."""

    box: Box
    lines: list[Segment]
    ranks: list[int]
    """Where each line comes in the order in which the file stores them."""

    def is_beside(self, y: float) -> bool:
        return self.box.bottom < y < self.box.top

    def is_level_within(self, other: "Boxed") -> bool:
        """Whether it reaches no higher and no lower than another."""
        return other.box.bottom - INSIDE < self.box.bottom and self.box.top < other.box.top + INSIDE


def boxes_of(lines: Lines, rules: Rules) -> list[Boxed]:
    """From left to right."""
    texts = defaultdict(list)
    segments = [segment for line in lines for segment in line]
    for segment in segments:
        if box := rules.box_around(segment.left, segment.right, segment.middle):
            texts[box].append(segment)
    if not texts:
        return []
    stored = sorted(segments, key=lambda segment: segment.words[0].start)
    ranks = {segment: rank for rank, segment in enumerate(stored)}
    return [Boxed(box, texts[box], [ranks[line] for line in texts[box]]) for box in sorted(texts)]


def is_one_row(boxes: list[Boxed]) -> bool:
    """Whether boxes side by side are one cell each, and not the columns of several unruled rows."""
    if not _are_in_order([rank for boxed in boxes for rank in boxed.ranks]):
        return False
    if len(boxes[0].lines) == 1 and not any(map(_has_lines_side_by_side, boxes)):
        return True  # one label has one row, even if a narrow box breaks a figure in two
    if any(map(_holds_several_cells, boxes)):
        return False
    baselines = Counter(round(line.y) for boxed in boxes for line in boxed.lines)
    shared = [y for y, count in baselines.items() if count > 1]
    return len(shared) < 2 and not _may_open_with_a_heading(boxes)


def spanning(boxes: list[Boxed]) -> list[Boxed]:
    """The boxes that stand beside several ruled rows."""
    tops = sorted({round(boxed.box.top) for boxed in boxes})
    found = []
    for boxed in boxes:
        _, bottom, _, top = boxed.box
        if bisect_left(tops, bottom + INSIDE) == bisect_left(tops, top - INSIDE):
            continue  # no row starts beside it
        beside = [other for other in boxes if other is not boxed and other.is_level_within(boxed)]
        tops_beside = {round(other.box.top) for other in beside}
        is_in_one_table = any(top - other < INSIDE for other in tops_beside)
        if len(tops_beside) > 1 and is_in_one_table and _is_one_cell(boxed, beside):
            found.append(boxed)
    return found


def _may_open_with_a_heading(boxes: list[Boxed]) -> bool:
    """Whether the first box has a line above all the others, which start beside its last."""
    first, *others = boxes
    if len(first.lines) == 1 or not others:
        return False
    return all(boxed.lines[0].y < first.lines[-1].y + 1 for boxed in others)


def _is_one_cell(boxed: Boxed, beside: list[Boxed]) -> bool:
    """And not a column that only lacks its rules, with a line for each row."""
    if _holds_several_cells(boxed) or not _are_in_order(boxed.ranks):
        return False
    starts = [other.lines[0].y for other in beside if not boxed.is_level_within(other)]
    in_line = [line for line in boxed.lines if any(abs(line.y - y) < 1 for y in starts)]
    if _is_stored_with_first_row(boxed, beside):
        return len(in_line) < 2 or abs(boxed.lines[0].y - max(starts)) > 1
    # Excel stores merged cells after all others.
    is_close = all(upper.y - lower.y < _SINGLE_SPACED * upper.size for upper, lower in pairwise(boxed.lines))
    return is_close and len(in_line) < 2


def _is_stored_with_first_row(boxed: Boxed, beside: list[Boxed]) -> bool:
    for other in beside:
        left, right = sorted((boxed, other), key=lambda each: each.box.left)
        if boxed.box.top - other.box.top < INSIDE and right.ranks[0] == left.ranks[-1] + 1:
            return True
    return False


def _holds_several_cells(boxed: Boxed) -> bool:
    has_figures_stacked = any(upper.is_figure and lower.is_figure for upper, lower in pairwise(boxed.lines))
    return has_figures_stacked or _has_lines_side_by_side(boxed)


def _has_lines_side_by_side(boxed: Boxed) -> bool:
    return any(abs(one.y - other.y) < 1 for one, other in pairwise(boxed.lines))


def _are_in_order(ranks: list[int]) -> bool:
    return all(other == one + 1 for one, other in pairwise(ranks))
