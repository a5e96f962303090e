"""Put text, names and figures into a message of bounded length."""

import time
from collections.abc import Sequence


def cut(text: str, length: int, mark: str = " [cut]") -> str:
    return text if len(text) <= length else text[: max(length - len(mark), 0)] + mark


def tail(text: str, length: int = 6000) -> str:
    """A failing command says the most at its end."""
    return text if len(text) <= length else "[cut]\n" + text[-length:]


def listing(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def dollars(cost_usd: float | None, known_usd: float = 0) -> str:
    if cost_usd is None:
        return f"{dollars(known_usd)} + unknown" if known_usd else "unknown"
    return f"${cost_usd:.4f}" if 0 < cost_usd < 0.1 else f"${cost_usd:,.2f}"


def date(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
