"""Find passages of the protocol in other files, however they were re-wrapped or re-marked.

A copy does not follow the next edit, so a session would then get the new rule and the old one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from launcher.rules import frontmatter
from launcher.rules.files import Problem, line_at

PASSAGE = 50
"""Bytes of letters that two texts must share in a row: about 11 English words, or 17 Chinese characters."""

_SEED = 3
# Chinese and Japanese have no spaces, so each character counts as a word. Numbers and placeholders
# are skipped, so that a copy matches with its limits filled in, or changed.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"\{{\{{ *\w+ *\}}\}}|([{_UNSPACED}]|[^\W\d_{_UNSPACED}]+)")
# Commands and addresses are rightly the same everywhere: they continue a match, but add nothing to it.
_LITERAL = re.compile(r"(?s)```.*?```|`[^`\n]*`|https?://\S+")


class Passages:
    """One version of the protocol, indexed by runs of words."""

    def __init__(self, label: str, source: str) -> None:
        self.label = label
        self._source = source
        self._words, self._offsets = _words(source), _offsets(source)
        prose = _LITERAL.sub(lambda literal: " " * len(literal[0]), source)
        self._weights = [
            0 if prose[offset] == " " else len(word.encode())
            for word, offset in zip(self._words, self._offsets, strict=True)
        ]
        self._seeds: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for index, seed in enumerate(_seeds(self._words)):
            if self._weights[index]:
                self._seeds[seed].append(index)

    def first_in(self, words: Sequence[str]) -> tuple[int, int] | None:
        """Where the first shared passage starts: its index in `words`, and its line in the protocol."""
        for start, seed in enumerate(_seeds(words)):
            for index in self._seeds.get(seed, ()):
                if self._is_passage(index, words, start):
                    return start, line_at(self._source, self._offsets[index])
        return None

    def _is_passage(self, index: int, words: Sequence[str], start: int) -> bool:
        weight = 0
        for ours, theirs in zip(range(index, len(self._words)), range(start, len(words)), strict=False):
            if self._words[ours] != words[theirs] or weight >= PASSAGE:
                break
            weight += self._weights[ours]
        return weight >= PASSAGE


def find_pastes(versions: Sequence[Passages], texts: Mapping[str, str]) -> Iterator[Problem]:
    """One problem for each text that holds a passage of any version."""
    for path, text in texts.items():
        words = _words(text)
        for version in versions:
            if found := version.first_in(words):
                start, line = found
                yield Problem(
                    path,
                    line_at(text, _offsets(text)[start]),
                    f"this is a copy of a passage of {version.label} (line {line}), and will not follow its "
                    "edits. Delete the copy: the protocol reaches both entrypoints by itself.",
                )
                break


def _words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text, _body_start(text)) if word]


def _offsets(text: str) -> list[int]:
    return [word.start() for word in _WORD.finditer(text, _body_start(text)) if word[1]]


def _body_start(text: str) -> int:
    """Frontmatter is passed over, since a role's description may well echo the protocol."""
    return len(text) - len(frontmatter.split(text).body)


def _seeds(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[skip:] for skip in range(_SEED)), strict=False)
