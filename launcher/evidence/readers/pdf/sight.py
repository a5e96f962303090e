"""Which words of a page a person sees, and which of those are struck out.

Geometry tells which words may be hidden. For those the page is drawn with and without them: a letter that
changes no pixel is not seen.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum, auto

import pypdfium2 as pdfium

from launcher.evidence.readers.colours import WHITE, Colour, is_alike
from launcher.evidence.readers.layout.words import Rule, Rules, Word
from launcher.evidence.readers.look import BLACKED_OUT
from launcher.evidence.readers.pdf import calls
from launcher.evidence.readers.pdf.drawing import Drawing, Fill, Text
from launcher.evidence.readers.pdf.letters import Letters
from launcher.evidence.readers.pdf.raster import Change, Raster
from launcher.evidence.regions import Box

_FAINT = 40  # of 255: text that differs less than this from its background needs a closer look
_BAND = 20  # points; fills are looked up by bands of the page
_APART = 60  # points
_SCALE = 1.5  # pixels to a point
_SMALLEST = 1  # points
_LARGE_PICTURE = 0.25  # of the page


class _Doubt(Enum):
    COVERED = auto()
    FAINT = auto()


class Sight:
    def __init__(self, page: pdfium.PdfPage, drawing: Drawing) -> None:
        self._page = page
        self._box = Box(*page.get_bbox())
        self._drawing = drawing
        self._letters = Letters(page, drawing)
        self._bands: defaultdict[int, list[tuple[Box, Fill]]] = defaultdict(list)
        for fill in drawing.fills:
            bottom, top = max(fill.box.bottom, self._box.bottom), min(fill.box.top, self._box.top)
            for band in range(int(bottom // _BAND), int(top // _BAND) + 1):
                self._bands[band].append((fill.box, fill))

    def words(self) -> list[Word]:
        """What is seen, and the hidden text of a scan, which is marked as `recognised`."""
        seen: list[tuple[Word, Text]] = []
        doubtful: dict[_Doubt, list[tuple[Word, Text]]] = defaultdict(list)
        for word, source in self._letters.words():
            box = word.box
            if word.size < _SMALLEST or not box.meets(self._box):
                continue
            fills = self._fills_at(box) if self._bands else []
            if not source.colour:
                # A scanner puts what it recognised over the picture, in no colour.
                if fills and fills[-1].colour is None:
                    seen.append((replace(word, recognised=True), source))
            elif doubt := _doubt(box, source, source.colour, fills):
                doubtful[doubt].append((word, source))
            else:
                seen.append((word, source))
        for words in doubtful.values():  # apart, since white words may be printed on a box that hides others
            for group in _close_together(words):
                seen += self._drawn(group)
        seen.sort(key=lambda entry: entry[0].start)
        return list(self._with_strikes(seen))

    def _fills_at(self, box: Box) -> list[Fill]:
        """Those that reach the middle of a word's height, from the bottom up."""
        y, start, end = (box.bottom + box.top) / 2, box.left + 1, box.right - 1
        band = self._bands.get(int(y // _BAND), ())
        return [
            fill
            for (left, bottom, right, top), fill in band
            if left < end and start < right and bottom < y < top
        ]

    def _drawn(self, words: list[tuple[Word, Text]]) -> Iterator[tuple[Word, Text]]:
        """The parts of these words that show. Where a dark box hides them, that is what shows."""
        area = Box.enclosing(word.box for word, _ in words)
        page = Raster(self._page, area, _SCALE)
        with without({source for _, source in words}):
            change = Change(page, Raster(self._page, area, _SCALE))
        for word, source in words:
            whole = list(self._letters.inks(word))
            inks = [_core(ink, letter) for letter, ink in whole]
            shows = [change.touches(ink) for ink in inks]
            if any(shows) and not all(shows):
                shows = _with_hollow_letters(shows, whole, change)
            if all(shows):
                yield word, source
            elif self._is_under_scan(word, source):
                yield replace(word, recognised=True), source
            else:
                letters = self._letters.split(word, source)
                for letter, ink, is_shown in zip(letters, inks, shows, strict=True):
                    if is_shown:
                        yield letter, source
                    elif page.is_dark(ink):
                        yield replace(letter, text=BLACKED_OUT), source

    def _is_under_scan(self, word: Word, source: Text) -> bool:
        """Some scanners put what they recognised beneath the picture. Nothing else may be hiding it."""
        fills = [
            fill for fill in self._fills_at(word.box) if fill.colour != WHITE or fill.depth > source.depth
        ]
        if not fills or any(fill.colour for fill in fills) or source.colour == WHITE:
            return False
        return fills[-1].depth > source.depth and fills[-1].box.area > self._box.area * _LARGE_PICTURE

    def _with_strikes(self, words: list[tuple[Word, Text]]) -> Iterator[Word]:
        through = strikes_through([word for word, _ in words], self._drawing)
        for (word, source), strikes in zip(words, through, strict=True):
            if strikes:
                yield from self._struck(word, source, strikes)
            else:
                yield word

    def _struck(self, word: Word, source: Text, strikes: list[Rule]) -> list[Word]:
        letters = [word] if word.text == BLACKED_OUT else self._letters.split(word, source)
        for letter in letters:
            middle = (letter.left + letter.right) / 2
            letter.struck = any(rule.start <= middle <= rule.end for rule in strikes)
            letter.recognised = word.recognised
        return letters


def strikes_through(words: list[Word], drawing: Drawing) -> list[list[Rule]]:
    """For each word, the lines that strike it."""
    if not drawing.lines:
        return [[]] * len(words)
    crossing = [_through(word, drawing.rules(word.angle)) for word in words]
    crossed: defaultdict[Rule, float] = defaultdict(float)
    for word, through in zip(words, crossing, strict=True):
        for rule in through:
            crossed[rule] += min(word.right, rule.end) - max(word.left, rule.start)
    # The grid of a chart runs through a label now and then, but mostly through nothing.
    strikes = {rule for rule, width in crossed.items() if width > (rule.end - rule.start) / 8}
    return [through and [rule for rule in through if rule in strikes] for through in crossing]


@contextmanager
def without(texts: Iterable[Text]) -> Iterator[None]:
    """Leave these pieces of text out of what is drawn."""
    handles = [text.handle for text in texts]
    for handle in handles:
        calls.set_active(handle, False)
    try:
        yield
    finally:
        for handle in handles:
            calls.set_active(handle, True)


def _close_together(words: list[tuple[Word, Text]]) -> list[list[tuple[Word, Text]]]:
    """Two strips at the head and the foot of a page are drawn much sooner than all that lies between."""
    groups: list[list[tuple[Word, Text]]] = []
    reached = -math.inf
    for entry in sorted(words, key=lambda entry: entry[0].box.bottom):
        box = entry[0].box
        if box.bottom > reached + _APART:
            groups.append([])
        groups[-1].append(entry)
        reached = max(reached, box.top)
    return groups


def _doubt(box: Box, source: Text, colour: Colour, fills: list[Fill]) -> _Doubt | None:
    may_be_cut = source.window and not _lies_within(box, source.window)
    if may_be_cut or (fills and fills[-1].depth > source.depth):
        return _Doubt.COVERED
    for fill in reversed(fills):
        if fill.colour and is_alike(colour, fill.colour, _FAINT):
            return _Doubt.FAINT
        if fill.is_solid and fill.box.left <= box.left + 1 and box.right - 1 <= fill.box.right:
            return None
    return _Doubt.FAINT if is_alike(colour, WHITE, _FAINT) else None


def _lies_within(word: Box, window: Box) -> bool:
    """The middle of its height is enough, since a letter is seen if any of it is."""
    quarter = word.height / 4
    is_level = window.bottom < word.bottom + quarter and word.top - quarter < window.top
    return is_level and window.left <= word.left + 1 and word.right - 1 <= window.right


def _with_hollow_letters(shows: list[bool], letters: list[tuple[str, Box]], change: Change) -> list[bool]:
    """An L or a thin l may have no ink at its core. Between letters that show, any of its ink will do."""
    return [
        shows[at]
        or (letter.isalpha() and all(shows[:at][-1:] + shows[at + 1 : at + 2]) and change.touches(ink))
        for at, (letter, ink) in enumerate(letters)
    ]


def _core(ink: Box, letter: str) -> Box:
    """The tips of a letter may show past the box that hides it."""
    if not (letter.isascii() and letter.isalnum()):
        return ink
    width, height = (ink.right - ink.left) / 6, (ink.top - ink.bottom) / 4
    return Box(ink.left + width, ink.bottom + height, ink.right - width, ink.top - height)


def _through(word: Word, rules: Rules) -> list[Rule]:
    level = rules.level(word.y + word.size * 0.14, word.y + word.size * 0.55)
    return [
        rule
        for rule in level
        if rule.start < word.right and word.left < rule.end and rule.end - rule.start > word.size / 5
    ]
