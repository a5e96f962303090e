"""The tokens of one request, and their price."""

from dataclasses import dataclass

from launcher.client.options import Json


@dataclass(frozen=True)
class Price:
    """US dollars per million tokens."""

    input: float
    output: float
    cache_read: float


PRICES: dict[str, Price] = {
    "claude-fable-5-5": Price(8, 40, 0.20),
    "claude-opus-5-5": Price(4, 20, 0.20),
    "claude-sonnet-5-5": Price(2, 10, 0.10),
    "claude-haiku-5-5": Price(0.10, 0.50, 0.01),
}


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
        )

    @property
    def cost_usd(self) -> float | None:
        """None where the model's price is unknown."""
        price = PRICES.get(self.model)
        if price is None:
            return None
        inputs = self.input_tokens + 1.25 * self.cache_write_5m_tokens + 2 * self.cache_write_1h_tokens
        outputs, reads = self.output_tokens, self.cache_read_tokens
        return (inputs * price.input + outputs * price.output + reads * price.cache_read) / 1e6
