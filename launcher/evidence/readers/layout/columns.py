"""The columns of a page, in reading order. A gutter is a channel with running text beside it."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from launcher.evidence.readers.layout.channels import Channel, Lines, channels_of, with_spaces_closed
from launcher.evidence.readers.layout.segments import Segment, lines_of
from launcher.evidence.readers.layout.words import Rules

_TALLEST_ROW = 25  # lines; text between two borders that is longer than this is no row of a table
_NARROWEST = 6  # ems, of a line of running text
_BLANK = 3.5  # ems between baselines, across all columns, that end them


def columns_of(segments: list[Segment], rules: Rules) -> Iterator[Lines]:
    """Parts of a page, each to be read from the top down."""
    pending = [segments]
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


def _parts(lines: Lines, gutter: Channel) -> list[list[Segment]]:
    """What lies above a gutter, to its left, to its right, and below it."""
    above, beside, below = (
        [segment for line in part for segment in line]
        for part in (lines[: gutter.first], lines[gutter.first : gutter.last + 1], lines[gutter.last + 1 :])
    )
    left = [segment for segment in beside if segment.left < gutter.middle]
    right = [segment for segment in beside if segment.left >= gutter.middle]
    return [above, left, right, below]


def _stretches(channel: Channel, lines: Lines, rules: Rules) -> Iterator[Channel]:
    """A channel, cut wherever a ruled line or a blank runs across it."""
    first = channel.first
    for index in range(channel.first, channel.last):
        upper, lower = lines[index][0], lines[index + 1][0]
        if upper.y - lower.y > _BLANK * upper.size or rules.crosses(channel.middle, lower.y, upper.y):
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
        right += line[first_right:][:1]
    if not left or not right or _is_ruled_row(channel, beside, rules):
        return False
    runs = [_is_running_text(side) for side in (left, right)]
    # Text beside a table or a figure is stored as a whole, and a long cell together with its row.
    return all(runs) or (any(runs) and min(len(left), len(right)) > 2 and _is_stored_apart(left, right))


def _is_ruled_row(channel: Channel, lines: Lines, rules: Rules) -> bool:
    top, bottom = lines[0][0], lines[-1][0]
    return (
        len(lines) < _TALLEST_ROW
        and rules.crosses(channel.middle, top.y, top.y + 2.5 * top.size)
        and rules.crosses(channel.middle, bottom.y - 2 * bottom.size, bottom.y)
    )


def _is_running_text(side: list[Segment]) -> bool:
    wraps = sum(_runs_on(upper, lower) for upper, lower in pairwise(side))
    return wraps >= max(1, len(side) / 4)


def _runs_on(upper: Segment, lower: Segment) -> bool:
    """A long line that is followed in lower case, or by one just as wide."""
    if upper.width < upper.size * _NARROWEST or not upper.is_long or lower.is_figure:
        return False
    is_justified = abs(upper.right - lower.right) < upper.size * 0.1 and abs(upper.left - lower.left) < 1
    return lower.text[0].islower() or (is_justified and upper.width > upper.size * 11)


def _is_stored_apart(left: list[Segment], right: list[Segment]) -> bool:
    sides = sorted((segment.words[0].start, side is left) for side in (left, right) for segment in side)
    return sum(one[1] != other[1] for one, other in pairwise(sides)) <= 3
