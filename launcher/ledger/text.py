"""The audit and the rows of a query, as text."""

from collections.abc import Sequence

from launcher.columns import aligned
from launcher.ledger.queries import Row
from launcher.ledger.sections import Section


def section_text(section: Section) -> str:
    figures = range(section.words, len(section.headings))
    table = aligned([section.headings, *section.rows], right=figures) if section.rows else []
    return "\n".join(f"  {line}" for line in [*table, section.note] if line)


def rows_text(rows: Sequence[Row]) -> str:
    names = list(rows[0])
    figures = [i for i, name in enumerate(names) if not any(isinstance(row[name], str) for row in rows)]
    cells = [["NULL" if value is None else str(value) for value in row.values()] for row in rows]
    return "\n".join(aligned([names, *cells], right=figures))
