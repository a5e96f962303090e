"""The passage that a wrong quote most resembles. It explains a miss, and never accepts anything."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from rapidfuzz.distance import Indel, Levenshtein
from rapidfuzz.process import extractOne

from launcher.evidence.document import Document
from launcher.evidence.folding import WORD, skeleton
from launcher.evidence.views import Span

_LONGEST = 3_000  # bytes of skeleton; of a longer quote, only the opening is compared
_LEAST_LIKENESS = 0.6
_CLOSE_LIKENESS = 0.85
_HITS_PER_ANCHOR = 12
_LEAST_ANCHOR = 5
_END = 15  # bytes that mark where a quote starts or ends
_CHANGES = {
    "replace": "it has “{said}” where the source has “{written}”",
    "delete": "it adds “{said}”",
    "insert": "it leaves out “{written}”",
}
_TIGHT = re.compile(r" (?=[\u2e80-\U000323af.,;:)])|(?<=[(]) ")
_TOKEN = re.compile(rf"{WORD}+(?:[.,]\d+)*|\S")
_OPEN_WORD = re.compile(rf"(?:{WORD}|[.,](?=\d)){{0,40}}")


def nearest_span(document: Document, bones: bytes) -> Span | None:
    """Look only around pieces of the quote that do occur: fuzzy search of a whole text is slow."""
    view, bones = document.views[-1], bones[:_LONGEST]
    text, size = view.skeleton, len(bones)
    best, where = 0.0, 0
    for offset, anchor in _anchors(bones):
        begins = [at - offset if at > offset else 0 for at in islice(view.find(anchor), _HITS_PER_ANCHOR)]
        candidates = [text[begin : begin + size] for begin in begins]
        if better := extractOne(bones, candidates, scorer=Indel.normalized_similarity, score_cutoff=best):
            best, where = better[1], begins[better[2]]
        if best >= _CLOSE_LIKENESS:
            break
    if best < _LEAST_LIKENESS:
        return None
    return view.to_source(*_whole_words(view.text, *view.from_skeleton(*_fitted(bones, text, where))))


def difference(quote: str, original: str) -> str:
    """The first few changes, in words."""
    ours, theirs = (_TOKEN.findall(text[:_LONGEST]) for text in (quote, original))
    edits = Levenshtein.opcodes(list(map(_folded, ours)), list(map(_folded, theirs)))
    changes = []
    for tag, our_start, our_end, their_start, their_end in edits.as_list():
        if tag == "equal" or (tag == "insert" and our_start in (0, len(ours))):
            continue
        said, written = _run(ours[our_start:our_end]), _run(theirs[their_start:their_end])
        changes.append(_CHANGES[tag].format(said=said, written=written))
    return "; ".join(changes[:3]) or "its spacing, dashes or raised digits differ from the source's"


def _anchors(bones: bytes) -> Iterator[tuple[int, bytes]]:
    """The halves of the quote, then its quarters, then its eighths, each with its offset."""
    for size in dict.fromkeys(max(_LEAST_ANCHOR, len(bones) // parts) for parts in (2, 4, 8)):
        yield from ((at, bones[at : at + size]) for at in range(0, len(bones) - size + 1, size))


def _fitted(bones: bytes, text: bytes, where: int) -> Span:
    """Stretch or shrink a span, for the words that the quote drops or adds, to where both ends fit best."""
    slack = len(bones) // 2 + 8
    begin = max(0, where - slack)
    window = text[begin : where + len(bones) + slack]
    size = min(_END, len(bones) // 3 + 1)
    start = window.rfind(bones[:size], 0, where - begin + len(bones) // 2 + size)
    end = window.find(bones[-size:], where - begin + len(bones) // 2 - size)
    return (
        where if start < 0 else begin + start,
        min(len(text), where + len(bones)) if end <= start or end < 0 else begin + end + size,
    )


def _whole_words(text: str, start: int, end: int) -> Span:
    def rest_of_word(edge: str) -> int:
        word = _OPEN_WORD.match(edge)
        return max(0, word.end() - 1) if word else 0

    before, after = text[max(0, start - 40) : start + 1][::-1], text[end - 1 : end + 40]
    return start - rest_of_word(before), end + rest_of_word(after)


_folded = lru_cache(maxsize=50_000)(skeleton)


def _run(words: list[str]) -> str:
    text = _TIGHT.sub("", " ".join(words))
    return text if len(text) <= 60 else text[:60] + "…"
