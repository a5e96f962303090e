"""Dask may run a task twice. So a task must claim its launcher's offer, and only the first gets it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

T = TypeVar("T")


class Claims(Generic[T]):
    def __init__(self) -> None:
        self._offers: dict[str, T] = {}

    @contextmanager
    def offering(self, token: str, offer: T) -> Iterator[None]:
        self._offers[token] = offer
        try:
            yield
        finally:
            self._offers.pop(token, None)

    def claim(self, token: str) -> T | None:
        """None if it was claimed before, was withdrawn, or was made to an earlier scheduler."""
        return self._offers.pop(token, None)
