"""Locks between processes. The system lets go of one when its holder dies."""

import fcntl
import os
from pathlib import Path
from typing import Self


class Lock:
    """A held lock on a file or a folder.

    A lock file is never removed: two holders could then each lock a file of that name.
    """

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.held = True

    @classmethod
    def wait_for(cls, path: Path, *, shared: bool = False) -> Self:
        return cls._take(path, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)

    @classmethod
    def if_free(cls, path: Path, *, shared: bool = False) -> Self | None:
        """None if someone else holds it."""
        try:
            return cls._take(path, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            return None

    @classmethod
    def _take(cls, path: Path, how: int) -> Self:
        flags = os.O_RDONLY if path.is_dir() else os.O_RDWR | os.O_CREAT
        descriptor = os.open(path, flags, 0o666)
        try:
            fcntl.flock(descriptor, how)
        except BaseException:
            os.close(descriptor)
            raise
        return cls(descriptor)

    def release(self) -> None:
        if self.held:
            self.held = False
            fcntl.flock(self.descriptor, fcntl.LOCK_UN)  # a child may have inherited the descriptor
            os.close(self.descriptor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()
