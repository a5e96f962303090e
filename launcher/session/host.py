"""The loopback server. It answers only the token of a live session, and only as that session."""

import asyncio
import logging
import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from importlib import import_module
from typing import Any

import uvicorn
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from launcher import crashes
from launcher.client.hooks import Hook
from launcher.errors import LaunchError
from launcher.ledger.store import Ledger
from launcher.session.runtime import Runtime, Token
from launcher.session.session import Session


class Host:
    def __init__(self, runtime: Runtime, ledger: Ledger) -> None:
        self.runtime = runtime
        self.ledger = ledger
        self._sessions: dict[str, Session] = {}
        self._mcp: asyncio.Future[ASGIApp] = asyncio.Future()
        self._mcp_server: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def serving(self) -> AsyncIterator["Host"]:
        for name in ("uvicorn", "mcp"):  # a lead owns the terminal; a client is told of its own failures
            logging.getLogger(name).setLevel(logging.CRITICAL)
        asyncio.get_running_loop().set_exception_handler(_log_crash)
        config = uvicorn.Config(
            self._answer,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            timeout_keep_alive=86400,
        )
        config.load()
        server = uvicorn.Server(config)
        server.lifespan = config.lifespan_class(config)
        await server.startup([self.runtime.socket])  # not `serve`, which takes over the signals
        try:
            yield self
        finally:
            for listener in server.servers:
                listener.close()

    @contextmanager
    def admit(self, session: Session, token: Token) -> Iterator[None]:
        self.ledger.save(session.record)
        self._sessions[f"Bearer {token.secret}"] = session
        if session.tools and not self._mcp_server:
            self._mcp_server = asyncio.create_task(self._serve_tools())
        try:
            yield
        finally:
            del self._sessions[f"Bearer {token.secret}"]
            shutil.rmtree(token.folder, ignore_errors=True)

    async def _serve_tools(self) -> None:
        """Importing `mcp` takes most of a second, which a batch of plain workers never pays."""
        await asyncio.to_thread(import_module, "launcher.session.tool_server")
        from launcher.session.tool_server import tool_server

        server = tool_server()
        async with server.run():
            self._mcp.set_result(server.handle_request)
            await asyncio.Future()

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        session = self._sessions.get(request.headers.get("authorization", ""))
        app: ASGIApp
        if session is None:
            app = Response(status_code=401)
        elif scope["path"] == "/hook":
            app = await _answer_hook(session, request)
        elif scope["path"] == "/mcp" and session.tools:
            app = await asyncio.shield(self._mcp)
        else:
            app = Response(status_code=404)
        await app({**scope, "launch.session": session}, receive, send)


async def _answer_hook(session: Session, request: Request) -> Response:
    try:
        hook = Hook.of(await request.json())
    except (ValueError, KeyError, ClientDisconnect):
        return Response(status_code=400)
    try:
        return JSONResponse(await session.on_hook(hook))
    except LaunchError as error:  # such as a full disk: a call that cannot be counted is not made
        return JSONResponse(session.fail(str(error)))
    except Exception as error:
        return JSONResponse(session.fail(crashes.report(error)))


def _log_crash(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """asyncio would print an error of a task that nobody awaits into a lead's screen."""
    error = context.get("exception")
    if isinstance(error, Exception) and not isinstance(error, LaunchError | OSError):
        crashes.report(error)
