"""The cells and rows in one column of a page. A line of prose is a row of one cell."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from launcher.evidence.readers.layout.boxes import Boxed, boxes_of, is_one_row, spanning
from launcher.evidence.readers.layout.channels import Lines
from launcher.evidence.readers.layout.segments import Segment
from launcher.evidence.readers.layout.words import Rules

_LEADING = 1.75  # ems between the baselines of one cell, at most
_LEADING_UNSPACED = 2.3  # Chinese is set more openly
_LATIN_WORD = re.compile("[!-ɏ]+")
_LOW_ROW = 5.5  # ems between two borders that hold only one row


class Cell:
    """Lines of text, one under another."""

    def __init__(self, first: Segment, *others: Segment, is_repeated: bool = False) -> None:
        self.is_repeated = is_repeated  # it spans several rows, and was read with a higher one
        self.lines, self.last = [first], first
        self.left, self.right = first.left, first.right
        self.top, self.bottom = first.y + first.size * 0.75, first.y - first.size * 0.1
        for line in others:
            self.add(line)

    def add(self, line: Segment) -> None:
        self.lines.append(line)
        self.last = line
        self.left, self.right = min(self.left, line.left), max(self.right, line.right)
        self.bottom = line.y - line.size * 0.1

    def overlap(self, other: "Cell") -> float:
        """How far two cells stand over one another; below zero, how far apart they are."""
        return min(self.right, other.right) - max(self.left, other.left)


@dataclass(eq=False)
class Line:
    """A line of prose, or a row of a table."""

    cells: list[list[Segment]]
    """The lines of each cell; none for an empty one."""
    repeated: frozenset[int] = frozenset()
    """The columns whose cells reach down from the row above."""

    def __post_init__(self) -> None:
        self.segments = [segment for cell in self.cells for segment in cell]
        first = next(
            cell[0] for column, cell in enumerate(self.cells) if cell and column not in self.repeated
        )
        self.y, self.size, self.angle = first.y, first.size, first.words[0].angle
        self.left, self.right = first.left, self.segments[-1].right

    @cached_property
    def text(self) -> str:
        return " ".join(segment.text for segment in self.segments)


def rows_of(lines: Lines, rules: Rules) -> Iterator[Line]:
    boxes = boxes_of(lines, rules)
    if len(boxes) < 2 and all(len(line) == 1 for line in lines):
        yield from (Line([line]) for line in lines)
        return
    rows = _all_rows(lines, boxes, rules)
    for is_table, group in groupby(rows, lambda row: len(row) > 1):
        if not is_table:
            yield from (Line([[segment]]) for (cell,) in group for segment in cell.lines)
            continue
        table = list(group)
        columns = max(table, key=len)
        for row in table:
            cells = _in_columns(row, columns)
            yield Line(cells, frozenset(cells.index(cell.lines) for cell in row if cell.is_repeated))


def _all_rows(lines: Lines, boxes: list[Boxed], rules: Rules) -> list[list[Cell]]:
    """A cell that spans rows is set aside while they are told apart, and then read with each of them."""
    shared = _shared_cells(boxes)
    taken = {segment for boxed in shared for segment in boxed.lines}
    rest = ([segment for segment in line if segment not in taken] for line in lines)
    boxes = [boxed for boxed in boxes if boxed not in shared]
    rows = _own_rows([line for line in rest if line], _plain_rows(boxes, shared), rules)
    places = [(_rows_beside(boxed, rows, boxes), boxed) for boxed in shared]
    if not all(beside for beside, _ in places):  # or it would be lost
        return _own_rows(lines, [], rules)
    for beside, boxed in places:
        for row in beside:
            row.append(Cell(*boxed.lines, is_repeated=row is not beside[0]))
            row.sort(key=lambda cell: cell.left)
    return rows


def _shared_cells(boxes: list[Boxed]) -> list[Boxed]:
    """The cells that hold for each row that they span. A figure after its rows may be their sum."""
    tall = spanning(boxes)

    def may_be_a_sum(boxed: Boxed) -> bool:
        before = (other for other in boxes if other.box.left < boxed.box.left and other not in tall)
        has_figure = any(line.is_figure for line in boxed.lines)
        return has_figure and any(other.is_level_within(boxed) for other in before)

    return [boxed for boxed in tall if not may_be_a_sum(boxed)]


def _rows_beside(shared: Boxed, rows: list[list[Cell]], boxes: list[Boxed]) -> list[list[Cell]]:
    """Without a lone line that only goes on with the text of its box."""
    openings = {boxed.lines[0] for boxed in boxes}
    beside = (row for row in rows if all(shared.is_beside(cell.lines[0].middle) for cell in row))
    return [row for row in beside if len(row) > 1 or row[0].lines[0] in openings]


def _plain_rows(boxes: list[Boxed], shared: list[Boxed]) -> list[list[Boxed]]:
    """The rows that their borders make plain."""
    bands = defaultdict(list)
    for boxed in boxes:
        bands[round(boxed.box.bottom), round(boxed.box.top)].append(boxed)
    wide = (band for band in bands.values() if len(band) > 1 or any(map(band[0].is_level_within, shared)))
    return list(filter(is_one_row, wide))


def _own_rows(lines: Lines, plain: list[list[Boxed]], rules: Rules) -> list[list[Cell]]:
    """The plain rows, and between them those that are told by where the words stand."""
    row_of = {segment: band for band in plain for boxed in band for segment in boxed.lines}
    rows: list[list[Cell]] = []
    loose: Lines = []
    for band, group in groupby(lines, lambda line: row_of.get(line[0])):
        run = list(group)
        segments = {segment for line in run for segment in line}
        if band and segments == {segment for boxed in band for segment in boxed.lines}:
            rows += _rows(_cells(loose, rules), rules)
            rows.append([Cell(*boxed.lines) for boxed in band])
            loose = []
        else:
            loose += run
    return rows + _rows(_cells(loose, rules), rules)


def _cells(lines: Lines, rules: Rules) -> list[Cell]:
    """Gather the lines that were wrapped within one cell."""
    cells: list[Cell] = []
    lowest: dict[Cell, int] = {}  # the cells with nothing below them yet, and the lines that they end in
    for index, line in enumerate(lines):
        reach = line[0].y + 2 * _LEADING_UNSPACED * line[0].size
        lowest = {cell: last for cell, last in lowest.items() if cell.bottom < reach}
        placed = {}
        for segment in line:
            over = [
                cell for cell in lowest if cell.last.left < segment.right and segment.left < cell.last.right
            ]
            if not over and len(line) == 1:  # a short last line may end before an indented first one starts
                over = [cell for cell in lowest if 0 <= cell.left - segment.right < segment.size * 1.5]
            if len(over) == 1 and _wraps(over[0].last, segment, lines[lowest[over[0]] : index + 1], rules):
                over[0].add(segment)
                placed[over[0]] = index
            else:
                cells.append(Cell(segment))
                placed[cells[-1]] = index
            for cell in over:
                del lowest[cell]
        lowest |= placed
    return cells


def _wraps(upper: Segment, lower: Segment, lines: Lines, rules: Rules) -> bool:
    """Whether `lower`, in the last of these lines, goes on with the cell of `upper`, in the first."""
    if upper.is_figure and lower.is_figure:
        return False
    above, *between, below = lines
    if _is_parted(upper, lower, rules) or sum(map(upper.overlaps, below)) > 1:
        return False
    is_next = _is_stored_next(upper, lower, above)
    if (is_next or len(above) != len(below)) and _share_a_box(upper, lower, above, below, rules):
        return True
    if not _are_close(upper, lower):
        return False
    if upper.is_long and lower.text[0].islower() and (is_next or len(below) == 1):
        return True
    if _are_two_rows_of_figures(above, below):
        return False
    if between and (is_next or len(above) == len(below) == 1):  # its neighbours stand at its middle
        return True
    if len(above) == len(below) > 1:  # either every cell of a row wraps, or these are two rows
        return (is_next or any(segment.is_long for segment in above)) and _all_wrap(
            above, below, rules, is_next
        )
    if _is_in_low_row(upper, lower, rules) and (is_next or _is_boxed(upper, rules)):
        return True
    if not is_next:  # the page is stored line by line, or in no order
        return len(below) < len(above) and _is_in_lower_case(below)
    # A line by itself may be a heading within the table, and not the start of a label.
    return len(above) > 1 or lower.text[0].islower() or _fills_its_box(upper, lower, rules)


def _is_stored_next(upper: Segment, lower: Segment, above: list[Segment]) -> bool:
    """With no cell of the upper line between them, however short it is."""
    between = range(upper.words[-1].end, lower.words[0].start)
    return lower.is_stored_after(upper) and not any(other.words[0].start in between for other in above)


def _share_a_box(
    upper: Segment, lower: Segment, above: list[Segment], below: list[Segment], rules: Rules
) -> bool:
    """In a grid, all that stands between two borders is one row, unless it is rows of figures."""
    if not rules.is_in_grid(upper.left, upper.right, upper.middle) or _are_two_rows_of_figures(above, below):
        return False
    return not any(
        rules.crosses(segment.left + 1, lower.middle, upper.y - upper.size / 4) for segment in below
    )


def _all_wrap(above: list[Segment], below: list[Segment], rules: Rules, is_next: bool) -> bool:
    if _is_in_lower_case(below):
        return True
    if not is_next:
        return False
    # In a table that is stored column by column, a cell is full now and then, but seldom the first.
    if _fills_its_box(above[0], below[0], rules):
        return True
    return all(map(_reaches_next_cell, above, above[1:], below))


def _is_in_lower_case(line: list[Segment]) -> bool:
    return all(segment.text.lstrip("(")[:1].islower() for segment in line)


def _are_close(upper: Segment, lower: Segment) -> bool:
    leading = _LEADING if _LATIN_WORD.match(upper.text[-1]) else _LEADING_UNSPACED
    return upper.y - lower.y <= leading * upper.size and 0.7 < upper.size / lower.size < 1.4


def _is_parted(upper: Segment, lower: Segment, rules: Rules) -> bool:
    """Whether a border runs between two lines."""
    for rule in rules.level(lower.y + lower.size / 2, upper.y):
        is_underline = rule.end - rule.start < upper.width + 2
        if not is_underline and rule.start < upper.left + 1 and rule.end > upper.right - 1:
            return True
    return False


def _are_two_rows_of_figures(above: list[Segment], below: list[Segment]) -> bool:
    figures = [segment for segment in above if segment.is_figure]
    return any(segment.is_figure and any(map(segment.overlaps, figures)) for segment in below)


def _is_boxed(line: Segment, rules: Rules) -> bool:
    return rules.room(line.left, line.right, line.middle) is not None


def _is_in_low_row(upper: Segment, lower: Segment, rules: Rules) -> bool:
    x, spare = upper.left + 1, _LOW_ROW * upper.size / 2
    has_head = rules.crosses(x, upper.y + upper.size / 2, upper.y + spare)
    return has_head and rules.crosses(x, lower.y - spare, lower.y)


def _fills_its_box(upper: Segment, lower: Segment, rules: Rules) -> bool:
    room = rules.room(upper.left, upper.right, upper.middle)
    return room is not None and upper.width + _needed_for_first_word(lower) > room


def _reaches_next_cell(upper: Segment, next_cell: Segment, lower: Segment) -> bool:
    return upper.right + _needed_for_first_word(lower) > next_cell.left


def _needed_for_first_word(line: Segment) -> float:
    """About the width of the word with a space, and with the padding of a cell."""
    word = _LATIN_WORD.match(line.text)
    return line.size * ((len(word[0]) / 2 if word else 1) + 2)


def _rows(cells: list[Cell], rules: Rules) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    for cell in cells:
        if rows and _is_in_row(cell, rows[-1], rules):
            rows[-1].append(cell)
        else:
            rows.append([cell])
    return [sorted(row, key=lambda cell: cell.left) for row in rows]


def _is_in_row(cell: Cell, row: list[Cell], rules: Rules) -> bool:
    if any(cell.overlap(other) > 1 for other in row):
        return False
    level = [cell.top > other.bottom for other in row]
    if all(level):
        return True
    # Cells may be set at the head, the middle or the foot of a tall row.
    highest = max(other.bottom for other in row)
    return any(level) and _is_ruled(cell, highest, rules)


def _is_ruled(cell: Cell, highest: float, rules: Rules) -> bool:
    """Whether a cell has a border below it, and none that parts it from what stands higher in its row."""
    x, first = cell.left + 1, cell.lines[0]
    if rules.crosses(x, cell.top, highest):
        return False
    has_foot = rules.crosses(x, cell.bottom - _LOW_ROW * first.size, cell.bottom)
    return has_foot or rules.is_in_grid(first.left, first.right, first.middle)


def _in_columns(row: list[Cell], columns: list[Cell]) -> list[list[Segment]]:
    """The cells of a row, each under the nearest cell of the table's fullest row."""
    if len(row) == len(columns):
        return [cell.lines for cell in row]
    cells: list[list[Segment]] = []
    for index, cell in enumerate(row):
        free = range(len(cells), len(columns) - (len(row) - index) + 1)
        overlaps = [cell.overlap(columns[column]) for column in free]
        cells += [[]] * overlaps.index(max(overlaps))
        cells.append(cell.lines)
    return cells
