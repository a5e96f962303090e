"""Search documents for a word or phrase."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from launcher.evidence.document import Document
from launcher.evidence.errors import EvidenceError
from launcher.evidence.folding import same_words, skeleton
from launcher.evidence.passages import Passage, passage_at
from launcher.evidence.views import Span

# Between thousands, or between lakhs as in 12,34,567. A single point is a decimal point.
_SEPARATOR = re.compile(
    r"(?<=\d)(?:[,，'’ \xa0\u2009\u202f](?=\d{3}(?!\d))|,(?=(?:\d\d,)+\d{3}(?!\d))"
    r"|\.(?=\d{3}[.,]\d)|(?<=\d\.\d{3})\.(?=\d{3}(?!\d)))"
)


@dataclass(frozen=True)
class Hits:
    total: int
    passages: tuple[Passage, ...]
    """The page that was asked for."""


def search(documents: Iterable[Document], query: str, *, offset: int = 0, limit: int = 20) -> Hits:
    """Find a phrase as a quote is found, but loosely.

    Letter case, hyphens and the separators of a figure may differ, and a hit may lie inside a word.
    """
    if not (bones := skeleton(_ungrouped(query))):
        raise EvidenceError("The query is empty. Give a word or phrase to search for.")
    if offset < 0 or limit < 0:
        raise EvidenceError("The offset and the limit of a search cannot be negative.")
    letters = "".join(map(_in_any_case, bones.decode()))
    pattern = re.compile(re.sub(r"(?<=\d)(?=\d)", "[,.']?", letters).encode(), re.I)
    hits = [(document, span) for document in documents for span in _spans(document, pattern, query)]
    return Hits(len(hits), tuple(passage_at(found, *span) for found, span in hits[offset : offset + limit]))


def _in_any_case(char: str) -> str:
    """A pattern of bytes ignores the case of ASCII letters only."""
    cases = {char, char.lower(), char.upper()}
    return re.escape(char) if char.isascii() or len(cases) == 1 else f"(?:{'|'.join(cases)})"


def _spans(document: Document, pattern: re.Pattern[bytes], query: str) -> list[Span]:
    query = query.lower().strip("- \n")
    ends: dict[int, int] = {}
    for view in document.views + document.unbarred:
        at = 0
        while match := pattern.search(view.skeleton, at):
            start, end = view.from_skeleton(*match.span())
            if found := _is_hit(view.text[start:end].lower(), query):
                ends.setdefault(*view.to_source(start, end))
            at = match.end() if found else match.start() + 1
    return sorted(ends.items())


def _is_hit(words: str, query: str) -> bool:
    words, query = _ungrouped(words), _ungrouped(query)
    return same_words(words, query) or same_words(words.replace("-", " "), query.replace("-", " "))


def _ungrouped(text: str) -> str:
    return _SEPARATOR.sub("", text)
