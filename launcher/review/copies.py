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
_VERSION_MARKS = re.compile(
    r"(?<![a-z])(?:v|ver|version|rev|draft|final|old|new|copy of|copy|backup|bak|clean|redline)"
    r"(?![a-z])[ _.-]*[\d.]*|\(\d+\)|副本|草稿|初稿|终稿|定稿|修改稿|修订稿|第.[稿版]|[\W_]"
)
# A name of three words can state a conclusion; `lease` is in the names of the lease's own papers.
_TELLING = re.compile(r"[^\W\d_]{2}(?:[\W_]+[^\W\d_]{2,}){2}|[\u4e00-\u9fff]{6}")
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
    def doubtful(self) -> bool:
        mutual = min(self.own, self.file) >= (0.15 if self.stretches >= 10 else 0.5)
        return mutual or self.excerpt or self.own >= (0.3 if self.opening else 0.9)


class Likeness:
    """One work, prepared to be held against many files."""

    def __init__(self, work: Document) -> None:
        self._name = folded_name(work.name)
        self._mention = re.compile(rf"(?<![a-z0-9_-]){re.escape(self._name)}(?![a-z0-9])")
        self._telling = _TELLING.search(_VERSION_MARKS.sub(" ", PurePosixPath(self._name).stem))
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
        self._own = bytes(own if own.count(1) >= _RUN else b"\1" * len(own))
        heading = _HEADING.match(work.text)  # what a draft most often has otherwise
        self._body = len(_letters(text_document("", heading[0]))) if heading else 0
        following = (found[1] for found in _BRINGS_IN.finditer(work.text))
        self._brought_in = {_letters(text_document("", words))[:_RUN] for words in following}

    def exclusion(self, file: Document) -> Exclusion | None:
        name, text = folded_name(file.name), _letters(file)
        shared = self._overlap(text)
        namesake = _stem(name) == _stem(self._name)
        if text == self._text or (namesake and shared.own >= 0.5) or self._is_copy(shared):
            return Exclusion(reason="copy")
        if shared.doubtful:
            return Exclusion(reason="overlap")
        named_after = self._telling and _stem(self._name) in _stem(name)
        if namesake or named_after or any(map(self._names_the_work, (name, folded_name(file.text)))):
            return Exclusion(reason="name")
        return Exclusion(reason="instructions") if _INSTRUCTIONS & set(name.split("/")) else None

    def _is_copy(self, shared: _Overlap) -> bool:
        """However much of a source a work copies out, it has a sentence and an opening of its own."""
        holds_the_work = shared.whole and (self._own.count(1) > _SLIGHT or shared.file >= 0.5)
        return (holds_the_work and shared.own >= 0.8) or (
            shared.opening and min(shared.own, shared.file) >= 0.6
        )

    def _names_the_work(self, text: str) -> bool:
        # A name with no suffix, such as `report`, is also a word.
        return "." in self._name and self._name in text and bool(self._mention.search(text))

    def _overlap(self, text: bytes) -> _Overlap:
        """Probe at long strides, and look closely only around a hit."""
        runs = self._runs
        hits = [at for at in range(0, len(text), _STRIDE) if text[at : at + _RUN] in runs]
        if not hits:
            return _Overlap(0, 0, excerpt=False, opening=False, whole=False, stretches=0)
        in_file, in_work, mark = bytearray(len(text)), bytearray(len(self._text)), b"\1" * _RUN
        found = set()
        for at in {near for hit in hits for near in range(max(0, hit - _STRIDE), hit + _STRIDE)}:
            if (run := text[at : at + _RUN]) in runs:
                in_file[at : at + _RUN] = mark
                found.add(run)
        for at in (at for run in found for at in runs[run]):
            in_work[at : at + _RUN] = mark
        own = self._less_block_quotes(in_work)
        shared, lacked = _both(own, in_work), _both(own, in_work.translate(_NOT))
        count, share = shared.count(1), in_file.count(1) / len(text)
        return _Overlap(
            own=count / own.count(1),
            file=share,
            excerpt=share >= 0.8 and count >= max(2 * _RUN, 0.8 * len(text)),
            opening=bool(in_work[0]),
            whole=b"\1" * _SENTENCE not in lacked[self._body :] and bool(in_work[0] or in_work[-1]),
            stretches=shared.count(b"\0\1"),
        )

    def _less_block_quotes(self, in_work: bytearray) -> bytearray:
        """Nothing marks where a block quote ends, but it runs for as long as the file has the same words.

        A draft would share the words that bring it in too, or else run on to the end of the work.
        """
        own = bytearray(self._own)
        for start, end in (stretch.span() for stretch in re.finditer(b"\1+(?=\0)", in_work)):
            starts = range(start, start + 4)  # a letter or two before it may agree by chance
            if any(self._text[at : at + _RUN] in self._brought_in for at in starts):
                own[start:end] = bytes(end - start)
        return own if own.count(1) >= _RUN else bytearray(self._own)


def _both(one: bytearray, other: bytearray) -> bytes:
    return (int.from_bytes(one) & int.from_bytes(other)).to_bytes(len(one))


def _letters(document: Document) -> bytes:
    """What survives an export to another format."""
    return document.folded.encode().lower().translate(None, _PUNCTUATION)


def folded_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _stem(name: str) -> str:
    stem = PurePosixPath(name).stem
    return _VERSION_MARKS.sub("", stem) or stem
