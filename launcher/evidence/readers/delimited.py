"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from launcher.evidence.errors import MAX_FILE_BYTES, Unreadable
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.look import PLAIN
from launcher.evidence.readers.text import decode

_EXCEL_HINT = re.compile(r"sep=(.)\n")

csv.field_size_limit(MAX_FILE_BYTES)  # the default refuses a cell that holds a whole contract


def read(data: bytes, draft: Draft) -> None:
    text = decode(data)
    if hint := _EXCEL_HINT.match(text):
        draft.delimiter, text = hint[1], text[hint.end() :]
    else:
        draft.delimiter = max("\t;,|", key=lambda delimiter: _fit(text[:100_000], delimiter))
    rows = csv.reader(io.StringIO(text), delimiter=draft.delimiter, skipinitialspace=True)
    try:
        for number, cells in enumerate(rows, 1):
            draft.sheet_row("", number, [[(text, PLAIN)] if (text := cell.strip()) else [] for cell in cells])
    except csv.Error as error:
        raise Unreadable(f"not valid CSV at line {rows.line_num}: {error}") from error


def _fit(sample: str, delimiter: str) -> tuple[int, bool]:
    """How many rows agree on a width. `csv.Sniffer` gives up on title rows and on decimal commas."""
    rows = islice(csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True), 200)
    agreeing = max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
    return agreeing, not agreeing and delimiter == ","
