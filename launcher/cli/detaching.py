"""Leave a batch running without a terminal. What can be refused is still refused in front of the user."""

import os
import sys
from collections.abc import Callable
from pathlib import Path


def fork() -> Callable[[Path], None]:
    """Only the child returns, with what it calls to let go of the terminal and write to a log instead.

    The parent then exits 0. If the child ends first, the parent exits as it did.
    """
    reading, writing = os.pipe()
    if child := os.fork():
        os.close(writing)
        if os.read(reading, 1):
            os._exit(0)
        os._exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    os.close(reading)
    os.setsid()

    def let_go(log: Path) -> None:
        sys.stdout.flush()
        log.parent.mkdir(exist_ok=True)
        with open(os.devnull, "rb") as nothing, log.open("ab") as file:
            os.dup2(nothing.fileno(), 0)
            os.dup2(file.fileno(), 1)
            os.dup2(file.fileno(), 2)
        os.write(writing, b".")
        os.close(writing)

    return let_go
