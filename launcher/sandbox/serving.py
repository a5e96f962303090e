"""Serve connections in threads, away from the launcher's event loop."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def serving(
    handle: Callable[[socket.socket], object], address: Path | str | None = None
) -> Iterator[socket.socket]:
    """Listen on a Unix socket, or else on a free loopback port."""

    def serve(connection: socket.socket) -> None:
        with connection, suppress(OSError, ValueError):
            handle(connection)

    def accept() -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=serve, args=(listener.accept()[0],), daemon=True).start()

    where, family = (str(address), socket.AF_UNIX) if address else (("127.0.0.1", 0), socket.AF_INET)
    with socket.create_server(where, family=family) as listener:
        threading.Thread(target=accept, daemon=True).start()
        try:
            yield listener
        finally:
            with suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)  # on Linux, closing alone does not wake `accept`
