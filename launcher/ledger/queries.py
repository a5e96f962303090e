"""Ask the ledger a question: a user's own SQL, or the text of a protocol."""

import math
import sqlite3
from typing import Any

from launcher.errors import LaunchError
from launcher.ledger.database import explained
from launcher.ledger.records import ProtocolRecord
from launcher.ledger.store import Ledger, Parameters

Row = dict[str, Any]

_READS = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_READING_PRAGMAS = {"table_info", "table_xinfo", "table_list", "index_list", "index_info", "integrity_check"}
_PRAGMAS_TO_READ = {"user_version", "journal_mode"}


def rows(ledger: Ledger, statement: str, parameters: Parameters = ()) -> list[Row]:
    with explained(ledger.path):
        cursor = ledger.db.execute(statement, parameters)
        names = _distinct([column[0] for column in cursor.description or ()])
        return [dict(zip(names, map(_for_json, row), strict=True)) for row in cursor]


def read_only(ledger: Ledger, statement: str) -> list[Row]:
    """The rows of one statement, which can change neither the ledger nor any other file."""
    db = ledger.db
    db.execute("PRAGMA query_only = ON")
    db.set_authorizer(_authorize)
    db.set_progress_handler(lambda: 0, 100_000)  # Python sees Ctrl-C only while it runs
    try:
        return rows(ledger, statement)
    except (sqlite3.Error, UnicodeEncodeError) as error:
        failure = error
    finally:
        db.set_progress_handler(None, 0)
        db.set_authorizer(None)
        db.execute("PRAGMA query_only = OFF")
    code = getattr(failure, "sqlite_errorcode", None)
    if code == sqlite3.SQLITE_INTERRUPT:
        raise KeyboardInterrupt
    if code == sqlite3.SQLITE_AUTH or "not authorized" in str(failure):
        raise LaunchError("--sql is read-only: it takes one SELECT.")
    tables = ledger.query("SELECT name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY name")
    known = ", ".join(name for (name,) in tables)
    raise LaunchError(f"--sql: {str(failure).rstrip('.')}. The tables and views are {known}.")


def protocol_of(ledger: Ledger, key: str) -> ProtocolRecord:
    """The protocol that a version, a session or a batch names. The start of an id is enough."""
    found = ledger.query(
        "SELECT id, version FROM (SELECT version AS id, version FROM protocols"
        " UNION ALL SELECT id, protocol_version FROM sessions"
        " UNION ALL SELECT id, protocol_version FROM batches) WHERE substr(id, 1, length(?1)) = ?1",
        [key],
    )
    versions = {version for id, version in found if id == key} or {version for _, version in found}
    if not versions:
        raise LaunchError(
            f"No session, batch or protocol version starts with `{key}`. `launch audit` lists the versions."
        )
    if len(versions) > 1:
        raise LaunchError(f"`{key}` fits more than one protocol version. Give more of the id.")
    protocol = ledger.get(ProtocolRecord, version=versions.pop())
    if protocol is None:
        raise LaunchError(f"Session `{key}` has no protocol: launch did not start it under one.")
    return protocol


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    if action == sqlite3.SQLITE_PRAGMA:
        name = (first or "").lower()
        allowed = name in _READING_PRAGMAS or (name in _PRAGMAS_TO_READ and second is None)
    else:
        # SQLite asks this when it sets up json_each and its like; query_only stops a real update.
        allowed = action in _READS or (action == sqlite3.SQLITE_UPDATE and first == "sqlite_master")
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _distinct(names: list[str]) -> list[str]:
    """A join can repeat a name, and a row object would lose that column."""
    return [f"{name}:{names[:i].count(name)}" if name in names[:i] else name for i, name in enumerate(names)]


def _for_json(value: object) -> object:
    if isinstance(value, bytes):
        return value.hex()
    return str(value) if isinstance(value, float) and math.isinf(value) else value
