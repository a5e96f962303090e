"""Processes that read files, so that all cores work, and so that no file can exhaust or crash the program.

`multiprocessing` would import the caller's script again in each of them, and cannot lose just one.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from launcher.evidence.document import Document
from launcher.evidence.progress import recognising

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_turns = threading.Semaphore(CORES)
_idle: list["_Worker"] = []


class Request(NamedTuple):
    name: str
    data: bytes
    suffix: str
    folder: Path
    cache: Path


def read(request: Request) -> Document:
    with _turns:
        worker = _idle_worker()
        try:
            document = worker.read(request)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            return Document(request.name, unreadable=_cause(worker.stop()))
        except BaseException:
            worker.stop()
            raise
        _idle.append(worker)
        return document


class _Worker:
    """It answers a `Request` with a `Document`, and before that with (page, pages) as it recognises text."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            # -P keeps the working folder, which may be that of the materials, off the path of imports.
            [sys.executable, "-P", "-m", "launcher.evidence.worker"],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def read(self, request: Request) -> Document:
        assert self._process.stdin and self._process.stdout
        pickle.dump(request, self._process.stdin)
        self._process.stdin.flush()
        with recognising(request.name) as show:
            while not isinstance(answer := pickle.load(self._process.stdout), Document):
                show(*answer)
        return answer

    def stop(self) -> int:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()
        return self._process.wait()


def _idle_worker() -> _Worker:
    with suppress(IndexError):
        while not (worker := _idle.pop()).is_alive:
            worker.stop()
        return worker
    return _Worker()


def _cause(code: int) -> str:
    if code == -signal.SIGPROF:
        return "takes far longer to read than a file of its size should; it may be damaged"
    return f"damaged, or too large for the memory: its reader ended with code {code}"


@atexit.register
def _stop_all() -> None:
    while _idle:
        _idle.pop().stop()


os.register_at_fork(after_in_child=_idle.clear)  # the pipes are the parent's
