"""Calls in both directions between a launcher and a machine, and the lease that ends them on silence."""

import asyncio
import io
import itertools
import pickle
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from launcher import crashes
from launcher.errors import LaunchError
from launcher.repo.git import GitError
from launcher.session.process import uninterrupted

P = ParamSpec("P")
T = TypeVar("T")

MACHINES_LEASE = 9
"""After so many seconds of silence a machine ends its children, which can take four more."""
LAUNCHERS_LEASE = 14
"""A launcher waits longer, so that no unit goes on elsewhere while its first worker lives."""

_LENGTH_BYTES = 8


class LinkLost(Exception):
    """The other side has died, or cannot be reached."""


@dataclass(frozen=True)
class _Call:
    number: int
    method: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


@dataclass(frozen=True)
class _Cancel:
    number: int


@dataclass(frozen=True)
class _Answer:
    number: int
    value: Any = None
    error: LaunchError | None = None


class Link:
    """A link that is lost stays lost, so nothing that a machine sends late can arrive."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, lease: int) -> None:
        self._reader, self._writer, self._lease = reader, writer, lease
        self._numbers = itertools.count()
        self._asked: dict[int, asyncio.Future[_Answer | None]] = {}
        self._serving: dict[int, asyncio.Task[Any]] = {}
        self._silent_beats = 0
        self.is_lost = False

    async def serve(self, served: object) -> None:
        """Let the other side call the methods of `served`. Returns once all of them have ended too."""
        beating = asyncio.create_task(self._beat())
        try:
            with suppress(EOFError, OSError):
                while True:
                    self._take(await self._receive(), served)
        finally:
            beating.cancel()
            self.close()
            for task in self._serving.values():
                task.cancel()
            await uninterrupted(asyncio.gather(*self._serving.values(), return_exceptions=True))

    def close(self) -> None:
        self.is_lost = True
        self._writer.transport.abort()
        for number in list(self._asked):
            self._asked.pop(number).set_result(None)

    async def call(
        self, method: Callable[Concatenate[Any, P], Awaitable[T]], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Cancelling it cancels the method on the other side, and waits until that has put itself away."""
        if self.is_lost:
            raise LinkLost
        number = next(self._numbers)
        self._send(_Call(number, method.__name__, args, kwargs))
        answered = self._asked[number] = asyncio.Future()
        try:
            answer = await asyncio.shield(answered)
        except asyncio.CancelledError:
            self._send(_Cancel(number))
            await uninterrupted(answered)
            raise
        if answer is None:
            raise LinkLost
        if answer.error:
            raise answer.error
        value: T = answer.value
        return value

    def notify(
        self, method: Callable[Concatenate[Any, P], Awaitable[None]], *args: P.args, **kwargs: P.kwargs
    ) -> None:
        """A call for which nobody waits."""
        self._send(_Call(next(self._numbers), method.__name__, args, kwargs))

    async def _beat(self) -> None:
        """Beats are counted, not seconds: if this process stalls, the silence is not the other's."""
        while self._silent_beats < self._lease:
            self._send(None)
            await asyncio.sleep(1)
            self._silent_beats += 1
        self.close()

    def _send(self, message: _Call | _Cancel | _Answer | None) -> None:
        if not self.is_lost:
            body = io.BytesIO()
            _Pickler(body, protocol=5).dump(message)
            self._writer.write(body.tell().to_bytes(_LENGTH_BYTES) + body.getvalue())

    async def _receive(self) -> object:
        length = int.from_bytes(await self._reader.readexactly(_LENGTH_BYTES))
        body = bytearray()
        while len(body) < length:  # in pieces, since a long message is a sign of life too
            piece = await self._reader.read(length - len(body))
            if not piece or self.is_lost:
                raise EOFError
            body += piece
            self._silent_beats = 0
        return pickle.loads(body)

    def _take(self, message: object, served: object) -> None:
        if isinstance(message, _Call):
            task = asyncio.create_task(getattr(served, message.method)(*message.args, **message.kwargs))
            self._serving[message.number] = task
            task.add_done_callback(partial(self._answer, message.number))
        elif isinstance(message, _Cancel) and message.number in self._serving:
            self._serving[message.number].cancel()
        elif isinstance(message, _Answer) and message.number in self._asked:
            self._asked.pop(message.number).set_result(message)

    def _answer(self, number: int, task: asyncio.Task[Any]) -> None:
        del self._serving[number]
        if task.cancelled():
            self._send(_Answer(number, error=LaunchError("it was cancelled")))
        elif error := task.exception():
            self._send(_Answer(number, error=_portable(error)))
        else:
            self._send(_Answer(number, task.result()))


def _portable(error: BaseException) -> LaunchError:
    if isinstance(error, GitError):
        return GitError(str(error))
    if isinstance(error, LaunchError | OSError | LinkLost):
        return LaunchError(str(error))
    return LaunchError(crashes.report(error))


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        # Python 3.13 pickles a path under a module that other versions lack.
        return (_path, (str(value),)) if isinstance(value, Path) else NotImplemented


def _path(text: str) -> Path:
    return Path(text)
