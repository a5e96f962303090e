"""The loopback server. It answers only the token of a live session, and only as that session."""

import asyncio
import logging
from collections.abc import Mapping
from importlib import import_module
from socket import socket

import uvicorn
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from launcher import crashes
from launcher.client.hooks import Hook
from launcher.errors import LaunchError
from launcher.session.session import Session


class Server:
    def __init__(self, sessions: Mapping[str, Session]) -> None:
        """`sessions` holds the live ones, by their tokens."""
        self._sessions = sessions
        self._mcp: asyncio.Future[ASGIApp] = asyncio.Future()
        self._mcp_server: asyncio.Task[None] | None = None

    async def serve(self, listener: socket) -> None:
        """Until it is cancelled."""
        for name in ("uvicorn", "mcp"):  # a lead owns the terminal; a client is told of its own failures
            logging.getLogger(name).setLevel(logging.CRITICAL)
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
        await server.startup([listener])  # not `serve`, which takes over the signals
        try:
            await asyncio.Future()
        finally:
            for each in server.servers:
                each.close()

    def offer_tools(self) -> None:
        if not self._mcp_server:
            self._mcp_server = asyncio.create_task(self._serve_tools())

    async def _serve_tools(self) -> None:
        """Importing `mcp` takes most of a second, which a lead without tools never pays."""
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
