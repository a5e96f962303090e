"""The words of a PDF page, with where they stand."""

import ctypes
import math
import re
from collections.abc import Iterator
from itertools import groupby, repeat

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from launcher.evidence.folding import ACCENTS
from launcher.evidence.readers.layout.words import Word, turned, turned_box
from launcher.evidence.readers.look import UNREAD
from launcher.evidence.readers.pdf import calls
from launcher.evidence.readers.pdf.calls import Results
from launcher.evidence.readers.pdf.drawing import Drawing, Text
from launcher.evidence.readers.pdf.ligatures import SPELT_OUT, Ligatures, with_calibri_mended
from launcher.evidence.readers.symbols import sign_of
from launcher.evidence.regions import Box

_HYPHEN = "\x02"  # PDFium's sign for a hyphen at a line end; it leaves out the line break
_WORD = re.compile(rf"[^\s{_HYPHEN}]+{_HYPHEN}?|{_HYPHEN}")
# Words of prose are taken together, which is much quicker. A figure, or punctuation, ends the run.
_PHRASE = re.compile(rf"(?:[^\W\d]++ (?=[^\W\d]))*(?:{_WORD.pattern})")
_WIDEST_SPACE = 0.5  # ems
_TIGHT_SPACE = 0.18  # in a line with spaces so narrow, PDFium overlooks some
_NARROWEST_SPACE = 0.09
_JOINT = re.compile("(?<=[a-z,])(?=[A-Za-z])")
_NOT_EQUAL = re.compile("6 ?=|=6")  # TeX draws ≠ in two parts, and its font has the stroke in place of a 6
_LETTER = re.compile("[\ud800-\udbff].|\\S[\u0300-\u036f]*")
# The halves of a character beyond the basic plane, and the ligatures that are still to be spelt out.
_UNFINISHED = re.compile("[\ud800-\udfff\ufdd0-\ufdef]")
_ACCENTS = ACCENTS | {"`": "\u0300"}
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])(.?)")
_DOTLESS = re.compile("ı(?=[\u0300-\u036f])")  # an i gives up its dot for an accent
_UNNAMED = re.compile("[\x00\x01\x03-\x08\x0b\x0c\x0e-\x1f\ue000-\uf0ff\ufffd]")
_DOWNWARDS = -90


class Letters:
    """PDFium is asked about the two ends of a word, and about each letter only where that matters."""

    def __init__(self, page: pdfium.PdfPage, drawing: Drawing) -> None:
        self._sheet = page.get_textpage()
        self._raw = self._sheet.raw
        self._drawing = drawing
        self._types: dict[Text, tuple[float, int]] = {}
        self._tight: set[Text] = set()
        self._box, self._matrix = Results(ctypes.c_float, 4), Results(ctypes.c_float, 6)
        self._point, self._ink = Results(ctypes.c_double, 2), Results(ctypes.c_double, 4)
        self._ligatures = Ligatures(self._sheet)
        text = with_calibri_mended(_UNNAMED.sub(self._named, self._characters()))
        text = _NOT_EQUAL.sub(self._negated, text)
        self._text = _DOTLESS.sub("i", _LOOSE_ACCENT.sub(self._accented, text))

    def words(self) -> list[tuple[Word, Text]]:
        """Each word or plain run of words, with the piece of text that draws it."""
        words: list[tuple[Word, Text]] = []
        for phrase in _PHRASE.finditer(self._text):
            start, end = phrase.span()
            source = self._source(start)
            if source and self._is_one_piece(start, end, source):
                words += self._measured(start, end, source)
            else:
                words += self._pieces(start, end)
        for word, source in words:
            if source in self._tight and len(word.text) == word.end - word.start:
                word.text = self._with_lost_spaces(word)
        return words

    def split(self, word: Word, source: Text) -> list[Word]:
        """Each letter as a word of its own."""
        letters = _LETTER.finditer(self._text, word.start, word.end)
        return [self._word(*letter.span(), source) for letter in letters]

    def inks(self, word: Word) -> Iterator[tuple[str, Box]]:
        """Each letter that `split` gives, with its tight box."""
        for letter in _LETTER.finditer(self._text, word.start, word.end):
            calls.letter_ink(self._raw, letter.start(), *self._ink.places)
            left, right, bottom, top = self._ink.read()
            yield letter[0], Box(left, bottom, right, top)

    def _characters(self) -> str:
        """One for each index. The quick way drops some, and does not tell a hyphen from an unnamed sign."""
        count = self._sheet.count_chars()
        text: str = self._sheet.get_text_range()
        if len(text) != count:
            return "".join(map(chr, map(calls.letter_code, repeat(self._raw), range(count))))
        return re.sub("\ufffe", lambda sign: chr(calls.letter_code(self._raw, sign.start())), text)

    def _is_one_piece(self, start: int, end: int, source: Text) -> bool:
        """Whether one piece of text draws it all, with no gap in which something else could stand."""
        is_whole = end - start == 1 or source is self._source(end - 1)
        space = self._text.find(" ", start, end)
        if space < 0:
            return is_whole
        size, angle = self._types.get(source) or self._type(start, source)
        if angle:
            return False
        while space >= 0:
            gap = abs(self._extent(space + 1)[0] - self._extent(space - 1)[1]) / size
            if gap > _WIDEST_SPACE:
                return False
            if _NARROWEST_SPACE < gap < _TIGHT_SPACE:
                self._tight.add(source)
            space = self._text.find(" ", space + 1, end)
        return is_whole

    def _pieces(self, start: int, end: int) -> Iterator[tuple[Word, Text]]:
        """Word by word, and cut where the size or the colour may change."""
        for word in _WORD.finditer(self._text, start, end):
            source = self._source(word.start())
            if source and source is self._source(word.end() - 1):
                yield from self._measured(*word.span(), source)
                continue
            for source, group in groupby(range(*word.span()), self._source):
                indexes = list(group)
                if source:
                    yield from self._measured(indexes[0], indexes[-1] + 1, source)

    def _measured(self, start: int, end: int, source: Text) -> list[tuple[Word, Text]]:
        word = self._word(start, end, source)
        if word.right - word.left > word.size * _widest(word.text):
            return [(letter, source) for letter in self.split(word, source)]
        return [(word, source)]

    def _source(self, index: int) -> Text | None:
        return self._drawing.texts.get(calls.letter_object(self._raw, index))

    def _word(self, start: int, end: int, source: Text) -> Word:
        size, angle = self._types.get(source) or self._type(start, source)
        left, right = self._extent(start, angle)
        if end - start > 1:
            last_left, last_right = self._extent(end - 1, angle)
            left, right = (left, last_right) if left <= last_left else (last_left, right)
        text = self._text[start:end].replace(_HYPHEN, "-")
        if not text.isascii() and _UNFINISHED.search(text):
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(SPELT_OUT)
        origin = self._origin(start)
        baseline = turned(origin[0], origin[1], angle)[1] if angle else origin[1]
        return Word(text, left, right, baseline, size, angle, start, end)

    def _with_lost_spaces(self, word: Word) -> str:
        def space(joint: re.Match[str]) -> str:
            at = word.start + joint.start()
            gap = self._extent(at)[0] - self._extent(at - 1)[1]
            return " " if gap > word.size * _NARROWEST_SPACE else ""

        spaced = _JOINT.sub(space, word.text)
        is_letter_spaced = len(spaced) > len(word.text) * 1.3
        return word.text if is_letter_spaced else spaced

    def _extent(self, index: int, angle: int = 0) -> tuple[float, float]:
        """Where a character begins and ends along its line."""
        calls.letter_box(self._raw, index, self._box.whole)
        left, top, right, bottom = self._box.read()
        if angle:
            left, _, right, _ = turned_box(Box(left, bottom, right, top), angle)
        return left, right

    def _origin(self, index: int) -> tuple[float, ...]:
        calls.letter_origin(self._raw, index, *self._point.places)
        return self._point.read()

    def _type(self, index: int, source: Text) -> tuple[float, int]:
        """The size and the direction of a piece of text, which starts at this character."""
        calls.letter_matrix(self._raw, index, self._matrix.whole)
        a, b, c, d, _, _ = self._matrix.read()
        nominal = calls.letter_size(self._raw, index)
        angle = round(math.degrees(math.atan2(b * nominal, a * nominal)) / 5) * 5
        size = abs(nominal) * math.hypot(c, d)
        calls.letter_box(self._raw, index, self._box.whole)
        left, top, right, bottom = self._box.read()
        extent = max(top - bottom, right - left)
        if not extent / 4 < size < extent * 12:  # a font of bitmaps may give any size
            size = max(extent * 1.4, 0.01)
        if not angle and self._runs_downwards(index, source, size):
            angle = _DOWNWARDS
        self._types[source] = size, angle
        return size, angle

    def _runs_downwards(self, index: int, source: Text, size: float) -> bool:
        """Chinese and Japanese may be set in columns, with each character upright."""
        if self._text[index].isascii() or self._source(index + 1) is not source:
            return False
        return self._origin(index)[1] - self._origin(index + 1)[1] > size / 2

    def _named(self, unnamed: re.Match[str]) -> str:
        at = unnamed.start()
        if "\uf020" <= unnamed[0] <= "\uf0ff":
            return sign_of(self._font(at), ord(unnamed[0])) or unnamed[0]
        is_in_word = any(char.isalpha() for char in unnamed.string[max(0, at - 1) : at + 2])
        return (is_in_word and self._ligatures.at(at)) or UNREAD

    def _negated(self, found: re.Match[str]) -> str:
        is_stroke = "CMSY" in self._font(found.start() + found[0].index("6")).upper()
        return found[0].replace("6", " ").replace("=", "≠") if is_stroke else found[0]

    def _font(self, index: int) -> str:
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self._raw, index, name, len(name), None)
        return name.value.decode(errors="replace")

    def _accented(self, found: re.Match[str]) -> str:
        """Typesetters draw an accent as a character of its own, before or after the letter that it is on."""
        at, accent, after = found.start(), _ACCENTS[found[1]], found[2]
        left, _, right, _ = self._sheet.get_charbox(at)

        def bears_it(index: int) -> bool:
            if not found.string[index : index + 1].isalpha():
                return False
            box = self._sheet.get_charbox(index)
            return bool(box[0] < (left + right) / 2 < box[2])

        if bears_it(at - 1):
            return accent + after
        return after + accent if bears_it(at + 1) else found[0]


def _widest(text: str) -> float:
    """In ems. What is wider was spread out, perhaps over several cells."""
    return len(text) * (0.65 if text.isascii() and not text.isupper() else 1.02) + 0.6
