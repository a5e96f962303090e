"""The passage that a wrong quote most resembles. It explains a miss, and never accepts anything."""

import re
from itertools import islice

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from launcher.evidence.document import Document
from launcher.evidence.folding import WORD, skeleton
from launcher.evidence.views import Span

_LONGEST = 2_000  # of a longer quote, only the opening is compared
_LEAST_SCORE = 60
_CLOSE_SCORE = 90
_HITS_PER_ANCHOR = 20
_TOKEN = re.compile(rf"{WORD}+(?:[.,]\d+)*|\S")


def nearest_span(document: Document, bones: str) -> Span | None:
    """Look only around pieces of the quote that do occur: fuzzy search of a whole text is slow."""
    view, bones = document.views[-1], bones[:_LONGEST]
    text, slack = view.skeleton, len(bones) // 4 + 4
    best: tuple[float, int, int] = (_LEAST_SCORE, 0, 0)
    for offset, anchor in _anchors(bones):
        at = text.find(anchor)
        for _ in range(_HITS_PER_ANCHOR):
            if at < 0:
                break
            begin = max(0, at - offset - slack)
            window = text[begin : at - offset + len(bones) + slack]
            fit = fuzz.partial_ratio_alignment(bones, window, score_cutoff=best[0])
            if fit and fit.score > best[0]:
                best = (fit.score, begin + fit.dest_start, begin + fit.dest_end)
            at = text.find(anchor, at + 1)
        if best[0] >= _CLOSE_SCORE:
            break
    if not best[2]:
        return None
    return view.to_source(*_whole_words(view.text, *view.from_skeleton(best[1], best[2])))


def difference(quote: str, original: str) -> str:
    """The first few changes, in words."""
    ours, theirs = (list(islice(_TOKEN.finditer(text), _LONGEST)) for text in (quote, original))
    edits = Levenshtein.opcodes(*([skeleton(word[0]) or "-" for word in words] for words in (ours, theirs)))
    changes = []
    for edit in edits:
        said, written = (
            _run(ours[edit.src_start : edit.src_end]),
            _run(theirs[edit.dest_start : edit.dest_end]),
        )
        if edit.tag == "replace":
            changes.append(f"it has “{said}” where the source has “{written}”")
        elif edit.tag == "delete":
            changes.append(f"it adds “{said}”")
        elif edit.tag == "insert" and 0 < edit.src_start < len(ours):
            changes.append(f"it leaves out “{written}”")
    return "; ".join(changes[:3]) or "its spacing, dashes or raised digits differ from the source's"


def _anchors(bones: str) -> list[tuple[int, str]]:
    """The halves of the quote, then its quarters, then its eighths, each with its offset."""
    sizes = dict.fromkeys(max(2, len(bones) // parts) for parts in (2, 4, 8))
    return [(at, bones[at : at + size]) for size in sizes for at in range(0, len(bones) - size + 1, size)]


def _whole_words(text: str, start: int, end: int) -> Span:
    words = [word.span() for word in _TOKEN.finditer(text, max(0, start - 40), end + 40)]
    touched = [(first, last) for first, last in words if last > start and first < end]
    return touched[0][0], touched[-1][1]


def _run(words: list[re.Match[str]]) -> str:
    text = " ".join(words[0].string[words[0].start() : words[-1].end()].split()) if words else ""
    return text if len(text) <= 60 else text[:60] + "…"
