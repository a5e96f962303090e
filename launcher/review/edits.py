"""What changed between two drafts, sentence by sentence: one word can turn a whole sentence round."""

import re
from bisect import bisect_left, bisect_right
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from launcher.review.records import Edit
from launcher.review.spans import Span, length

# In doubt there is no end, as after "Mr." or before the items of a list: more is then checked again.
_SENTENCE_END = re.compile(
    r"[。！？][”’」』）]*"
    r"|(?<!\b[A-Za-z])(?<!\b[A-Z][a-z])(?<!\b[A-Z][a-z]{2})[.!?][\"'”’)\]]*(?=\s+[^\sa-z\d])"
    r"|(?<=[^\s:;,：；，])[ \t]*\n[ \t]*\n"
    r"|\|[ \t]*\n"
)


class _Draft:
    def __init__(self, text: str) -> None:
        self.text = text
        self.letters = [found.start() for found in re.finditer(r"\S", text)]
        """The offset of each character but spaces, which an edit elsewhere can rewrap."""
        edges = [0, *(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]
        spans = [(start, end) for start, end in pairwise(edges) if text[start:end].strip()]
        self.starts = [*(start for start, _ in spans), len(text)]
        self.sentences = _with_headers([" ".join(text[start:end].split()) for start, end in spans])

    def span(self, first: int, last: int) -> Span:
        """Of `sentences[first:last]`."""
        return self.starts[first], self.starts[last]

    def rank(self, offset: int) -> int:
        """How many letters come before it."""
        return bisect_left(self.letters, offset)


class _Block(NamedTuple):
    """A run of sentences that is the same in both drafts, or that was rewritten, added or cut."""

    is_same: bool
    old: Span
    new: Span


class Edits:
    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = _Draft(old), _Draft(new)
        matcher = SequenceMatcher(None, self._old.sentences, self._new.sentences, autojunk=False)
        self._blocks = [
            _Block(tag == "equal", self._old.span(old_first, old_last), self._new.span(new_first, new_last))
            for tag, old_first, old_last, new_first, new_last in matcher.get_opcodes()
        ]
        self._starts = [block.old[0] for block in self._blocks]

    @property
    def changes(self) -> list[Edit]:
        return [
            Edit(before=self._old.text[slice(*old)].strip(), after=self._new.text[slice(*new)].strip())
            for same, old, new in self._blocks
            if not same
        ]

    @property
    def unchanged(self) -> float:
        """The share of the new draft that stood in the old."""
        return length(block.new for block in self._blocks if block.is_same) / len(self._new.text)

    def sentences_of(self, span: Span) -> Span:
        """In the old draft."""
        starts = self._old.starts
        return starts[max(bisect_right(starts, span[0]) - 1, 0)], starts[bisect_left(starts, span[1])]

    def moved(self, span: Span) -> Span | None:
        """Where a passage of the old draft is in the new one; None if a sentence of it was touched."""
        same, old, new = self._block(span[0])
        first, last = self._old.rank(span[0]), self._old.rank(span[1]) - 1
        if not same or span[1] > old[1] or last < first:
            return None
        shift = self._new.rank(new[0]) - self._old.rank(old[0])
        return self._new.letters[first + shift], self._new.letters[last + shift] + 1

    def replaced(self, span: Span) -> Span:
        """What stands in the place of a passage: itself if it was kept, and an empty span if it was cut."""
        start, end = span
        return self._counterpart(start)[0], self._counterpart(max(start, end - 1))[1]

    def _counterpart(self, offset: int) -> Span:
        """Of one character of the old draft: itself, or all that took the place of its sentences."""
        return self.moved((offset, offset + 1)) or self._block(offset).new

    def _block(self, offset: int) -> _Block:
        return self._blocks[max(bisect_right(self._starts, offset) - 1, 0)]


def _with_headers(sentences: list[str]) -> list[str]:
    """A row means what the first row of its table says, so a change to that touches them all."""
    header, keyed = "", []
    for sentence in sentences:
        keyed.append(header + sentence if sentence.startswith("|") else sentence)
        if not sentence.endswith("|"):
            header = ""
        elif not header:
            header = sentence
    return keyed
