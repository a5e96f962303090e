"""Run the repository's `notify` command, when a batch ends or has to wait."""

import os
import subprocess
import time
from pathlib import Path

from launcher.batch.table import Table
from launcher.client.activity import Activity
from launcher.ledger.records import Status

_LONG_WAIT_SECONDS = 60
_MESSAGE_CHARACTERS = 2000


class Notifier:
    def __init__(self, command: str | None, checkout: Path) -> None:
        self._command = command
        self._checkout = checkout
        self._waiting_until = 0.0

    def ended(self, table: Table) -> None:
        self._run(table.batch.id, table.status, f"{table.title}. {table.shortfall}".strip())

    def waits(self, batch: str, wait: Activity) -> None:
        """All workers meet the same limit, and the user hears of it once."""
        if wait.seconds >= _LONG_WAIT_SECONDS and time.time() > self._waiting_until:
            self._waiting_until = time.time() + wait.seconds
            self._run(batch, Status.WAITING, f"Batch {batch}: {wait.text}")

    def _run(self, batch: str, status: Status, message: str) -> None:
        """It runs on by itself, so that it holds up nothing. The news is in variables, and so stays text."""
        if self._command is None:
            return
        message = message.replace("\0", "")[:_MESSAGE_CHARACTERS]
        subprocess.run(
            ["/bin/sh", "-c", '/bin/sh -c "$1" &', "notify", self._command],
            cwd=self._checkout,
            env=os.environ | {"LAUNCH_BATCH": batch, "LAUNCH_STATUS": status, "LAUNCH_MESSAGE": message},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
