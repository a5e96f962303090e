"""The ledger as the launcher uses it. `launch status` waits for these imports, so they stay light."""

import os
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from launcher.client.models import Price, breaks_pin, canonical
from launcher.client.usage import Usage
from launcher.ledger import rows
from launcher.ledger.database import connect, explained, sql
from launcher.ledger.records import BatchRecord, Record, SessionRecord
from launcher.ledger.rows import R
from launcher.redaction import Redactor
from launcher.repo.git import Repo

Parameters = Sequence[object] | Mapping[str, object]


@dataclass(frozen=True)
class Spend:
    calls: int
    cost_usd: float | None
    """None if the price of any request is unknown."""
    known_usd: float


class Ledger:
    """One connection, for one thread."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.db = connect(path)
        self.db.create_function("breaks_pin", 2, breaks_pin, deterministic=True)
        self._unredacted: dict[tuple[object, ...], dict[str, str]] = {}
        """Tasks and checks that held a secret. The launcher that saved them must still run them as given."""

    @classmethod
    def open(cls, repo: Repo | None) -> "Ledger":
        """The repository's ledger; without a repository, one in memory."""
        return cls(repo.data_dir / "ledger.db" if repo else None)

    def close(self) -> None:
        self.db.close()

    def save(self, *records: Record) -> None:
        """Add or update all of the records, or none."""
        with self.transaction() as db:
            for record in records:
                kind = type(record)
                values = {name: getattr(record, name) for name in rows.columns(kind)}
                db.execute(rows.upsert(kind), self._stored(values))
                self._keep_unredacted(record)
                if isinstance(record, SessionRecord):
                    self.observe(record.id, record.model, record.effort)

    def find(self, kind: type[R], /, **equals: object) -> list[R]:
        """The records with these values, in the order in which they were first saved."""
        return self._select(kind, f"{_matching(kind, equals)} ORDER BY rowid", self._stored(equals))

    def get(self, kind: type[R], /, **key: object) -> R | None:
        return next(iter(self.find(kind, **key)), None)

    def latest(self, kind: type[R], /, **equals: object) -> R | None:
        """The record with these values that was first saved last."""
        found = self._select(
            kind, f"{_matching(kind, equals)} ORDER BY rowid DESC LIMIT 1", self._stored(equals)
        )
        return next(iter(found), None)

    def latest_batches(self, limit: int) -> list[BatchRecord]:
        """Top-level batches, newest first."""
        return self._select(BatchRecord, "parent IS NULL ORDER BY started DESC, rowid DESC LIMIT ?", [limit])

    def add_usage(self, session: str, usage: Usage) -> None:
        """Record a request that a saved session made just now."""
        cause = "side" if usage.is_side else None
        row = (usage.id, session, time.time(), usage.model, *usage.tokens, usage.cost_usd, None, cause)
        with self.transaction() as db:
            db.execute(sql("add_request"), row)
            if not usage.is_side:  # the client picks the model for those, whatever the pin
                self.observe(session, usage.model, None)

    def spent(self, batch: str) -> dict[str | None, Spend]:
        """What the batch's own sessions spent, by unit."""
        found = self.query(
            "SELECT unit, sum(calls), sum(known_usd), sum(unpriced_requests) "
            "FROM sessions WHERE batch = ? GROUP BY unit",
            [batch],
        )
        return {unit: Spend(calls, None if unpriced else usd, usd) for unit, calls, usd, unpriced in found}

    def machines(self, batch: str) -> dict[str, str | None]:
        """Where each unit's latest session ran, if that was on a cluster."""
        return dict(self.query("SELECT unit, machine FROM sessions WHERE batch = ? ORDER BY rowid", [batch]))

    def observe(self, session: str, model: str | None, effort: str | None) -> None:
        """Hold what a session really ran against its pins."""
        self.db.execute(sql("observe"), {"session": session, "model": model, "effort": effort})

    def note_switch(self, session: str, model: str) -> None:
        """The client left the pinned model by itself, if only for an older one of the same family."""
        self.query("UPDATE sessions SET stray_model = ? WHERE id = ?", (model, session))

    def price_requests(self, session: str, model: str, price: Price) -> None:
        """Give a price to those of the session's requests to `model` that have none."""
        unpriced = self.query(sql("unpriced"), {"session": session})
        with self.transaction() as db:
            for id, ran, *tokens in unpriced:
                if (canonical(ran) or ran) == (canonical(model) or model):
                    db.execute(
                        "UPDATE requests SET cost_usd = ? WHERE id = ?",
                        (Usage(id, ran, *tokens).at(price), id),
                    )

    def note_unknown_cost(self, session: str) -> None:
        """The session made requests that nobody could see."""
        self.query(
            "UPDATE sessions SET unpriced_requests = unpriced_requests + 1, cost_usd = NULL WHERE id = ?",
            [session],
        )

    def storable(self, text: str) -> str:
        return str(rows.stored("text", text, self._redact))

    def query(self, statement: str, parameters: Parameters = ()) -> list[Any]:
        with explained(self.path):
            return self.db.execute(statement, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with explained(self.path), self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield self.db

    @cached_property
    def _redact(self) -> Redactor:
        return Redactor(os.environ)

    def _select(self, kind: type[R], where: str, parameters: Parameters) -> list[R]:
        records = rows.records(kind, self.query(f"{rows.select(kind)} WHERE {where}", parameters))
        for record in records:
            vars(record).update(self._unredacted.get(rows.key(record), {}))
        return records

    def _keep_unredacted(self, record: Record) -> None:
        orders = {name: getattr(record, name, None) for name in ("task", "check_command")}
        self._unredacted.pop(rows.key(record), None)
        if kept := {name: text for name, text in orders.items() if text and self._redact(text) != text}:
            self._unredacted[rows.key(record)] = kept

    def _stored(self, values: Mapping[str, object]) -> list[object]:
        return [rows.stored(name, value, self._redact) for name, value in values.items()]


def _matching(kind: type[Record], equals: Mapping[str, object]) -> str:
    return " AND ".join(f"{kind.TABLE}.{name} IS ?" for name in equals) or "1"
