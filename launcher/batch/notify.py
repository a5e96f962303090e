"""Run the repository's `notify` command, when a batch ends or has to wait."""

import os
import subprocess
from pathlib import Path


def notify(command: str | None, checkout: Path, batch: str, status: str, message: str) -> None:
    """It runs on by itself, so that it holds up nothing. The news is in variables, and so stays text."""
    if command is None:
        return
    news = {
        "LAUNCH_BATCH": batch,
        "LAUNCH_STATUS": status,
        "LAUNCH_MESSAGE": message.replace("\0", "")[:2000],
    }
    subprocess.run(
        ["/bin/sh", "-c", '/bin/sh -c "$1" &', "notify", command],
        cwd=checkout,
        env=os.environ | news,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
