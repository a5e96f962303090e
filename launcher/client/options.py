"""What a client is started with, in pieces that add up."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Options:
    """The client reads only its last `--settings`, so all pieces are merged before it starts."""

    args: tuple[str, ...] = ()
    settings: Json = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    """Added to the launcher's own environment."""
    servers: Json = field(default_factory=dict)
    """MCP servers, by name."""
    wrapper: tuple[str, ...] = ()
    """Words to put before the client's own."""

    def __add__(self, other: "Options") -> "Options":
        return Options(
            self.args + other.args,
            merge(self.settings, other.settings),
            {**self.env, **other.env},
            self.servers | other.servers,
            self.wrapper + other.wrapper,
        )


def merge(first: Json, second: Json) -> Json:
    """Merge settings as the client merges its own sources: lists join, and `second` wins a single value."""
    merged = dict(first)
    for key, value in second.items():
        old = merged.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            value = merge(old, value)
        elif isinstance(old, list) and isinstance(value, list):
            value = old + [item for item in value if item not in old]
        merged[key] = value
    return merged
