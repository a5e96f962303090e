"""A role: a prompt, with the model, effort and tools that it runs with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from launcher.rules.protocol import DISPATCH


@dataclass(frozen=True)
class Role:
    name: str
    description: str
    model: str
    effort: str
    tools: tuple[str, ...] | None
    """None means all of them."""
    disallowed_tools: tuple[str, ...]
    protocol: str | None
    body: str
    path: str
    """From the repository's root; absolute for a packaged file."""
    mcp_servers: Mapping[str, dict[str, Any] | None] = field(default_factory=dict, hash=False)
    """By name, each with its definition if the role gives one."""

    def may_use(self, tool: str) -> bool:
        allowed = self.tools is None or _covers(self.tools, tool)
        return allowed and not _covers(self.disallowed_tools, tool)

    @property
    def dispatches(self) -> bool:
        return self.protocol == DISPATCH

    @property
    def writes(self) -> bool:
        return any(map(self.may_use, ("Edit", "Write", "NotebookEdit", "Bash")))


def _covers(names: tuple[str, ...], tool: str) -> bool:
    server = "__".join(tool.split("__")[:2])
    return not {tool, server, f"{server}__*", "*"}.isdisjoint(names)
