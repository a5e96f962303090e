"""Model names and prices, as the client knows them. Contract tests hold both against the client."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Price:
    """US dollars per million tokens."""

    input: float
    output: float
    cache_read: float
    fast: float = 1
    """The factor for fast mode."""
    long_context: float = 1
    """The factor for a request that reads more than `LONG_CONTEXT` tokens."""


LONG_CONTEXT = 100_000

PRICES: dict[str, Price] = {
    "claude-fable-5-2": Price(8, 40, 0.20, fast=2),
    "claude-fable-5-1": Price(10, 50, 0.25),
    "claude-fable-5": Price(10, 50, 1),
    "claude-mythos-5-2": Price(8, 40, 0.20, fast=2),
    "claude-mythos-5-1": Price(10, 50, 0.25),
    "claude-mythos-5": Price(10, 50, 1),
    "claude-opus-5-6": Price(4, 20, 0.20, fast=2),
    "claude-opus-5-5": Price(4, 20, 0.20, fast=2),
    "claude-opus-5": Price(5, 25, 0.50, fast=2),
    "claude-opus-4-8": Price(5, 25, 0.50, fast=2),
    "claude-opus-4-7": Price(5, 25, 0.50, fast=6),
    "claude-opus-4-6": Price(5, 25, 0.50, fast=6),
    "claude-opus-4-5": Price(5, 25, 0.50),
    "claude-opus-4-1": Price(15, 75, 1.50),
    "claude-opus-4": Price(15, 75, 1.50),
    "claude-sonnet-5-6": Price(2, 10, 0.10),
    "claude-sonnet-5-5": Price(2, 10, 0.10),
    "claude-sonnet-5": Price(2, 10, 0.20),
    "claude-sonnet-4-6": Price(3, 15, 0.30),
    "claude-sonnet-4-5": Price(3, 15, 0.30),
    "claude-sonnet-4": Price(3, 15, 0.30),
    "claude-3-7-sonnet": Price(3, 15, 0.30),
    "claude-3-5-sonnet": Price(3, 15, 0.30),
    "claude-haiku-5-5": Price(0.10, 0.50, 0.01, long_context=5),
    "claude-haiku-4-5": Price(1, 5, 0.10),
    "claude-3-5-haiku": Price(0.80, 4, 0.08),
}

ALIASES = {
    "fable": "claude-fable-5-2",
    "opus": "claude-opus-5-6",
    "sonnet": "claude-sonnet-5-6",
    "haiku": "claude-haiku-5-5",
}

_FAMILY = "fable|mythos|opus|sonnet|haiku"
_VERSION = r"(?:[-.][0-9]{1,2}(?![0-9a-z]))*"
_MODEL = re.compile(rf"claude{_VERSION}-(?:{_FAMILY}){_VERSION}")


_own_prices: dict[str, Price] = {}


def set_own_prices(prices: Mapping[str, Mapping[str, float]]) -> None:
    """Take the `[prices]` of launch.toml, which hold for the rest of this process."""
    _own_prices.clear()
    for model, usd in prices.items():
        cache_read = usd.get("cache_read", usd["input"] / 10)
        _own_prices[canonical(model) or model] = Price(usd["input"], usd["output"], cache_read)


def price_of(model: str) -> Price | None:
    name = canonical(model) or _bare(model)
    return _own_prices.get(name) or PRICES.get(name)


def likely_price(model: str) -> Price:
    """For a model whose price is unknown: that of the newest of its family, or else Sonnet's."""
    family = next((alias for alias in ALIASES if alias in model.lower()), "sonnet")
    return PRICES[ALIASES[family]]


def resolve_alias(model: str) -> str:
    """The id that the API knows, for a model as a role names it: `opus`, `sonnet[1m]` or an id."""
    alias = _bare(model).lower()
    if alias not in ALIASES:
        return _bare(model)
    return _bare(os.environ.get(f"ANTHROPIC_DEFAULT_{alias.upper()}_MODEL") or ALIASES[alias])


@lru_cache(maxsize=256)
def canonical(model: str) -> str | None:
    """A Claude model's id without date, context size or cloud provider; None for any other name."""
    found = _MODEL.search(model.lower())
    return found[0].replace(".", "-").removesuffix("-0") if found else None


@lru_cache(maxsize=256)
def breaks_pin(pin: str | None, model: str | None) -> bool:
    """Whether `model` is plainly not what `pin` asked for. A gateway's own names prove nothing."""
    if not pin or not model:
        return False
    ran, alias = canonical(model), _bare(pin).lower()
    if ran is None:
        return False
    if alias in ALIASES:
        return alias not in ran
    return canonical(pin) not in (None, ran)


def _bare(model: str) -> str:
    return re.sub(r"(?i)\[1m\]$", "", model)
