"""Records as rows, and rows as records. A record's fields give the columns and their types."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, fields, is_dataclass
from enum import Enum
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin

from launcher.ledger.records import Conflict, Record, Step

R = TypeVar("R", bound=Record)

KEYS = {
    "protocols": ("version",),
    "sessions": ("id",),
    "batches": ("id",),
    "units": ("batch", "id"),
    "attempts": ("batch", "unit", "number"),
    "commands": ("id",),
    "landings": ("batch", "number"),
    "checks": ("batch", "command", "commit_id", "run"),
}
# Ids, paths and commits are looked up again, so they are stored as they are.
_NAMES = {"id", "version", "batch", "unit", "session", "parent", "dispatcher", "inspector", "inner_batch"}
_PLACES = {"checkout", "worktree", "branch", "paths", "after", "merges", "role", "tier", "status", "verdict"}
_PLACES |= {"tests", "dropped", "conflict"}
_COMMITS = {
    "base",
    "tip",
    "head",
    "landed",
    "commit_id",
    "start",
    "saved",
    "tests_commit",
    "protocol_version",
}
_VERBATIM = _NAMES | _PLACES | _COMMITS


def columns(kind: type[Record]) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind))


def key(record: Record) -> tuple[object, ...]:
    return (record.TABLE, *(getattr(record, name) for name in KEYS[record.TABLE]))


def upsert(kind: type[Record]) -> str:
    unique = KEYS[kind.TABLE]
    changes = [
        # Requests name the model too, perhaps before any hook has.
        "model = coalesce(excluded.model, model)" if name == "model" else f'"{name}" = excluded."{name}"'
        for name in columns(kind)
        if name not in unique
    ]
    return (
        f"INSERT INTO {kind.TABLE} ({_listed(kind)}) VALUES ({', '.join('?' * len(columns(kind)))}) "
        f"ON CONFLICT ({', '.join(unique)}) DO UPDATE SET {', '.join(changes)}"
    )


def select(kind: type[Record]) -> str:
    return f"SELECT {_listed(kind)} FROM {kind.TABLE}"


def stored(column: str, value: object, redact: Callable[[str], str]) -> object:
    """The value as SQLite holds it."""

    def clean(text: str) -> str:
        # Half of an emoji, which a model's JSON can hold, is not valid UTF-8.
        return (text if column in _VERBATIM else redact(text)).encode(errors="backslashreplace").decode()

    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, list):
        value = [clean(item) if isinstance(item, str) else item for item in value]
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return clean(value) if isinstance(value, str) else value


def records(kind: type[R], rows: Iterable[Sequence[Any]]) -> list[R]:
    readers = [_reader(field.type) for field in fields(kind)]
    return [
        kind(*(value if value is None else read(value) for read, value in zip(readers, row, strict=True)))
        for row in rows
    ]


def _reader(annotation: Any) -> Callable[[Any], Any]:
    """What turns a stored value other than NULL into one of this type."""
    kind = get_args(annotation)[0] if get_origin(annotation) is UnionType else annotation
    if kind == list[Step]:
        return lambda text: [Step(*pair) for pair in json.loads(text)]
    if kind is Conflict:
        return lambda text: Conflict(**json.loads(text))
    if get_origin(kind) in (list, dict):
        return json.loads
    if kind is bool or issubclass(kind, Enum):
        return lambda value: kind(value)
    return lambda value: value


def _listed(kind: type[Record]) -> str:
    return ", ".join(f'"{name}"' for name in columns(kind))
