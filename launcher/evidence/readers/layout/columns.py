"""The columns of a page, in reading order. A gutter is a channel with running text beside it."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from launcher.evidence.readers.layout.channels import (
    Channel,
    Lines,
    channels_of,
    is_marker,
    with_spaces_closed,
)
from launcher.evidence.readers.layout.segments import Segment, lines_of
from launcher.evidence.readers.layout.words import Rules

_TALLEST_ROW = 25  # lines; text between two borders that is longer than this is no row of a table
_SET_APART = 2.2  # ems between two baselines
_MARGIN_LINES = 2
_NARROWEST = 6  # ems, of a line of running text


def columns_of(segments: list[Segment], rules: Rules) -> Iterator[Lines]:
    """Parts of a page, each to be read from the top down."""
    pending = [part for part in _without_margins(lines_of(segments), rules)[::-1] if part]
    while pending:
        lines = lines_of(pending.pop())
        channels = channels_of(lines)
        stretches = [stretch for channel in channels for stretch in _stretches(channel, lines, rules)]
        stretches.sort(key=lambda stretch: stretch.first - stretch.last)
        gutter = next((stretch for stretch in stretches if _is_gutter(stretch, lines, rules)), None)
        if gutter:
            pending += [part for part in _parts(lines, gutter)[::-1] if part]
        else:
            yield with_spaces_closed(lines, channels, rules)


def _without_margins(lines: Lines, rules: Rules) -> list[list[Segment]]:
    """What may be a header, the rest, and what may be a footer. Their pieces belong to no column."""
    steps = [upper[0].y - lower[0].y for upper, lower in pairwise(lines)]
    breaks = [at for at, step in enumerate(steps, 1) if step > lines[at][0].size * _SET_APART]
    outer = (at for at in breaks if not _MARGIN_LINES < at < len(lines) - _MARGIN_LINES)
    edges = [at for at in outer if not _is_within_a_table(lines[at - 1][0], lines[at][0], rules)]
    first = max((at for at in edges if at <= _MARGIN_LINES), default=0)
    last = min((at for at in edges if at >= len(lines) - _MARGIN_LINES), default=len(lines))
    if len(breaks) > len(steps) / 2 or first >= last:  # double spacing, or next to no text
        first, last = 0, len(lines)
    return [_flat(lines[:first]), _flat(lines[first:last]), _flat(lines[last:])]


def _is_within_a_table(upper: Segment, lower: Segment, rules: Rules) -> bool:
    """Whether the side of a box around the upper line runs on past the lower one."""
    box = rules.box_around(upper.left, upper.right, upper.middle)
    return box is not None and rules.parts(box.left - 1, box.left + 1, lower.middle)


def _is_within_a_box(upper: Segment, lower: Segment, rules: Rules) -> bool:
    """Whether the box of a table around one of two lines reaches to the height of the other."""
    boxes = (rules.box_around(line.left, line.right, line.middle) for line in (upper, lower))
    return any(box and box.bottom < lower.middle and upper.middle < box.top for box in boxes)


def _flat(lines: Lines) -> list[Segment]:
    return [segment for line in lines for segment in line]


def _parts(lines: Lines, gutter: Channel) -> list[list[Segment]]:
    """What lies above a gutter, to its left, to its right, and below it."""
    beside = _flat(lines[gutter.first : gutter.last + 1])
    left = [segment for segment in beside if segment.left < gutter.middle]
    right = [segment for segment in beside if segment.left >= gutter.middle]
    return [_flat(lines[: gutter.first]), left, right, _flat(lines[gutter.last + 1 :])]


def _stretches(channel: Channel, lines: Lines, rules: Rules) -> Iterator[Channel]:
    """A channel, cut wherever a ruled line runs across it."""
    first = channel.first
    for index in range(channel.first, channel.last):
        upper, lower = lines[index][0], lines[index + 1][0]
        if rules.crosses(channel.middle, lower.y, upper.y):
            if first < index:
                yield Channel(channel.left, channel.right, first, index)
            first = index + 1
    if first < channel.last:
        yield Channel(channel.left, channel.right, first, channel.last)


def _is_gutter(channel: Channel, lines: Lines, rules: Rules) -> bool:
    beside = lines[channel.first : channel.last + 1]
    left, right = [], []
    for line in beside:
        first_right = bisect_left(line, channel.middle, key=attrgetter("left"))
        left += line[:first_right][-1:]
        right += [segment for segment in line[first_right : first_right + 2] if not is_marker(segment)][:1]
    if not left or not right or _is_ruled_row(channel, beside, rules):
        return False
    # Where a line has nothing next to the channel, its nearest text is that of a further column.
    left = list(filter(max(left, key=attrgetter("right")).overlaps, left))
    right = list(filter(min(right, key=attrgetter("left")).overlaps, right))
    running = _is_running_text(left) + _is_running_text(right)
    if running != 1:
        return running == 2
    # Text beside a table or a figure is stored as a whole, and a long cell together with its row.
    return not all(map(is_marker, left)) and _is_stored_apart(left, right)


def _is_ruled_row(channel: Channel, lines: Lines, rules: Rules) -> bool:
    if len(lines) >= _TALLEST_ROW:
        return False
    top, bottom = lines[0][0], lines[-1][0]
    if rules.parts(channel.left, channel.right, top.middle) and _is_within_a_box(top, bottom, rules):
        return True
    has_head = rules.crosses(channel.middle, top.y, top.y + 2.5 * top.size)
    return has_head and rules.crosses(channel.middle, bottom.y - 2 * bottom.size, bottom.y)


def _is_running_text(side: list[Segment]) -> bool:
    margin = max(line.right for line in side)
    full = sum(_is_full(line, margin) for line in side)
    wrapped = sum(_runs_on(upper, lower) for upper, lower in pairwise(side))
    enough = len(side) / 4
    return wrapped >= max(1, enough) or full >= max(2, enough)  # the longest line is always full


def _is_full(line: Segment, margin: float) -> bool:
    """Justified lines end at the margin, and Chinese ones within a character of it."""
    slack = 0.1 if line.text.isascii() else 1.1
    return line.width > line.size * _NARROWEST and margin - line.right < line.size * slack and line.is_long


def _runs_on(upper: Segment, lower: Segment) -> bool:
    return upper.width > upper.size * _NARROWEST and lower.text[0].islower() and upper.is_long


def _is_stored_apart(left: list[Segment], right: list[Segment]) -> bool:
    """Whether the file seldom changes from one side to the other."""
    sides = sorted((segment.words[0].start, side is left) for side in (left, right) for segment in side)
    return sum(one[1] != other[1] for one, other in pairwise(sides)) < min(4, len(left), len(right))
