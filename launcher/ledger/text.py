"""Tables for a terminal or a pipe. No cell is cut, wrapped or read as markup."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from launcher.ledger.queries import Row
from launcher.ledger.sections import Section
from launcher.terminal import plain

_WIDEST_PADDING = 80
"""One long report in a column must not widen every other row."""


def section_text(section: Section) -> str:
    table = _table(section.headings, section.rows, [i >= section.words for i in range(len(section.headings))])
    return "\n".join(f"  {line}" for line in [*(table if section.rows else ()), section.note] if line)


def rows_text(rows: Sequence[Row]) -> str:
    names = list(rows[0])
    figures = [all(not isinstance(row[name], str) for row in rows) for name in names]
    cells = [["NULL" if value is None else str(value) for value in row.values()] for row in rows]
    return "\n".join(_table(names, cells, figures))


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]], right: Sequence[bool]) -> Iterator[str]:
    lines = [
        [plain(cell).replace("\n", "\\n").replace("\t", "\\t") for cell in row] for row in (headings, *rows)
    ]
    widths = [min(max(map(cell_len, column)), _WIDEST_PADDING) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = (
            gap + cell if to_right else cell + gap
            for cell, gap, to_right in zip(line, gaps, right, strict=True)
        )
        yield "  ".join(cells).rstrip()
