"""Serve each session's tools over MCP.

An interactive client offers the tasks extension. With it a dispatch returns at once, the person keeps
typing, and the table arrives later in a single wake-up.
"""

import asyncio
from base64 import b64encode
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

import mcp_types as types
from mcp import MCPError
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from launcher.client.command import SERVER
from launcher.client.options import Json
from launcher.session.session import Session
from launcher.session.tools import Answer, announcement

Context = ServerRequestContext[Any, Any]

_TASKS = "io.modelcontextprotocol/tasks"
_CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"
_LONG_POLL_SECONDS = 5


class _TaskParams(types.RequestParams):
    task_id: str


def tool_server() -> StreamableHTTPSessionManager:
    tasks = _Tasks()

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> Any:
        session = _session(context)
        first_words = asyncio.Future[str]()
        announcement.set(first_words)
        call = session.call(params.name, params.arguments or {})
        await asyncio.sleep(0)  # a call that is refused outright is answered outright
        if not call.done() and session.tools[params.name].waits:
            meta: Json = dict(context.meta or {})
            if _TASKS in meta.get(_CAPABILITIES, {}).get("extensions", {}):
                either: list[asyncio.Future[Any]] = [call, first_words]
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
                if call.done():
                    return _result(call.result())
                session.inbox.append(first_words.result())  # the client shows a model no task's status
                return tasks.add(session, call)
            await call
            session.woken = True
        return _result(await call)

    server: Server[Any] = Server(SERVER, on_list_tools=_list_tools, on_call_tool=call_tool)
    server.extensions[_TASKS] = {}
    server.add_request_handler("tasks/get", _TaskParams, tasks.get)
    server.add_request_handler("tasks/cancel", _TaskParams, tasks.cancel)
    return StreamableHTTPSessionManager(server, stateless=True)


async def _list_tools(context: Context, params: object) -> types.ListToolsResult:
    session = _session(context)
    session.tools_listed.set()
    return types.ListToolsResult(
        tools=[
            types.Tool(name=tool.name, description=tool.description, input_schema=tool.schema)
            for tool in session.tools.values()
        ]
    )


class _Tasks:
    def __init__(self) -> None:
        self._calls: dict[tuple[Session, str], tuple[asyncio.Task[Answer], str]] = {}

    def add(self, session: Session, call: asyncio.Task[Answer]) -> Json:
        task_id = uuid4().hex
        self._calls[session, task_id] = call, _now()
        return _task(task_id, *self._calls[session, task_id]) | {"resultType": "task"}

    async def get(self, context: Context, params: _TaskParams) -> Json:
        call, created = self._find(context, params)
        await asyncio.wait([call], timeout=_LONG_POLL_SECONDS)
        return _task(params.task_id, call, created)

    async def cancel(self, context: Context, params: _TaskParams) -> Json:
        call, _ = self._find(context, params)
        call.cancel()
        return {"resultType": "complete"}

    def _find(self, context: Context, params: _TaskParams) -> tuple[asyncio.Task[Answer], str]:
        if found := self._calls.get((_session(context), params.task_id)):
            return found
        raise MCPError(code=types.INVALID_PARAMS, message="No such task. `launch status` lists batches.")


def _task(task_id: str, call: asyncio.Task[Answer], created: str) -> Json:
    task: Json = {"resultType": "complete", "taskId": task_id, "createdAt": created, "lastUpdatedAt": _now()}
    task |= {"ttlMs": None, "pollIntervalMs": 100}
    if not call.done():
        return task | {"status": "working"}
    if call.cancelled():
        return task | {"status": "cancelled"}
    result = _result(call.result()).model_dump(by_alias=True, exclude_none=True, mode="json")
    return task | {"status": "completed", "result": result}


def _result(answer: Answer) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(text=answer.text)]
    if answer.png:
        content.append(types.ImageContent(data=b64encode(answer.png).decode(), mime_type="image/png"))
    return types.CallToolResult(content=content, is_error=answer.is_error)


def _session(context: Context) -> Session:
    assert context.request
    session: Session = context.request.scope["launch.session"]
    return session


def _now() -> str:
    return datetime.now(UTC).isoformat()
