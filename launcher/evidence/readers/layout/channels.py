"""White channels: gaps that line up down a page, as between columns and cells but not between words."""

import re
from dataclasses import dataclass
from itertools import pairwise

from launcher.evidence.readers.layout.segments import WIDE_GAP, Segment, joined, split
from launcher.evidence.readers.layout.words import Rules

_BREAK = 4.5  # ems between two baselines, past which one part of a page has ended
# The width in ems that makes a gap a cell's edge, by how many lines have it. A few may line up by chance.
_CLEAR_GAP = {1: 3.0, 2: 1.5, 3: 1.0}
_LONGEST_RIVER = 3  # lines
_OPEN_LEADING = 2.6  # ems between the lines of double-spaced text
_BULLETS = set("•▪◦·‣►\uf0b7\uf0a7")
_MARKER = re.compile(
    r"[(\[（]?(?:\d{1,3}(?:\.\d{1,2})*|[A-Za-z]|[ivxIVX]{1,5}|[一二三四五六七八九十]{1,3})[.)\]）、:]?"
    r"|第.{1,7}[条條章节節款]|[^\w$€£¥]|[\ue000-\uf8ff①-⑳]"
)

Lines = list[list[Segment]]


@dataclass
class Channel:
    left: float
    right: float
    first: int
    last: int
    """The lines that it runs through."""

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def lies_in(self, left: float, right: float) -> bool:
        return left <= self.left and self.right <= right


def channels_of(lines: Lines) -> list[Channel]:
    channels: list[Channel] = []
    for index, line in enumerate(lines):
        running = [channel for channel in channels if channel.last >= index]
        # Where two columns have no baseline in common, only two lines together show the gap.
        if len(line) == 1 and index + 1 < len(lines) and line[0].y - lines[index + 1][0].y < line[0].size:
            line = sorted(line + lines[index + 1], key=lambda segment: segment.left)
        for one, other in pairwise(line):
            is_known = any(channel.lies_in(one.right, other.left) for channel in running)
            if not is_known and other.left - one.right > WIDE_GAP * min(one.size, other.size):
                channels.append(_grown(Channel(one.right, other.left, index, index), lines))
    return channels


def with_spaces_closed(lines: Lines, channels: list[Channel], rules: Rules) -> Lines:
    """Join the segments that only a stretched space parts, or the tab after the number of a clause."""
    edges = {segment for channel in channels for segment in _cells_after(channel, lines)}

    def closed(line: list[Segment]) -> list[Segment]:
        def is_edge(one: Segment, other: Segment) -> bool:
            has_border = rules.parts(one.right - 1, other.left + 1, line[0].middle)
            return has_border or (other in edges and not _is_bullet(one, other))

        cells = [joined(piece) for piece in split(line, is_edge)]
        return [joined(cells)] if _is_list_item(cells, rules) else cells

    return [closed(line) for line in lines]


def is_marker(segment: Segment) -> bool:
    """A bullet, or the number of a clause or a line."""
    return bool(_MARKER.fullmatch(segment.text))


def _grown(channel: Channel, lines: Lines) -> Channel:
    while channel.last + 1 < len(lines) and _narrow(channel, lines[channel.last + 1], lines[channel.last]):
        channel.last += 1
    while channel.first > 0 and _narrow(channel, lines[channel.first - 1], lines[channel.first]):
        channel.first -= 1
    return channel


def _narrow(channel: Channel, line: list[Segment], neighbour: list[Segment]) -> bool:
    """Narrow a channel to pass through one more line, if it can."""
    size = min(line[0].size, neighbour[0].size)
    if abs(line[0].y - neighbour[0].y) > _BREAK * max(line[0].size, neighbour[0].size):
        return False
    edges = [channel.left]
    for segment in line:
        if segment.left < channel.right and channel.left < segment.right:
            edges += (segment.left, segment.right)
    edges.append(channel.right)
    left, right = max(zip(edges[::2], edges[1::2], strict=True), key=lambda gap: gap[1] - gap[0])
    if right - left <= WIDE_GAP * size:
        return False
    channel.left, channel.right = left, right
    return True


def _cells_after(channel: Channel, lines: Lines) -> list[Segment]:
    """The segments to the right of a channel, if it is clear enough to be the edge of a cell."""
    after = [
        other
        for line in lines[channel.first : channel.last + 1]
        for one, other in pairwise(line)
        if channel.lies_in(one.right, other.left)
    ]
    if not after or channel.right - channel.left < _CLEAR_GAP.get(len(after), 0) * after[0].size:
        return []
    return [] if _is_within_prose(channel, after, lines) else after


def _is_within_prose(channel: Channel, after: list[Segment], lines: Lines) -> bool:
    """A blank that was filled in, or the spaces of a few justified lines, with prose running past them."""
    if len(after) > _LONGEST_RIVER:
        return False
    for inside, outside in ((channel.first, channel.first - 1), (channel.last, channel.last + 1)):
        if not 0 <= outside < len(lines):
            continue
        line, near = lines[inside], lines[outside][-1]
        if abs(near.y - line[0].y) > near.size * _OPEN_LEADING or near.left > channel.left:
            continue
        if len(after) == 1 and len(line) > 1 and near.is_long and near.right > channel.right:
            return True
        if all(abs(each.right - near.right) < 1 and not each.is_figure for each in after):
            return True
    return False


def _is_bullet(mark: Segment, text: Segment) -> bool:
    return text.left - mark.right < 3 * text.size and mark.text in _BULLETS and not text.is_figure


def _is_list_item(cells: list[Segment], rules: Rules) -> bool:
    """Text behind a bullet, a clause's number or a line's number, and not in the grid of a table."""
    text = cells[-1]
    if len(cells) not in (2, 3) or text.is_figure:
        return False
    if not all(map(is_marker, cells[:-1])) or rules.is_in_grid(cells[0].left, cells[0].right, text.middle):
        return False
    box = rules.box_around(cells[0].left, cells[0].right, text.middle)
    if box and box.right < text.left:
        return False
    return not rules.crosses(cells[-2].right + 1, text.y - text.size, text.y + text.size * 1.8)
