"""What the sessions of one launcher share: the runtime, the ledger and the loopback server."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TYPE_CHECKING, Any

from launcher import crashes
from launcher.errors import LaunchError
from launcher.ledger.store import Ledger
from launcher.session.runtime import Runtime, Token
from launcher.session.session import Session

if TYPE_CHECKING:
    from launcher.session.server import Server


class Host:
    def __init__(self, runtime: Runtime, ledger: Ledger) -> None:
        self.runtime = runtime
        self.ledger = ledger
        self._sessions: dict[str, Session] = {}
        self._server: Server | None = None
        self._serving: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def serving(self) -> AsyncIterator["Host"]:
        asyncio.get_running_loop().set_exception_handler(_log_crash)
        try:
            yield self
        finally:
            if self._serving:
                self._serving.cancel()
                await asyncio.wait([self._serving])

    @contextmanager
    def admit(self, session: Session, token: Token, *, posts_hooks: bool = True) -> Iterator[None]:
        """A headless session sends its hooks on its stream. Without tools, it needs no server."""
        self.ledger.save(session.record)
        self._sessions[f"Bearer {token.secret}"] = session
        if session.tools:
            self._started().offer_tools()
        elif posts_hooks:
            self._started()
        try:
            yield
        finally:
            del self._sessions[f"Bearer {token.secret}"]
            shutil.rmtree(token.folder, ignore_errors=True)

    def _started(self) -> "Server":
        """The port is bound already, so a client that comes early waits."""
        if self._server is None:
            from launcher.session.server import Server

            self._server = Server(self._sessions)
            self._serving = asyncio.create_task(self._server.serve(self.runtime.socket))
        return self._server


def _log_crash(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """asyncio would print an error of a task that nobody awaits into a lead's screen."""
    error = context.get("exception")
    if isinstance(error, Exception) and not isinstance(error, LaunchError | OSError):
        crashes.report(error)
