"""Words that belong together on a line. Distances are in ems: multiples of the size of the type."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

from launcher.evidence.folding import UNSPACED
from launcher.evidence.readers.layout.words import Rules, Word
from launcher.evidence.rows import is_figure

WIDE_GAP = 0.75  # wider than a space, even a typewriter's; it may part two cells
_SPACE = 0.15
_FIGURES_APART = 0.6  # two figures, and not the thousands of one
_UNEVEN = 0.12  # by more than this, two gaps or two widths differ
_OVERPRINT = 0.6  # words that overlap by more were not meant as neighbours
_SMALL_TYPE = 0.9  # of the size of its line
_SAME_LINE = 0.3  # between two baselines
_SHIFTED = 0.65  # a raised or lowered word still belongs to its line
_LONG_LINE = 15  # letters
_SIGNS = ("+", "-", "–", "−", ",", ".")
_RAISABLE = re.compile(r"(?:[-–+−,.]?[\d*†‡①-⑳\[\]])+,?")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_UNSPACED = re.compile(f"[{UNSPACED}]")

_Item = TypeVar("_Item")


class Segment:
    """Words side by side, with no cell's edge or gutter between them."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.left = words[0].left
        self.right = words[-1].right
        usual = words[0] if len(words) == 1 else _usual(words)
        self.y, self.size = usual.y, usual.size
        self.middle = self.y + self.size / 3

    @property
    def width(self) -> float:
        return self.right - self.left

    @cached_property
    def spaced(self) -> list[tuple[str, Word]]:
        """The words in reading order, each with the white space before it."""
        words = self.words
        if len(words) == 1:
            return [("", words[0])]
        self._mark_raised()
        spaces = [_space(one, other) for one, other in pairwise(words)]
        if sum(bool(_RIGHT_TO_LEFT.match(word.text)) for word in words) * 2 > len(words):
            words, spaces = words[::-1], spaces[::-1]
        return list(zip(["", *spaces], words, strict=True))

    @cached_property
    def text(self) -> str:
        return "".join([space + word.text for space, word in self.spaced])

    @cached_property
    def is_figure(self) -> bool:
        return is_figure(self.text)

    @cached_property
    def is_long(self) -> bool:
        """As a line of prose is, and a label or a figure is not."""
        letters = sum(map(str.isalpha, self.text)) + len(_UNSPACED.findall(self.text))
        return letters >= max(_LONG_LINE, len(self.text) / 2)

    def overlaps(self, other: "Segment") -> bool:
        """Whether one stands above the other, at least in part."""
        return self.left < other.right and other.left < self.right

    def is_stored_after(self, other: "Segment") -> bool:
        return 0 <= self.words[0].start - other.words[-1].end <= 6  # spaces and a line end may lie between

    def _mark_raised(self) -> None:
        """Powers and note marks. A raised sign counts only before a figure: H+ is typed so."""
        is_before_raised = False
        for word in reversed(self.words):
            if word.size < self.size * _SMALL_TYPE and word.y > self.y + self.size * 0.15:
                is_sign_of_power = is_before_raised and word.text in _SIGNS
                word.raised = is_sign_of_power or bool(_RAISABLE.fullmatch(word.text))
            is_before_raised = word.raised


def segments_of(words: list[Word], rules: Rules) -> list[Segment]:
    """Cut at every wide gap, and at every border. Some of the gaps will prove to be only spaces."""
    segments = []
    for runs in lines_of(_stored_runs(words)):
        borders = rules.uprights(runs[0].middle)
        if borders or not all(_is_wide_gap(one, other) for one, other in pairwise(runs)):
            runs = _cut(_in_order(runs), borders)
        segments += runs if len(runs) < 3 else _unstretched(runs, borders)
    return segments


def split(items: list[_Item], is_edge: Callable[[_Item, _Item], bool]) -> list[list[_Item]]:
    """Cut a list between each two neighbours that have an edge between them."""
    pieces = [[items[0]]]
    for one, other in pairwise(items):
        if is_edge(one, other):
            pieces.append([other])
        else:
            pieces[-1].append(other)
    return pieces


def joined(segments: list[Segment]) -> Segment:
    if len(segments) == 1:
        return segments[0]
    return Segment([word for segment in segments for word in segment.words])


def lines_of(segments: Iterable[Segment]) -> list[list[Segment]]:
    """Segments that share a baseline, from the top down and from left to right."""
    lines: list[list[Segment]] = []
    for segment in sorted(segments, key=lambda segment: -segment.y):
        if lines and _is_in_line(segment, lines[-1]):
            lines[-1].append(segment)
        else:
            lines.append([segment])
    for line in lines:
        line.sort(key=lambda segment: segment.left)
    return lines


def _stored_runs(words: list[Word]) -> list[Segment]:
    """Neighbours are mostly stored one after another. Taking them together keeps a note mark on its line."""
    return [Segment(run) for run in split(words, _are_apart)]


def _are_apart(one: Word, other: Word) -> bool:
    small, large = (one.size, other.size) if one.size < other.size else (other.size, one.size)
    shift = _SHIFTED if small < large * _SMALL_TYPE else _SAME_LINE
    is_beside = -0.5 * small < other.left - one.right < WIDE_GAP * small
    return not is_beside or abs(one.y - other.y) >= shift * large


def _is_in_line(segment: Segment, line: list[Segment]) -> bool:
    last = line[-1]
    if line[0].y - segment.y < _SAME_LINE * min(segment.size, last.size):
        return True
    if last.y - segment.y > _SHIFTED * max(segment.size, last.size):
        return False
    return any(_is_attached(segment, other) or _is_attached(other, segment) for other in line)


def _is_attached(mark: Segment, text: Segment) -> bool:
    """Whether one is a power or a note mark of the other."""
    is_small = mark.size < text.size * _SMALL_TYPE and mark.width < text.size * 2
    return is_small and mark.left < text.right + text.size / 2 and text.left < mark.right + text.size / 2


def _is_wide_gap(one: Word | Segment, other: Word | Segment) -> bool:
    return other.left - one.right > WIDE_GAP * max(one.size, other.size)


def _in_order(runs: list[Segment]) -> list[Word]:
    """From left to right; but of two texts that are printed over one another, each stays whole."""
    stored = [word for run in runs for word in run.words]
    placed = sorted(stored, key=lambda word: word.left)
    doubles = {other for one, other in pairwise(placed) if _is_double(one, other)}
    placed = [word for word in placed if word not in doubles]
    if any(_overprints(one, other) for one, other in pairwise(placed)):
        return [word for word in stored if word not in doubles]
    return placed


def _is_double(one: Word, other: Word) -> bool:
    """Bold type is sometimes made by printing a word twice."""
    return one.text == other.text and other.left - one.left < min(one.right - one.left, one.size) * 0.3


def _overprints(one: Word, other: Word) -> bool:
    return one.right - other.left > one.size * _OVERPRINT


def _has_border(one: Word | Segment, other: Word | Segment, borders: list[float]) -> bool:
    return bisect_left(borders, one.right - 1) < bisect_left(borders, other.left + 1)


def _cut(words: list[Word], borders: list[float]) -> list[Segment]:
    def is_edge(one: Word, other: Word) -> bool:
        return _has_border(one, other, borders) or _is_wide_gap(one, other)

    return [Segment(piece) for piece in split(words, is_edge)]


def _unstretched(line: list[Segment], borders: list[float]) -> list[Segment]:
    """Join the words of a justified line. Its spaces may be wide, but they are all equal."""
    stretched = set()
    for one, middle, other in zip(line, line[1:], line[2:], strict=False):
        is_even = abs((middle.left - one.right) - (other.left - middle.right)) < middle.size * _UNEVEN
        if is_even and not _has_border(one, other, borders) and _are_words_of_a_sentence(one, middle, other):
            stretched |= {middle, other}
    return [joined(piece) for piece in split(line, lambda _, other: other not in stretched)]


def _are_words_of_a_sentence(one: Segment, middle: Segment, other: Segment) -> bool:
    """Cells, too, are evenly spaced if they are equally wide, as figures and "Yes" and "Yes" are."""
    is_typed = middle.is_stored_after(one) and other.is_stored_after(middle)
    if not is_typed or " " in middle.text or one.is_figure + middle.is_figure + other.is_figure > 1:
        return False
    difference = min(abs(one.width - middle.width), abs(middle.width - other.width))
    return difference > middle.size * _UNEVEN or middle.text.islower()


def _usual(words: list[Word]) -> Word:
    """A word in the type of the line: the larger of two, unless that is an initial or a sign."""
    longest = max(words, key=lambda word: word.right - word.left)
    return max(longest, words[0], key=lambda word: word.size) if len(words) <= 3 else longest


def _space(one: Word, other: Word) -> str:
    gap = (other.left - one.right) / max(one.size, other.size)
    if gap > _FIGURES_APART and one.text[-1].isdigit() and other.text[0].isdigit():
        return "\t"
    if gap < -_OVERPRINT:
        return " "
    if other.start == one.end:  # no space was typed, so only a clear gap is one
        return " " if gap > 2 * _SPACE else ""
    is_typed = other.start == one.end + 1 and not (one.raised or other.raised)
    return " " if is_typed or gap > _SPACE else ""
