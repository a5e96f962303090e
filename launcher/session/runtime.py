"""What must exist before any client starts: a port, a private folder and the reaper.

A lead is spawned before the server is imported, so this module stays light.
"""

import os
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from launcher.places import state_home


@dataclass(frozen=True)
class Token:
    """A session's way in to the server."""

    secret: str = field(repr=False)
    folder: Path


class Runtime:
    def __init__(self) -> None:
        self.socket = socket.create_server(("127.0.0.1", 0), backlog=512)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://127.0.0.1:{self.socket.getsockname()[1]}"
        self._folder = state_home() / "run" / os.urandom(8).hex()
        self._folder.mkdir(mode=0o700, parents=True)
        self._alive: set[int] = set()
        self._reaper = subprocess.Popen(
            ["/bin/sh", Path(__file__).with_name("reaper.sh"), self._folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.socket.close()
        self._reaper.communicate()

    def token(self) -> Token:
        return Token(os.urandom(32).hex(), self._folder / os.urandom(4).hex())

    @contextmanager
    def watching(self, target: int) -> Iterator[None]:
        """Have a process, or the group `-target`, ended if the launcher dies: an orphan keeps spending."""
        self._tell(self._alive | {target})
        try:
            yield
        finally:
            self._tell(self._alive - {target})

    def _tell(self, alive: set[int]) -> None:
        assert self._reaper.stdin
        self._alive = alive
        self._reaper.stdin.write(f"{' '.join(map(str, alive))}\n".encode())
