"""A seeded ledger: coordinators that each ran one batch of nine units, some of which were sent back."""

import random
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from launcher.client.models import ALIASES
from launcher.client.usage import Usage
from launcher.ledger.database import sql
from launcher.ledger.records import (
    AttemptRecord,
    BatchRecord,
    Record,
    SessionRecord,
    Status,
    UnitRecord,
    Verdict,
)
from launcher.ledger.store import Ledger

_UNITS = 9
_REQUESTS = 3
_REPORT = "Did it. " * 40
_PROTOCOL = _COMMIT = "0" * 40


def write_history(path: Path, sessions: int) -> None:
    rng = random.Random(sessions)
    records = [record for number in range(sessions // (_UNITS + 1)) for record in _batch(rng, number)]
    requests = (row for each in records if isinstance(each, SessionRecord) for row in _requests(rng, each))
    with closing(Ledger(path)) as ledger:
        ledger.save(*records)
        with ledger.transaction() as db:
            db.executemany(sql("add_request"), requests)


def _batch(rng: random.Random, number: int) -> Iterator[Record]:
    batch, start = f"{number:08x}", 1.7e9 + number * 3600

    def session(role: str, tier: str, model: str, parent: str | None, unit: str | None) -> SessionRecord:
        record = SessionRecord(rng.randbytes(16).hex(), role, tier, parent=parent, unit=unit, started=start)
        record.batch, record.protocol_version = batch if unit else None, _PROTOCOL
        record.pinned_model, record.model = model, ALIASES[model]
        record.calls, record.wakeups, record.ended = rng.randint(1, 80), not unit, start + 1200
        return record

    lead = session("coordinator", "coordinator", "fable", None, None)
    order = BatchRecord(batch, "/repo", _COMMIT, _COMMIT, _PROTOCOL, dispatcher=lead.id, status=Status.DONE)
    yield from (lead, replace(order, started=lead.started, ended=lead.ended))
    for unit in (f"u{index}" for index in range(_UNITS)):
        worker = session("sonnet-worker", "worker", "sonnet", lead.id, unit)
        verdicts = [Verdict.CHECK_FAILED, Verdict.ACCEPTED] if rng.random() < 0.1 else [Verdict.ACCEPTED]
        yield worker
        yield UnitRecord(
            batch, unit, worker.role, "Do it. " * 40, "pytest", report=_REPORT, status=Status.DONE
        )
        for tries, verdict in enumerate(verdicts, 1):
            attempt = AttemptRecord(batch, unit, tries, worker.role, worker.id, _COMMIT, verdict=verdict)
            exit_code = int(verdict is not Verdict.ACCEPTED)
            checked = replace(attempt, check_command="pytest", exit_code=exit_code, output="Ran 9 tests.\n")
            yield replace(
                checked, report=_REPORT, claimed_success=True, started=start + 10, ended=worker.ended
            )


def _requests(rng: random.Random, session: SessionRecord) -> Iterator[tuple[object, ...]]:
    for number in range(_REQUESTS):
        usage = Usage(f"{session.id}-{number}", str(session.model), 10, 500, rng.randint(5_000, 90_000))
        yield (
            usage.id,
            session.id,
            session.started + number,
            usage.model,
            *usage.tokens,
            usage.cost_usd,
            1,
            None,
        )
