"""Read only what is new in a transcript. Requests are stored by id, so reading one again does no harm."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from launcher.client.transcript import Reader, Request
from launcher.ledger.database import sql
from launcher.ledger.store import Ledger

_CHECKED_BYTES = 1024
_PER_TRANSACTION = 2000
"""Few enough that a running batch never waits long for the ledger."""


@contextmanager
def unread(ledger: Ledger, path: Path, name: str) -> Iterator[Reader | None]:
    """What the reader `name` has yet to see, or None. The bookmark moves only if the block finishes."""
    key = (os.fsencode(path).decode(errors="backslashreplace"), name)
    marks = ledger.query(
        "SELECT position, checksum, size, modified FROM transcripts WHERE path = ? AND reader = ?", key
    )
    position, checksum, *state = marks[0] if marks else (0, 0)
    with path.open("rb", buffering=1 << 18) as file:
        stat = os.fstat(file.fileno())
        if state == [stat.st_size, stat.st_mtime]:
            yield None
            return
        file.seek(position if _checksum(file, position) == checksum else 0)  # it may have been rewritten
        reader = Reader(file)
        yield reader
        mark = (reader.resume_at, _checksum(file, reader.resume_at), stat.st_size, stat.st_mtime)
    ledger.query("INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?, ?)", (*key, *mark))


def in_lots(requests: Iterator[Request]) -> Iterator[list[Request]]:
    return iter(lambda: list(islice(requests, _PER_TRANSACTION)), [])


def add_request(ledger: Ledger, session: str, request: Request) -> None:
    usage = request.usage
    figures = (*usage.tokens, usage.cost_usd, len(request.calls), request.cause)
    ledger.db.execute(sql("add_request"), (usage.id, session, request.time, usage.model, *figures))
    for advice in usage.advice:
        figures = (*advice.tokens, advice.cost_usd, 0, "side")
        ledger.db.execute(sql("add_request"), (advice.id, session, request.time, advice.model, *figures))


def price_as_the_client_did(ledger: Ledger, session: str, reader: Reader) -> None:
    for model, price in reader.prices.items():
        ledger.price_requests(session, model, price)


def _checksum(file: BinaryIO, position: int) -> int:
    start = max(position - _CHECKED_BYTES, 0)
    return zlib.crc32(os.pread(file.fileno(), position - start, start))
