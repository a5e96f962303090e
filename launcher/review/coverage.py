"""The passages of the work that no claim covers."""

import re
from collections import Counter
from collections.abc import Iterable

from launcher.evidence import Document
from launcher.evidence.document import Aside
from launcher.evidence.matching import HEAVY
from launcher.review.spans import Span

_COVERED = "\0"
# To the end of a sentence, a paragraph, a heading or a table's row, or up to what is covered.
_PASSAGE = re.compile(
    r"#[^\0\n]*|[^\s\0][^\0]*?(?:(?<=[。！？])|(?<=[.!?])(?=\s)|(?=\s*(?:\0|\Z)|\n\s*[\n|#]))"
)
_NUMBERING = re.compile(r"\W*\d{1,3}(?:\.\d{1,2})*[.)、）](?!\d)")
_LINKING_LETTERS = 12  # "and therefore", between two claims


def uncovered(work: Document, covered: Iterable[Span]) -> list[Span]:
    characters = list(work.text.replace(_COVERED, " "))
    for spans, filler in ((_furniture(work), " "), (covered, _COVERED)):
        for start, end in spans:
            characters[start:end] = filler * (end - start)
    text = "".join(characters)
    return [found.span() for found in _PASSAGE.finditer(text) if _says_something(text, *found.span())]


def _says_something(text: str, start: int, end: int) -> bool:
    passage = text[start:end]
    before, after = text[max(0, start - 20) : start].rstrip(" "), text[end : end + 20].lstrip(" ")
    opens_a_line = not before or before.endswith("\n")
    if opens_a_line and (numbering := _NUMBERING.match(passage)):
        passage = passage[numbering.end() :]
    if any(map(str.isdigit, passage)):
        return True
    letters = sum(map(str.isalpha, passage)) + len(HEAVY.findall(passage))
    leads_into_a_claim = after.startswith(_COVERED) and passage[-1:] not in ".!?。！？"
    return letters > (_LINKING_LETTERS if leads_into_a_claim else 2)


def _furniture(work: Document) -> list[Span]:
    """Markup, and running heads and page numbers, which differ from a footnote in that they repeat."""
    wording = {
        (start, end): re.sub(r"[\W\d]", "", work.text[start:end])
        for start, end in work.asides.get(Aside.INTERRUPTION, [])
    }
    times = Counter(wording.values())
    repeated = [span for span, words in wording.items() if not words or times[words] > 1]
    return [*work.asides.get(Aside.MARK, []), *repeated]
