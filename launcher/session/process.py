"""Child processes that never outlive their job, and threads that are never left half-way."""

import asyncio
import os
import signal
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from launcher.session.runtime import Runtime

P = ParamSpec("P")
T = TypeVar("T")

_LONGEST_LINE = 256 * 2**20
_GRACE_SECONDS = 2


@dataclass
class Child:
    process: Process
    input: asyncio.StreamWriter
    output: asyncio.StreamReader
    """Standard output and standard error."""

    async def end(self) -> None:
        """End the process, and whatever is left of its group."""
        for signum in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError):  # macOS says the latter of zombies
                os.killpg(self.process.pid, signum)
            with suppress(TimeoutError):
                await asyncio.wait_for(self.process.wait(), _GRACE_SECONDS)


@asynccontextmanager
async def spawn(
    runtime: Runtime, argv: Sequence[str], env: Mapping[str, str], cwd: Path
) -> AsyncIterator[Child]:
    """Start a process in a group of its own. Leaving the block ends the group."""
    # With a pipe of asyncio's own, `wait` would also wait for any background job that inherited it.
    reading, writing = os.pipe()
    output = asyncio.StreamReader(_LONGEST_LINE)
    with open(writing, "wb") as sink:
        pipe, _ = await asyncio.get_running_loop().connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(output), os.fdopen(reading, "rb")
        )
        process = await asyncio.create_subprocess_exec(
            *argv, env=env, cwd=cwd, stdin=PIPE, stdout=sink, stderr=sink, start_new_session=True
        )
    assert process.stdin
    child = Child(process, process.stdin, output)
    with closing(pipe), closing(child.input), runtime.watching(-process.pid):
        try:
            yield child
        finally:
            await uninterrupted(child.end())


async def in_thread(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    return await uninterrupted(asyncio.to_thread(function, *args, **kwargs))


async def uninterrupted(work: Awaitable[T]) -> T:
    """Let `work` finish even if we are cancelled meanwhile, and only then give way."""
    future = asyncio.ensure_future(work)
    cancelled = None
    while not future.done():
        try:
            await asyncio.wait([future])
        except asyncio.CancelledError as error:
            cancelled = error
    if cancelled:
        if not future.cancelled():
            future.exception()  # it no longer matters, and must not be logged as overlooked
        raise cancelled
    return future.result()


async def together(work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Run all at once. If one fails, the rest are ended before its error is raised."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(each) for each in work]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [task.result() for task in tasks]
