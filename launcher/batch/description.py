"""A batch as a pull request: what each unit proved, in Markdown. A model's words stay text."""

import re
from collections.abc import Sequence

from launcher.batch.commit_message import publishable, subject_of
from launcher.batch.table import Row, Table
from launcher.wording import cut

_BODY_CHARACTERS = 60_000  # GitHub takes 65,536


def title(rows: Sequence[Row]) -> str:
    first, *others = [row for row in rows if row.unit.commit_id and not row.parent] or rows
    return subject_of(first.unit) + (f", and {len(others)} more" if others else "")


def body(table: Table, rows: Sequence[Row]) -> str:
    lines = [
        f"Batch `{table.batch.id}` is **{table.status}**. launch ran each check itself.",
        "",
        "| Unit | Change | Status | Check | What was proved |",
        "|---|---|---|---|---|",
    ]
    for row in rows:
        unit = row.unit
        check = unit.check_command or table.batch.check_command or ""
        remarks = "; ".join(filter(None, [unit.proof, unit.reason, *unit.notes]))
        cells = [_cell(row.name), _cell(subject_of(unit)), row.status, _cell(check), _cell(remarks)]
        lines.append(f"| {' | '.join(cells)} |")
    for row in rows:
        if row.unit.changed_tests:
            lines += [
                "",
                f"`{row.name}` changed what existing tests expect:",
                "",
                _fenced(row.unit.changed_tests),
            ]
    return cut("\n".join(lines), _BODY_CHARACTERS)


def _cell(text: str) -> str:
    """As code, in which GitHub reads no markup, mention or closing keyword."""
    words = cut(" ".join(publishable(text).split()), 300).replace("|", "\\|")
    ticks = _more_ticks_than(words, 1)
    return f"{ticks} {words} {ticks}" if words else ""


def _fenced(text: str) -> str:
    ticks = _more_ticks_than(text, 3)
    return f"{ticks}diff\n{text}\n{ticks}"


def _more_ticks_than(text: str, least: int) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(longest + 1, least)
