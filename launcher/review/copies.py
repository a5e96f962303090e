"""Which files among the materials would give the work away?

Shared text alone cannot tell, since a work quotes its sources. So what counts is the work's *own* words,
those outside quotation marks. Where even they leave it open which file copied which, the file is kept
from the baseline and stays a source for the other roles: neither mistake then spoils the review.
"""

import re
import string
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath

from launcher.evidence import Document, text_document
from launcher.review.records import STAMP, Exclusion

_RUN = 30  # bytes that two texts must share: about six words, or ten Chinese characters
_STRIDE = _RUN // 2
_SLIGHT = 8 * _RUN  # a work of a sentence or two may well stand whole in a true source
_PUNCTUATION = string.punctuation.encode()
_QUOTED = re.compile(
    r"“[^“”]{1,20000}”|「[^「」]{1,20000}」|«[^«»]{1,20000}»|‘[^‘\n]{1,2000}’"
    r'|(?<![A-Za-z0-9.,])"(?=\S)[^"]{1,20000}"|^```(?s:.*?)^```|(?:^ *>.*\n?)+'
    # A block quote in Word or PDF has no mark but the words that bring it in.
    r"|(?:provides|reads|states|says|wrote|规定|约定|载明)[:：]\s*\n(?![\s>]|```).+(?:\n.+)*",
    re.MULTILINE,
)
_VERSION_MARKS = re.compile(
    r"(?<![a-z])(?:v|ver|version|rev|draft|final|old|new|copy of|copy|backup|bak|clean|redline)"
    r"(?![a-z])[ _.-]*[\d.]*|\(\d+\)|副本|草稿|初稿|终稿|定稿|修改稿|修订稿|第.[稿版]|[\W_]"
)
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
    stretches: int
    """A quotation is one long stretch; a rewritten draft shares many short ones."""

    @property
    def doubtful(self) -> bool:
        mutual = min(self.own, self.file) >= (0.15 if self.stretches >= 10 else 0.5)
        return mutual or self.excerpt or (self.opening and self.own >= 0.3)


class Likeness:
    """One work, prepared to be held against many files."""

    def __init__(self, work: Document) -> None:
        self._name = _folded_name(work.name)
        self._mention = re.compile(rf"(?<![a-z0-9_-]){re.escape(self._name)}(?![a-z0-9])")
        self._text = _letters(work)
        self._runs: defaultdict[bytes, list[int]] = defaultdict(list)
        for at in range(len(self._text) - _RUN + 1):
            self._runs[self._text[at : at + _RUN]].append(at)
        own = bytearray(b"\1" * len(self._text))
        at = 0
        for quoted in _QUOTED.findall(work.text):
            letters = _letters(text_document("", quoted))
            if (found := self._text.find(letters, at)) >= 0:
                at = found + len(letters)
                own[found:at] = bytes(len(letters))
        self._own = int.from_bytes(own if own.count(1) >= _RUN else b"\1" * len(own))

    def exclusion(self, file: Document) -> Exclusion | None:
        if STAMP.search(file.text):
            return Exclusion(reason="review")
        name, text = _folded_name(file.name), _letters(file)
        shared = self._overlap(text)
        namesake = _stem(name) == _stem(self._name)
        if text == self._text or (namesake and shared.own >= 0.5) or self._is_copy(shared):
            return Exclusion(reason="copy")
        if shared.doubtful:
            return Exclusion(reason="overlap")
        if namesake or self._names_the_work(name) or self._names_the_work(_folded_name(file.text)):
            return Exclusion(reason="name")
        return Exclusion(reason="instructions") if _INSTRUCTIONS & set(name.split("/")) else None

    def _is_copy(self, shared: _Overlap) -> bool:
        if shared.own < 0.97 <= shared.file and not shared.opening:
            return False  # all of it stands within the work, as a source that was copied out would
        holds_the_work = shared.own >= 0.9 and (self._own.bit_count() > _SLIGHT or shared.file >= 0.5)
        return holds_the_work or min(shared.own, shared.file) >= (0.6 if shared.opening else 0.8)

    def _names_the_work(self, text: str) -> bool:
        # A name with no suffix, such as `report`, is also a word.
        return "." in self._name and self._name in text and bool(self._mention.search(text))

    def _overlap(self, text: bytes) -> _Overlap:
        """Probe at long strides, and look closely only around a hit."""
        runs = self._runs
        hits = [at for at in range(0, len(text), _STRIDE) if text[at : at + _RUN] in runs]
        if not hits:
            return _Overlap(0, 0, excerpt=False, opening=False, stretches=0)
        in_file, in_work, mark = bytearray(len(text)), bytearray(len(self._text)), b"\1" * _RUN
        found = set()
        for at in {near for hit in hits for near in range(max(0, hit - _STRIDE), hit + _STRIDE)}:
            if (run := text[at : at + _RUN]) in runs:
                in_file[at : at + _RUN] = mark
                found.add(run)
        for at in (at for run in found for at in runs[run]):
            in_work[at : at + _RUN] = mark
        shared = (int.from_bytes(in_work) & self._own).to_bytes(len(in_work))
        own, stretches = shared.count(1), shared.count(b"\0\1")
        share = in_file.count(1) / len(text)
        excerpt = share >= 0.8 and own >= max(2 * _RUN, 0.8 * len(text))
        return _Overlap(own / self._own.bit_count(), share, excerpt, bool(in_work[0]), stretches)


def _letters(document: Document) -> bytes:
    """What survives an export to another format."""
    return document.folded.encode().lower().translate(None, _PUNCTUATION)


def _folded_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _stem(name: str) -> str:
    stem = PurePosixPath(name).stem
    return _VERSION_MARKS.sub("", stem) or stem
