"""The SQLite file: making it, migrating it, and naming what is wrong with it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from launcher.errors import LaunchError
from launcher.locks import Lock

VERSION = 5
"""The number of the last file in migrations/. A change to a view or a trigger needs a new one too."""
OLDEST_SQLITE = (3, 35)
_HERE = Path(__file__).parent
_WAIT_SECONDS = 30
_DAMAGED = "is damaged. Move it away to start a new one; `sqlite3 FILE .recover` may save its rows"
_READ_ONLY = "cannot be written. Check the permissions of the file and its folder"
_CAUSES = {
    sqlite3.SQLITE_FULL: "cannot grow: the disk is full. Free some space",
    sqlite3.SQLITE_IOERR: "cannot be read or written. Check that the disk is neither full nor failing",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
    sqlite3.SQLITE_BUSY: f"stayed locked for {_WAIT_SECONDS} s. Close the program that is writing to it",
}


@cache
def sql(name: str) -> str:
    return (_HERE / "sql" / f"{name}.sql").read_text()


@contextmanager
def explained(path: Path | None) -> Iterator[None]:
    """Turn the failures that a user can mend into a LaunchError."""
    try:
        yield
    except sqlite3.Error as error:
        cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if cause is None:
            raise
        raise LaunchError(f"The ledger {path} {cause} ({error}).") from error


def connect(path: Path | None) -> sqlite3.Connection:
    """Open the ledger at the current schema version; in memory if `path` is None."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise LaunchError(f"This Python has SQLite {sqlite3.sqlite_version}; launch needs 3.35 or later.")
    with explained(path), _alone(path):
        db = sqlite3.connect(path or ":memory:", timeout=_WAIT_SECONDS, isolation_level=None)
        try:
            _migrate(db, path)
        except BaseException:
            db.close()
            raise
        # With WAL, NORMAL loses nothing when a process dies, and at most the last writes in a power cut.
        db.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
    return db


@contextmanager
def _alone(path: Path | None) -> Iterator[None]:
    """One opener at a time: SQLite does not wait for a lock when it switches a new file to WAL."""
    if path is None:
        yield
        return
    path.parent.mkdir(exist_ok=True)
    with Lock.wait_for(path.with_suffix(".lock")):
        yield


def _migrate(db: sqlite3.Connection, path: Path | None) -> None:
    (found,) = db.execute("PRAGMA user_version").fetchone()
    if found > VERSION:
        raise LaunchError(
            f"The ledger {path} has schema version {found}, and this launch knows only {VERSION}. "
            "Upgrade launch."
        )
    if found == VERSION:
        return
    db.execute("PRAGMA journal_mode = WAL")
    derived = sql("views") + sql("triggers")
    drops = [
        f"DROP {kind} {name};"
        for kind, name in db.execute("SELECT type, name FROM sqlite_master").fetchall()
        if f"CREATE {kind.upper()} {name} " in derived  # a user's own views stay
    ]
    steps = [(_HERE / "migrations" / f"{step}.sql").read_text() for step in range(found + 1, VERSION + 1)]
    finish = f"PRAGMA user_version = {VERSION}; COMMIT;"
    try:
        with explained(path):
            db.executescript("\n".join(["BEGIN IMMEDIATE;", *drops, *steps, derived, finish]))
    except sqlite3.Error as error:
        raise LaunchError(
            f"The ledger {path} could not be brought to schema version {VERSION}, and is unchanged: {error}. "
            "Rename anything that you added under that name, or move the file away."
        ) from error
