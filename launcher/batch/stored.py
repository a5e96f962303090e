"""A batch as it is stored: its rows in the ledger, its refs, and the lock of whoever runs it."""

import time
from pathlib import Path

from launcher.errors import LaunchError
from launcher.ledger.records import AttemptRecord, BatchRecord, ProtocolRecord, Status
from launcher.ledger.store import Ledger
from launcher.locks import Lock
from launcher.repo.git import Repo
from launcher.repo.refs import read_ref


def result_ref(batch: str) -> str:
    return f"refs/launch/{batch}/result"


def result_of(repo: Repo, batch: str) -> str:
    if result := read_ref(repo, result_ref(batch)):
        return result
    raise LaunchError(f"Batch {batch} was cleaned, so its work is gone.")


def tip_to_land(repo: Repo, batch: BatchRecord) -> str:
    result = result_of(repo, batch.id)
    # After a crash the ref may be a step ahead of the ledger, or behind it.
    return batch.tip if batch.status is Status.RUNNING and batch.merges else result


def attempt_ref(attempt: AttemptRecord) -> str:
    return f"refs/launch/{attempt.batch}/units/{attempt.unit}/{attempt.number}"


def kept_ref(batch: str, commit: str) -> str:
    return f"refs/launch/{batch}/kept/{commit}"


def landing_ref(batch: str, name: str) -> str:
    return f"refs/launch/{batch}/landings/{name}"


def find_batch(ledger: Ledger, id: str | None) -> BatchRecord:
    """A top-level batch; by default the latest."""
    id = None if id == "latest" else id
    found = ledger.find(BatchRecord, id=id, parent=None) if id else ledger.latest_batches(1)
    if not found:
        raise LaunchError(
            f"There is no batch `{id}`. `launch status --list` lists them, and `latest` is the newest."
            if id
            else "This repository has no batch yet. `launch manager --batch` starts one."
        )
    return found[0]


def report_lines(ledger: Ledger, batch: BatchRecord) -> int:
    """As the batch's own protocol had it."""
    protocol = ledger.get(ProtocolRecord, version=batch.protocol_version)
    return protocol.limits["report_lines"] if protocol else 0


def exclusive(repo: Repo, batch: str) -> Lock:
    """Be the only one to run, land or clean this batch."""
    lock = Lock.if_free(_lock_file(repo, batch))
    if lock is None:
        time.sleep(0.05)  # `launch status` holds the lock for an instant
        lock = Lock.if_free(_lock_file(repo, batch))
    if lock is None:
        raise LaunchError(f"Batch {batch} is running. `launch status {batch}` follows it.")
    return lock


def is_running(repo: Repo, batch: BatchRecord) -> bool:
    if batch.status is not Status.RUNNING:
        return False
    lock = Lock.if_free(_lock_file(repo, batch.id), shared=True)
    if lock is None:
        return True
    lock.release()
    return False


def _lock_file(repo: Repo, batch: str) -> Path:
    folder = repo.data_dir / "locks"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / batch
