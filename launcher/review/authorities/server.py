"""Any MCP server as the authorities: `[authorities]` in launch.toml names its tools and its fields."""

import os
import re
import tempfile
from base64 import b64decode
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Self, TextIO

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp_types import (
    BlobResourceContents,
    ContentBlock,
    EmbeddedResource,
    ResourceLink,
    TextContent,
    TextResourceContents,
)
from pydantic import ValidationError, model_validator

from launcher.errors import LaunchError
from launcher.review.authorities.answers import Answer, Content, Layout
from launcher.review.authorities.entries import Entry, Unreachable, in_range
from launcher.review.shapes import Shape
from launcher.session.tools import explain
from launcher.wording import tail

_SECONDS = 120
_MOST_PAGES = 100
_WHERE = "[authorities] in launch.toml"


class Call(Shape):
    tool: str
    arguments: dict[str, Any]


class Settings(Layout):
    command: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    url: str = ""
    token_env: str = ""
    search: Call
    article: Call | None = None

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either `command` or `url`")
        return self


@dataclass(frozen=True)
class Server:
    client: Client
    settings: Settings
    as_of: date
    titles = ()

    async def article(self, title: str, article: str) -> list[Entry]:
        entries = []
        for number in in_range(article):
            entries += await self._one_article(title, number)
        return list(dict.fromkeys(entries)) or await self._one_article(title, article)

    async def search(self, query: str, title: str = "") -> list[Entry]:
        return await self._call(self.settings.search, {"query": f"{title} {query}".strip()})

    async def _one_article(self, title: str, article: str) -> list[Entry]:
        if not self.settings.article:
            return await self.search(article, title)
        return await self._call(self.settings.article, {"title": title, "article": article})

    async def _call(self, call: Call, values: dict[str, str]) -> list[Entry]:
        values = values | {"as_of": self.as_of.isoformat()}
        arguments = {name: _filled(value, values) for name, value in call.arguments.items()}
        try:
            result = await self.client.call_tool(call.tool, arguments)
            contents = [await self._content(block) for block in result.content]
        except Exception as error:  # whatever a transport or a stranger's server raises
            raise Unreachable(f"the server failed: {_cause(error)}") from error
        answer = Answer(result.structured_content, contents, result.is_error)
        return answer.entries(self.settings)

    async def _content(self, block: ContentBlock) -> Content:
        match block:
            case TextContent():
                return Content(block.text)
            case EmbeddedResource():
                return Content(_text_of(block.resource))
            case ResourceLink():
                linked = await self.client.read_resource(block.uri)
                return Content("\n".join(map(_text_of, linked.contents)), block.title or block.name)
        return Content(f"[{block.type}]")


@asynccontextmanager
async def connected(table: Mapping[str, Any], root: Path, as_of: date | None = None) -> AsyncIterator[Server]:
    """The server, once it has shown that it has the tools: a slip should cost nothing."""
    try:
        settings = Settings.model_validate(table)
    except ValidationError as error:
        raise LaunchError(f"{_WHERE}: {'; '.join(explain(error))}. Correct it.") from error
    stack = AsyncExitStack()
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            try:
                client = await _connect(stack, settings, root, log)
                tools = await _tool_names(client)
            except Exception as error:
                log.seek(0)
                said = f"{_cause(error)}\n{tail(log.read(), 1000)}".strip()
                raise LaunchError(f"{_WHERE}: the server did not start: {said}") from error
            for call in filter(None, (settings.search, settings.article)):
                if call.tool not in tools:
                    raise LaunchError(f"{_WHERE}: the server has no `{call.tool}`, only {', '.join(tools)}.")
            yield Server(client, settings, as_of or date.today())
        finally:
            await stack.aclose()  # not `async with`, where our own errors would come back wrapped in groups


async def _connect(stack: AsyncExitStack, settings: Settings, root: Path, log: TextIO) -> Client:
    if settings.url:
        headers = {"Authorization": f"Bearer {_variable(settings.token_env)}"} if settings.token_env else {}
        http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers, timeout=_SECONDS))
        transport = streamable_http_client(settings.url, http_client=http)
    else:
        command, *args = settings.command
        env = {name: _variable(name) for name in settings.env}
        transport = stdio_client(StdioServerParameters(command=command, args=args, env=env, cwd=root), log)
    return await stack.enter_async_context(Client(transport, read_timeout_seconds=_SECONDS))


def _variable(name: str) -> str:
    if name not in os.environ:
        raise LaunchError(f"the environment variable {name} is not set")
    return os.environ[name]


async def _tool_names(client: Client) -> list[str]:
    names: list[str] = []
    cursor = None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        names += [tool.name for tool in page.tools]
        if not (cursor := page.next_cursor):
            break
    return names


def _filled(argument: Any, values: dict[str, str]) -> Any:
    if not isinstance(argument, str):
        return argument
    return re.sub(r"\{(\w+)\}", lambda name: values.get(name[1], name[0]), argument)


def _text_of(resource: TextResourceContents | BlobResourceContents) -> str:
    if isinstance(resource, TextResourceContents):
        return resource.text
    return b64decode(resource.blob).decode()


def _cause(error: BaseException) -> str:
    return _cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else str(error) or repr(error)
