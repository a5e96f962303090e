"""Lay out a table for a terminal or a pipe. No cell is cut, wrapped or read as markup."""

from collections.abc import Container, Sequence

from launcher.terminal import plain

_WIDEST_PADDING = 80
"""One long report in a column must not widen every other row."""


def aligned(rows: Sequence[Sequence[str]], right: Container[int] = ()) -> list[str]:
    """One line for each row. The columns numbered in `right` are aligned to the right."""
    columns = [_padded(column, number in right) for number, column in enumerate(zip(*rows, strict=True))]
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]


def _padded(column: Sequence[str], to_right: bool) -> list[str]:
    cells = [plain(cell).replace("\n", "\\n").replace("\t", "\\t") for cell in column]
    width = min(max(map(_width, cells)), _WIDEST_PADDING)
    padded = []
    for cell in cells:
        gap = " " * (width - _width(cell))
        padded.append(gap + cell if to_right else cell + gap)
    return padded


def _width(cell: str) -> int:
    if cell.isascii():  # spares `launch status` the import
        return len(cell)
    from rich.cells import cell_len

    return cell_len(cell)
