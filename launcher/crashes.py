"""An error that we did not expect: one line for the user, and the traceback in a file."""

import os
import sys
import time
from pathlib import Path

from launcher.places import state_home
from launcher.wording import cut

EXIT_CODE = 70
"""EX_SOFTWARE in sysexits.h."""

reported: list[str] = []
"""The line for each crash of this process. A lead goes on after one, and they are shown when it ends."""


def report(error: BaseException) -> str:
    """Log the error, and return the line that says so."""
    import traceback

    from launcher.redaction import Redactor

    redact = Redactor(os.environ)
    about = f"launch {' '.join(sys.argv[1:])}\nPython {sys.version} on {sys.platform}\n\n"
    details = redact(about + "".join(traceback.format_exception(error)))
    what = cut(" ".join(redact(f"{type(error).__name__}: {error}").split()), 200)
    try:
        line = f"unexpected error ({what}). This is a fault in launch; the details are in {_write(details)}"
    except OSError as failure:
        line = f"unexpected error ({what}). This is a fault in launch; no crash log was written: {failure}"
    reported.append(line)
    return line


def _write(details: str) -> Path:
    folder = state_home() / "crashes"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}-{len(reported) + 1}.log"
    path.write_text(details, encoding="utf-8", errors="backslashreplace")
    return path
