"""Cut the work of a stage into shares of about the same size."""

from collections.abc import Sequence
from math import ceil
from typing import TypeVar

from launcher.evidence import Document, Materials
from launcher.review.records import Excerpt
from launcher.review.text import page_end, tokens

READING_TOKENS = 45_000
"""What one part is given to read. Every request pays for all that was read before it."""
ITEMS = 20
"""Sentences, claims or findings for one part."""
MOST_READERS = 10
"""As many as run at once by default. Past this, shares grow instead, and each part samples its own."""
_PAGES_IN_AN_EXCERPT = 2

T = TypeVar("T")


def of_items(items: Sequence[T]) -> list[list[T]]:
    return in_shares(items, [1] * len(items), ceil(len(items) / ITEMS))


def of_materials(
    materials: Materials, names: Sequence[str], readers: int = 0, beside: int = 0
) -> list[list[Excerpt]]:
    """In the order of their names, so that the files of one folder stay together.

    `readers` is how many parts there are anyway. They all take some, if that is too much for one.
    `beside` is how many others run at the same time.
    """
    excerpts = [excerpt for name in names for excerpt in _excerpts(materials.document(name))]
    sizes = [size_of(excerpt, materials) for excerpt in excerpts]
    count = ceil(sum(sizes) / READING_TOKENS)
    if count > 1:
        count = min(max(count, readers), MOST_READERS - beside)
    return in_shares(excerpts, sizes, count)


def size_of(excerpt: Excerpt, materials: Materials) -> int:
    return 1 + tokens(materials.document(excerpt.source).text[slice(*excerpt.span)])


def in_shares(items: Sequence[T], sizes: Sequence[int], count: int) -> list[list[T]]:
    """At most `count` runs of neighbours. Each item goes to the share in which its middle falls."""
    shares: list[list[T]] = [[] for _ in range(count)]
    total, before = sum(sizes), 0
    for item, size in zip(items, sizes, strict=True):
        shares[int((before + size / 2) / total * count)].append(item)
        before += size
    return [share for share in shares if share]


def _excerpts(document: Document) -> list[Excerpt]:
    excerpts = []
    end = 0
    while end < len(document.text):
        start = end
        for _ in range(_PAGES_IN_AN_EXCERPT):
            end = page_end(document.text, end)
        excerpts.append(Excerpt(source=document.name, span=(start, end)))
    return excerpts
