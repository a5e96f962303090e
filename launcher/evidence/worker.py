"""The program that each of the `workers` runs. It ends when its input closes."""

import gc
import os
import pickle
import resource
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

from launcher.evidence.document import Document
from launcher.evidence.errors import MAX_MEMORY_BYTES, MEGABYTE, SECONDS_PER_FILE, SECONDS_PER_MEGABYTE
from launcher.evidence.readers import parse
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.job import Job
from launcher.evidence.workers import Request

_SECONDS_PER_PICTURE = 300  # of recognition, over all cores


def main() -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints is no answer
    gc.set_threshold(50_000)  # a reader makes many small objects, and few rings of them
    with suppress(ValueError):  # a lower limit is in force, or the system has none of this kind
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))

    def send(answer: Document | tuple[int, int]) -> None:
        pickle.dump(answer, answers)
        answers.flush()

    with suppress(EOFError):
        while True:
            send(_read(pickle.load(sys.stdin.buffer), send))


def _read(request: Request, send: Callable[[tuple[int, int]], None]) -> Document:
    allowed = SECONDS_PER_FILE + SECONDS_PER_MEGABYTE * len(request.data) / MEGABYTE

    def report(page: int, pages: int) -> None:
        send((page, pages))
        signal.setitimer(signal.ITIMER_PROF, allowed + _SECONDS_PER_PICTURE)

    # This timer counts the processor's time, and its signal ends the process even inside a library.
    signal.setitimer(signal.ITIMER_PROF, allowed)
    try:
        return parse(
            Draft(request.name, Job(request.folder, request.cache, report)), request.data, request.suffix
        )
    except MemoryError:
        return Document(
            request.name,
            unreadable=f"needs more than {MAX_MEMORY_BYTES // MEGABYTE:,} MB of memory; split it",
        )


if __name__ == "__main__":
    main()
