"""The tokens of one request, and their price."""

from dataclasses import dataclass

from launcher.client.models import LONG_CONTEXT, canonical
from launcher.client.models import PRICES as PRICES
from launcher.client.models import resolve_alias as resolve_alias
from launcher.client.options import Json

_WRITE_5M, _WRITE_1H = 1.25, 2
_US_ONLY = 1.1
_WEB_SEARCH_USD = 0.01


@dataclass(frozen=True)
class Usage:
    id: str
    """The id of the API's message."""
    model: str
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_5m_tokens: int = 0
    cache_write_1h_tokens: int = 0
    web_searches: int = 0
    fast: bool = False
    us_only: bool = False

    @classmethod
    def of(cls, message: Json) -> "Usage":
        """Read an assistant message as the API, the client's stream and its transcripts all write it."""
        usage = message.get("usage") or {}
        for_an_hour = (usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens") or 0
        return cls(
            id=message["id"],
            model=message["model"],
            input_tokens=usage.get("input_tokens") or 0,
            output_tokens=usage.get("output_tokens") or 0,
            cache_read_tokens=usage.get("cache_read_input_tokens") or 0,
            cache_write_5m_tokens=max((usage.get("cache_creation_input_tokens") or 0) - for_an_hour, 0),
            cache_write_1h_tokens=for_an_hour,
            web_searches=(usage.get("server_tool_use") or {}).get("web_search_requests") or 0,
            fast=usage.get("speed") == "fast",
            us_only=usage.get("inference_geo") == "us",
        )

    @property
    def is_side(self) -> bool:
        """A sum of the client's own requests, such as compaction. No message has its id, `<any>:<model>`."""
        return self.id.endswith(f":{self.model}")

    @property
    def tokens(self) -> tuple[int, int, int, int, int]:
        return (
            self.input_tokens,
            self.output_tokens,
            self.cache_read_tokens,
            self.cache_write_5m_tokens,
            self.cache_write_1h_tokens,
        )

    @property
    def cost_usd(self) -> float | None:
        """At list prices; None where the model's price is unknown."""
        price = PRICES.get(canonical(self.model) or "")
        if price is None:
            return None
        inputs, outputs, reads, writes_5m, writes_1h = self.tokens
        usd = (inputs + _WRITE_5M * writes_5m + _WRITE_1H * writes_1h) * price.input
        usd += outputs * price.output + reads * price.cache_read
        if inputs + reads + writes_5m + writes_1h > LONG_CONTEXT:
            usd *= price.long_context
        if self.fast:
            usd *= price.fast
        if self.us_only:
            usd *= _US_ONLY
        return usd / 1e6 + self.web_searches * _WEB_SEARCH_USD
