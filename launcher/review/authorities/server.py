"""Any MCP server as the authorities: `[authorities]` in launch.toml names its tools and its fields."""

import json
import os
import re
import tempfile
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TextIO

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from pydantic import Field, ValidationError, model_validator

from launcher.errors import LaunchError
from launcher.review.authorities.entries import Entry, Unreachable, says_repealed
from launcher.review.shapes import Shape
from launcher.session.tools import explain
from launcher.wording import cut, tail

_SECONDS = 120
_WHERE = "[authorities] in launch.toml"


class Call(Shape):
    tool: str
    arguments: dict[str, Any]


class Fields(Shape):
    title: str = "title"
    article: str = "article"
    text: str = "text"
    version: str = "version"
    status: str = "status"


class Settings(Shape):
    command: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    url: str = ""
    token_env: str = ""
    search: Call
    article: Call | None = None
    fields: Fields = Field(default_factory=Fields)
    repealed: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either `command` or `url`")
        return self


@dataclass(frozen=True)
class Server:
    client: Client
    settings: Settings

    async def article(self, title: str, article: str) -> list[Entry]:
        if not self.settings.article:
            return await self.search(article, title)
        return await self._call(self.settings.article, {"title": title, "article": article})

    async def search(self, query: str, title: str = "") -> list[Entry]:
        return await self._call(self.settings.search, {"query": f"{title} {query}".strip()})

    async def _call(self, call: Call, values: dict[str, str]) -> list[Entry]:
        def fill(value: Any) -> Any:
            if not isinstance(value, str):
                return value
            return re.sub(r"\{(\w+)\}", lambda name: values.get(name[1], name[0]), value)

        try:
            result = await self.client.call_tool(call.tool, {k: fill(v) for k, v in call.arguments.items()})
        except Exception as error:  # whatever a transport or a stranger's server raises
            raise Unreachable(f"the server failed: {_cause(error)}") from error
        texts = [block.text for block in result.content if block.type == "text"]
        entries = list(dict.fromkeys(self._entries([result.structured_content, *texts])))
        said = "\n".join(texts).strip()
        if result.is_error or (not entries and said not in ("", "[]", "null")):
            raise LaunchError(f"the server returned no entry, and said: {cut(said, 500)}")
        return entries

    def _entries(self, value: object) -> Iterator[Entry]:
        """Servers share no shape, so take every object that has a title and a text, however deep it is."""
        if isinstance(value, str) and (start := re.search(r'\[\s*\{|\{\s*"', value)):
            with suppress(ValueError):
                yield from self._entries(json.JSONDecoder().raw_decode(value, start.start())[0])
        elif isinstance(value, list):
            for item in value:
                yield from self._entries(item)
        elif isinstance(value, dict):
            found = {name: _at(value, path) for name, path in self.settings.fields}
            if found["title"] and found["text"]:
                status = found["status"]
                yield Entry(**found, repealed=says_repealed(status) or status in self.settings.repealed)
            else:
                yield from self._entries(list(value.values()))


@asynccontextmanager
async def connected(table: Mapping[str, Any], root: Path) -> AsyncIterator[Server]:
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
                tools = [tool.name for tool in (await client.list_tools()).tools]
            except Exception as error:
                log.seek(0)
                said = f"{_cause(error)}\n{tail(log.read(), 1000)}".strip()
                raise LaunchError(f"{_WHERE}: the server did not start: {said}") from error
            for call in filter(None, (settings.search, settings.article)):
                if call.tool not in tools:
                    raise LaunchError(f"{_WHERE}: the server has no `{call.tool}`, only {', '.join(tools)}.")
            yield Server(client, settings)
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


def _at(value: Any, path: str) -> str:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    if isinstance(value, bool):
        return json.dumps(value)
    return str(value).strip() if isinstance(value, str | int | float) else ""


def _cause(error: BaseException) -> str:
    return _cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else str(error) or repr(error)
