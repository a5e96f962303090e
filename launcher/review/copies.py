"""Which files among the materials would give the work away?

Shared text alone cannot tell, since a work quotes its sources. So what counts is the work's *own* words,
those outside quotation marks. Where even they leave it open which file copied which, the file is kept
from the baseline and stays a source for the other roles: neither mistake then spoils the review.

Texts are compared as bytes, without case, spaces or punctuation. A *mask* has a byte for each of those:
1 where it is marked, and 0 where it is not.
"""

import re
import string
from collections import defaultdict
from dataclasses import dataclass

from launcher.evidence import Document, text_document
from launcher.review.names import WorkName, folded_name
from launcher.review.records import Exclusion

_RUN = 30  # bytes that two texts must share: about six words, or ten Chinese characters
_STRIDE = _RUN // 2
_SLIGHT = 8 * _RUN  # a work of a sentence or two may well stand whole in a true source
_SENTENCE = _RUN + 5  # a longer gap in what is shared is more than an edit
_PUNCTUATION = string.punctuation.encode()
_NOT = bytes.maketrans(b"\0\1", b"\1\0")
_QUOTED = re.compile(
    # A quoted clause has defined terms in quotation marks of their own, and may open each paragraph anew.
    r"“[^“”]{1,20000}+(?:(?:“[^“”\n]{1,200}”|(?<=\n)“)[^“”]{0,20000}+){0,200}+”"
    r'|(?<![A-Za-z0-9.,])"(?=\S)[^"]{1,20000}+(?:(?<=[\s(])"\w[^"\n]{0,200}"[^"]{0,20000}+){0,200}+"'
    r"|「[^「」]{1,20000}」|«[^«»]{1,20000}»|‘[^‘\n]{1,2000}’"
    r"|^```(?s:.*?)^```|(?:^ *>.*\n?)+",
    re.MULTILINE,
)
# A block quote in Word or PDF has no mark but the words that bring it in.
_BRINGS_IN = re.compile(
    r"(?:\b(?:provides|reads|state[sd]|says|said|wrote|stipulates)(?: as follows| in full| in part| that)?:"
    r"|(?:规定|约定|载明|写道|原文|全文)(?:如下)?[:：])(?=((?s:.){1,300}))"
)
_HEADING = re.compile(r"\s*.{1,100}(?<![.:。：\s])\s*\n")
_INSTRUCTIONS = {"claude.md", "claude.local.md", ".claude"}


@dataclass(frozen=True)
class _Overlap:
    own: float
    """The share of the work's own words that the file holds."""
    file: float
    """The share of the file that the work holds, quoted or not."""
    excerpt: bool
    """The file is little else than a stretch of the work's own words."""
    opening: bool
    """The file holds the work's first words."""
    whole: bool
    """No sentence of the work's own is missing from the file, though its heading may be."""
    stretches: int
    """A quotation is one long stretch; a rewritten draft shares many short ones."""

    @property
    def may_be_a_draft(self) -> bool:
        looks_rewritten = self.stretches >= 10
        if min(self.own, self.file) >= (0.15 if looks_rewritten else 0.5):
            return True
        return self.excerpt or self.own >= (0.3 if self.opening else 0.9)


class Likeness:
    """One work, prepared to be held against many files."""

    def __init__(self, work: Document) -> None:
        self._name = WorkName(work.name)
        self._text = _letters(work)
        self._runs: defaultdict[bytes, list[int]] = defaultdict(list)
        """Where each run of bytes occurs in the work."""
        for at in range(len(self._text) - _RUN + 1):
            self._runs[self._text[at : at + _RUN]].append(at)
        self._own = _own_words(work, self._text)
        heading = _HEADING.match(work.text)  # drafts often differ in nothing else
        self._body_start = len(_letters_of(heading[0])) if heading else 0
        self._block_quote_starts = {_letters_of(found[1])[:_RUN] for found in _BRINGS_IN.finditer(work.text)}

    def exclusion(self, file: Document) -> Exclusion | None:
        text = _letters(file)
        shared = self._overlap(text)
        is_named_draft = self._name.is_borne_by(file) and shared.own >= 0.5
        if text == self._text or is_named_draft or self._is_copy(shared):
            return Exclusion(reason="copy")
        if shared.may_be_a_draft:
            return Exclusion(reason="overlap")
        if self._name.is_given_away_by(file):
            return Exclusion(reason="name")
        if _INSTRUCTIONS.intersection(folded_name(file.name).split("/")):
            return Exclusion(reason="instructions")
        return None

    def _is_copy(self, shared: _Overlap) -> bool:
        """However much of a source a work copies out, it has a sentence and an opening of its own."""
        if shared.opening and min(shared.own, shared.file) >= 0.6:
            return True
        could_be_chance = self._own.count(1) <= _SLIGHT and shared.file < 0.5
        return shared.whole and shared.own >= 0.8 and not could_be_chance

    def _overlap(self, text: bytes) -> _Overlap:
        masks = self._shared_runs(text)
        if masks is None:
            return _Overlap(0, 0, excerpt=False, opening=False, whole=False, stretches=0)
        in_file, in_work = masks
        own = self._less_block_quotes(in_work)
        shared, lacked = _both(own, in_work), _both(own, in_work.translate(_NOT))
        shared_bytes, share_of_file = shared.count(1), in_file.count(1) / len(text)
        lacks_a_sentence = b"\1" * _SENTENCE in lacked[self._body_start :]
        return _Overlap(
            own=shared_bytes / own.count(1),
            file=share_of_file,
            excerpt=share_of_file >= 0.8 and shared_bytes >= max(2 * _RUN, 0.8 * len(text)),
            opening=bool(in_work[0]),
            whole=not lacks_a_sentence and bool(in_work[0] or in_work[-1]),
            stretches=shared.count(b"\0\1"),
        )

    def _shared_runs(self, text: bytes) -> tuple[bytearray, bytearray] | None:
        """Masks of what the two share, over the file and over the work. None if they share nothing."""
        runs = self._runs
        # Probe at long strides, and look closely only around a hit.
        hits = [at for at in range(0, len(text), _STRIDE) if text[at : at + _RUN] in runs]
        if not hits:
            return None
        near_hits = {at for hit in hits for at in range(max(0, hit - _STRIDE), hit + _STRIDE)}
        in_file, in_work, marked = bytearray(len(text)), bytearray(len(self._text)), b"\1" * _RUN
        found = set()
        for at in near_hits:
            run = text[at : at + _RUN]
            if run in runs:
                in_file[at : at + _RUN] = marked
                found.add(run)
        for run in found:
            for at in runs[run]:
                in_work[at : at + _RUN] = marked
        return in_file, in_work

    def _less_block_quotes(self, in_work: bytearray) -> bytearray:
        """Nothing marks where a block quote ends, but it runs for as long as the file has the same words.

        A draft would share the words that bring it in too, or else run on to the end of the work.
        """
        own = bytearray(self._own)
        for start, end in (stretch.span() for stretch in re.finditer(b"\1+(?=\0)", in_work)):
            starts = range(start, start + 4)  # a letter or two before it may agree by chance
            if any(self._text[at : at + _RUN] in self._block_quote_starts for at in starts):
                own[start:end] = bytes(end - start)
        return own if own.count(1) >= _RUN else bytearray(self._own)


def _own_words(work: Document, text: bytes) -> bytes:
    """A mask of what is not quoted. A work that is all quotation counts as all its own."""
    own = bytearray(b"\1" * len(text))
    at = 0
    for quoted in _QUOTED.findall(work.text):
        letters = _letters_of(quoted)
        start = text.find(letters, at)
        if start >= 0:
            at = start + len(letters)
            own[start:at] = bytes(len(letters))
    return bytes(own) if own.count(1) >= _RUN else b"\1" * len(text)


def _both(one: bytearray, other: bytearray) -> bytes:
    return (int.from_bytes(one) & int.from_bytes(other)).to_bytes(len(one))


def _letters_of(text: str) -> bytes:
    return _letters(text_document("", text))


def _letters(document: Document) -> bytes:
    """What survives an export to another format."""
    return document.folded.encode().lower().translate(None, _PUNCTUATION)
