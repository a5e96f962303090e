"""Steer a running batch from any process. Commands go through the ledger, which its launcher watches."""

import os
import time

from launcher.batch.stored import find_batch, is_running
from launcher.errors import LaunchError
from launcher.ledger.records import Action, CommandRecord
from launcher.ledger.store import Ledger
from launcher.repo.git import Repo

POLL_SECONDS = 0.02
_PATIENCE_SECONDS = 30


def send(
    repo: Repo, ledger: Ledger, batch: str, action: Action, unit: str | None = None, text: str | None = None
) -> str | None:
    """The launcher's answer; None if no launcher runs the batch, or it ended before it could act."""
    if not is_running(repo, find_batch(ledger, batch)):
        return None
    command = CommandRecord(os.urandom(8).hex(), batch, action, unit, text)
    ledger.save(command)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    try:
        while time.monotonic() < deadline:
            running = is_running(repo, find_batch(ledger, batch))
            command = ledger.get(CommandRecord, id=command.id) or command
            if command.answer is not None and command.refused:
                raise LaunchError(command.answer)
            if command.answer is not None or not running:
                return command.answer
            time.sleep(POLL_SECONDS)
        raise LaunchError(
            f"The launcher of batch {batch} does not answer. If it is suspended, `fg` wakes it."
        )
    finally:
        ledger.query("DELETE FROM commands WHERE id = ? AND answer IS NULL", [command.id])


def tell(repo: Repo, ledger: Ledger, batch: str, unit: str, text: str) -> str:
    if not text.strip():
        raise LaunchError("There is nothing to tell: the text is empty.")
    return send(repo, ledger, batch, Action.TELL, unit, text) or _not_running(batch)


def stop(repo: Repo, ledger: Ledger, batch: str, unit: str | None) -> str:
    """Returns once the work is saved."""
    answer = send(repo, ledger, batch, Action.STOP, unit) or _not_running(batch)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while unit is None and is_running(repo, find_batch(ledger, batch)) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return answer


def _not_running(batch: str) -> str:
    raise LaunchError(f"Batch {batch} is not running. `launch status {batch}` shows how it ended.")
