"""The MCP servers that a role names. Those that are programs run inside the sandbox."""

import os
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from launcher.client.command import SERVER
from launcher.client.options import Json, Options
from launcher.client.user_settings import read_json
from launcher.rules import Role

_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")

WithoutSecrets = Callable[[Mapping[str, str]], dict[str, str]]


@dataclass
class Servers:
    programs: dict[str, Json] = field(default_factory=dict)
    allowed_tools: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def options(self, folder: Path, variables: Mapping[str, str], without_secrets: WithoutSecrets) -> Options:
        """Each gets a script in `folder`. In a config, the client would fill in its secret variables."""
        servers = {}
        for number, (name, server) in enumerate(self.programs.items()):
            env = {key: _filled(value, variables) for key, value in server.get("env", {}).items()}
            words = [f"{key}={value}" for key, value in without_secrets(env).items()]
            words += [_filled(word, variables) for word in (server["command"], *server.get("args", []))]
            script = folder / f"server-{number}.sh"
            script.write_bytes(os.fsencode(f"#!/bin/sh\nexec /usr/bin/env {shlex.join(words)}\n"))
            script.chmod(0o700)
            servers[name] = {"type": "stdio", "command": str(script), "alwaysLoad": True}
        return Options(settings={"permissions": {"allow": self.allowed_tools}}, servers=servers)


def servers_of(role: Role, checkout: Path) -> Servers:
    """A role names a server under `mcpServers`, or by listing one of its tools."""
    listed = [tool for tool in role.tools or () if tool.startswith("mcp__")]
    named: dict[str, Json | None] = {tool.split("__")[1]: None for tool in listed} | dict(role.mcp_servers)
    named.pop(SERVER, None)
    known = _configured(checkout) if named else {}
    found = Servers()
    for name, inline in named.items():
        server = inline or known.get(name)
        if not isinstance(server, dict):
            found.left_out.append(f"the MCP server {name}, which is not configured")
        elif not _is_a_program(server):
            found.left_out.append(f"the MCP server {name}, which is not a stdio server")
        else:
            found.programs[name] = server
            its_tools = [tool for tool in listed if tool.split("__")[1] == name]
            found.allowed_tools += its_tools or [f"mcp__{name}"]
    return found


def _is_a_program(server: Json) -> bool:
    shapes = {"command": str, "args": list, "env": dict}
    well_formed = all(isinstance(server.get(key, kind()), kind) for key, kind in shapes.items())
    return well_formed and "command" in server and server.get("type", "stdio") == "stdio"


def _configured(checkout: Path) -> Json:
    """The user's servers, the project's, and the user's for this project. A later one wins a name."""
    state = read_json(Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json")
    scopes = [state, read_json(checkout / ".mcp.json"), state.get("projects", {}).get(str(checkout), {})]
    tables = [scope["mcpServers"] for scope in scopes if isinstance(scope.get("mcpServers"), dict)]
    return {name: server for table in tables for name, server in table.items()}


def _filled(value: object, variables: Mapping[str, str]) -> str:
    return _VARIABLE.sub(lambda found: variables.get(found[1], found[2] or ""), str(value))
