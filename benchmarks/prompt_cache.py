"""The API's prompt cache, played over recorded requests on a clock that the caller supplies."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256

from launcher.client.options import Json
from launcher.client.usage import Usage
from launcher.rehearsal.script import Request

BYTES_PER_TOKEN = 4
_MINUTES = {"5m": 5, "1h": 60}


@dataclass(frozen=True)
class _Prefix:
    """A request up to the end of one of its blocks."""

    key: bytes
    tokens: int
    ttl: str | None
    """Set where the client asked for this prefix to be cached."""


@dataclass
class PromptCache:
    expiry: dict[bytes, float] = field(default_factory=dict)

    def bill(self, request: Request, minute: float) -> Usage:
        """Read the longest prefix that is still cached, and write on to each later cache mark."""
        prefixes = list(_prefixes(request))
        read = max((each.tokens for each in prefixes if self.expiry.get(each.key, -1) >= minute), default=0)
        cached, written = read, dict.fromkeys(_MINUTES, 0)
        for prefix in prefixes:
            if prefix.ttl:
                self.expiry[prefix.key] = minute + _MINUTES[prefix.ttl]
                written[prefix.ttl] += max(prefix.tokens - cached, 0)
                cached = max(cached, prefix.tokens)
        uncached, output = prefixes[-1].tokens - cached, request.usage["output_tokens"]
        return Usage("", request.model, uncached, output, read, written["5m"], written["1h"])


def _prefixes(request: Request) -> Iterator[_Prefix]:
    digest, size = sha256(request.model.encode()), 0
    for block in _blocks(request.body):
        content = json.dumps({key: block[key] for key in sorted(block) if key != "cache_control"}).encode()
        digest.update(content)
        size += len(content)
        ttl = block["cache_control"].get("ttl", "5m") if "cache_control" in block else None
        yield _Prefix(digest.digest(), size // BYTES_PER_TOKEN, ttl)


def _blocks(body: Json) -> Iterator[Json]:
    yield from body["tools"]
    for content in [body["system"], *(message["content"] for message in body["messages"])]:
        yield from [{"type": "text", "text": content}] if isinstance(content, str) else content
