"""The tokens of one request, and their price."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from launcher.client.models import LONG_CONTEXT, Price, price_of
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
    advice: tuple["Usage", ...] = ()
    """What an advisor model used within this request. The counts above leave it out."""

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
            advice=_advice(message["id"], usage.get("iterations") or ()),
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
        price = price_of(self.model)
        return None if price is None else self.at(price)

    def price_for(self, cost_usd: float) -> Price:
        """A price, in the usual proportions, at which these tokens cost so much."""
        usual = replace(self, web_searches=0).at(Price(1, 5, 0.1))
        factor = cost_usd / usual if usual else 0
        return Price(factor, 5 * factor, 0.1 * factor)

    def at(self, price: Price) -> float:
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


def _advice(request: str, iterations: Iterable[Json]) -> tuple[Usage, ...]:
    steps = [step for step in iterations if step.get("type") == "advisor_message"]
    models = [step.get("model") or "unknown" for step in steps]
    return tuple(
        Usage.of({"id": f"{request}:{number}:{model}", "model": model, "usage": step})
        for number, (step, model) in enumerate(zip(steps, models, strict=True))
    )
