"""A bar on standard error for each file in which text is being recognised, since that takes minutes."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_lock = threading.Lock()


@contextmanager
def recognising(name: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function that takes the page in hand and the number of pages. Its first call shows the bar."""
    task: TaskID | None = None

    def show(page: int, pages: int) -> None:
        nonlocal task
        with _lock:
            if task is None:
                task = _start(f"Recognising text in {name!r}")
            _bars().update(task, completed=page - 1, total=pages)

    try:
        yield show
    finally:
        if task is not None:
            with _lock:
                _finish(task)


def _start(description: str) -> "TaskID":
    bars = _bars()
    if bars.console.is_terminal:
        bars.start()
    else:
        bars.console.out(description, highlight=False)
    return bars.add_task(description)


def _finish(task: "TaskID") -> None:
    bars = _bars()
    bars.remove_task(task)
    if not bars.tasks and bars.live.is_started:
        bars.stop()


@cache
def _bars() -> "Progress":
    from rich.console import Console  # slow to load
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
    )
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
