"""The structures in a file of Word 97 to 2003, as Microsoft's [MS-DOC] describes them.

No library tells a text's colour, or applies the styles that hide it. So the formatting is read here.
"""

import io
import struct
from bisect import bisect_right
from collections.abc import Iterator
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import NamedTuple

from olefile import OleFileIO

Properties = dict[int, bytes]  # the operand of each property, by its code

_PAGE = 512
_STORIES = ("body", "footnote", "margin", "macro", "comment", "endnote", "box", "box in margin")
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, None, 3)  # by a code's highest three bits; None if it states its own
_TABLE_DEFINITION = 0xD608  # the one property that states its size in two bytes
_KEPT_ELSEWHERE = (0x6646, 0x646B)  # a paragraph's properties, if they are too many for their page
_NARROW = 1 << 30  # in the offset of a piece whose characters take one byte each
_OWN_FIRST_PAGE = 0x300A  # a property of a section
_NO_STYLE = 0xFFF
# A fast save gives a piece of text one property by a short code.
_SHORT_CODES = {0x18: 0x2416, 0x19: 0x2417, 0x41: 0x0800, 0x57: 0x0837, 0x5C: 0x083C, 0x62: 0x2A42}


class Index(IntEnum):
    """The tables of a file, by where its header lists them."""

    STYLES = 1
    FOOTNOTE_MARKS = 2
    FOOTNOTES = 3
    COMMENTS = 5
    SECTIONS = 6
    MARGINS = 11
    LETTER_PAGES = 12
    PARAGRAPH_PAGES = 13
    FONTS = 15
    SETTINGS = 31
    PIECES = 33
    ANCHORS = 40
    ANCHORS_IN_MARGINS = 41
    ENDNOTE_MARKS = 46
    ENDNOTES = 47
    SHAPES = 50
    BOXES = 56
    BOXES_IN_MARGINS = 58


class Stretch(NamedTuple):
    """Text in one format. It never runs past the end of a paragraph."""

    start: int
    """Among the characters of the whole document."""
    text: str
    letters: Properties
    paragraph: Properties
    style: int


class Style(NamedTuple):
    base: int
    paragraph: Properties
    letters: Properties


class _Piece(NamedTuple):
    start: int
    end: int
    offset: int
    """In the file."""
    width: int
    """Of a character, in bytes."""
    changes: Properties


class _Format(NamedTuple):
    end: int
    """In the file."""
    properties: Properties
    style: int = 0


class WordFile:
    def __init__(self, data: bytes) -> None:
        file = OleFileIO(io.BytesIO(data))
        self.main: bytes = file.openstream("WordDocument").read()
        self._tables: bytes = file.openstream("1Table" if self.main[11] & 2 else "0Table").read()
        self._data: bytes = file.openstream("Data").read() if file.exists("Data") else b""
        bounds = accumulate(struct.unpack_from("<8I", self.main, 0x4C), initial=0)
        self.stories = dict(zip(_STORIES, pairwise(bounds), strict=True))
        self._styles = list(self._read_styles())
        self._pieces = list(self._read_pieces())
        self._letters = sorted(self._read_formats(Index.LETTER_PAGES), key=_end)
        self._paragraphs = sorted(self._read_formats(Index.PARAGRAPH_PAGES), key=_end)

    def table(self, table: Index) -> bytes:
        start, size = struct.unpack_from("<II", self.main, 0x9A + 8 * table)
        return self._tables[start : start + size]

    def entries(self, table: Index, size: int) -> list[tuple[int, int, bytes]]:
        """Most tables give spans of the text, each with `size` bytes about it."""
        return _entries(self.table(table), size)

    def data_at(self, offset: int) -> bytes:
        """What a picture or a field of a form stores, less the header before it."""
        size, header_size = (
            number(self._data[offset : offset + 4]),
            number(self._data[offset + 4 : offset + 6]),
        )
        return self._data[offset + header_size : offset + size]

    def shown_margins(self) -> set[str]:
        """Word keeps the header of a first page or of even pages after it was switched off."""
        offsets = (number(section[2:6]) for _, _, section in self.entries(Index.SECTIONS, 12))
        sections = [_properties(_counted(self.main, offset)) for offset in offsets]
        has_first = any(section.get(_OWN_FIRST_PAGE) == b"\1" for section in sections)
        has_even = number(self.table(Index.SETTINGS)[:1]) & 1
        return {
            kind for kind, is_shown in (("odd", True), ("first", has_first), ("even", has_even)) if is_shown
        }

    def stretches(self, start: int, end: int) -> Iterator[Stretch]:
        for piece in self._pieces[bisect_right(self._pieces, start, key=_end) :]:
            if piece.start >= end:
                break
            yield from self._stretches_in(piece, max(start, piece.start), min(end, piece.end))

    def styles(self, number: int) -> list[Style]:
        """A style, after all those that it is based on."""
        chain: dict[int, Style] = {}
        while number < len(self._styles) and number not in chain:
            chain[number] = self._styles[number]
            number = chain[number].base
        return list(chain.values())[::-1]

    def fonts(self) -> list[str]:
        table, names, at = self.table(Index.FONTS), [], 4
        while at < len(table):
            entry = table[at : at + 1 + table[at]]
            names.append(entry[40:].decode("utf-16-le", "replace").partition("\0")[0])
            at += len(entry)
        return names

    def _stretches_in(self, piece: _Piece, start: int, end: int) -> Iterator[Stretch]:
        while start < end:
            offset = piece.offset + (start - piece.start) * piece.width
            letters, paragraph = _format_at(self._letters, offset), _format_at(self._paragraphs, offset)
            count = max(1, min(end - start, (min(letters.end, paragraph.end) - offset) // piece.width))
            stored = self.main[offset : offset + count * piece.width]
            if not stored:
                raise ValueError("its text is cut short")
            text = stored.decode("utf-16-le" if piece.width == 2 else "cp1252", "replace")
            own, shared = letters.properties | piece.changes, paragraph.properties | piece.changes
            yield Stretch(start, text, own, shared, paragraph.style)
            start += count

    def _read_pieces(self) -> Iterator[_Piece]:
        table, at = self.table(Index.PIECES), 0
        changes = []
        while table[at] == 1:
            changes.append(_properties(stored := _counted(table, at + 1)))
            at += 3 + len(stored)
        for start, end, entry in _entries(table[at + 5 :], 8):
            _, offset, change = struct.unpack("<HIH", entry)
            if change & 1:
                changed = changes[change >> 1]
            else:
                code = _SHORT_CODES.get(change >> 1 & 0x7F)
                changed = {code: bytes([change >> 8])} if code else {}
            if offset & _NARROW:
                yield _Piece(start, end, (offset - _NARROW) // 2, 1, changed)
            else:
                yield _Piece(start, end, offset, 2, changed)

    def _read_formats(self, table: Index) -> Iterator[_Format]:
        """Each page lists where its spans end, and then where on the page their properties are."""
        step = 1 if table is Index.LETTER_PAGES else 13
        for _, _, entry in self.entries(table, 4):
            start = (number(entry) & 0x3FFFFF) * _PAGE
            page = self.main[start : start + _PAGE]
            count = page[-1]
            for index, end in enumerate(struct.unpack_from(f"<{count}I", page, 4)):
                at = 2 * page[4 * (count + 1) + step * index]
                if not at:
                    yield _Format(end, {})
                elif table is Index.LETTER_PAGES:
                    yield _Format(end, _properties(page[at + 1 : at + 1 + page[at]]))
                else:
                    yield self._paragraph_format(end, page[at:])

    def _paragraph_format(self, end: int, stored: bytes) -> _Format:
        stored = stored[1 : 2 * stored[0]] if stored[0] else stored[2 : 2 + 2 * stored[1]]
        properties = _properties(stored[2:])
        for code in _KEPT_ELSEWHERE:
            if code in properties:
                properties |= _properties(_counted(self._data, number(properties[code])))
        return _Format(end, properties, number(stored[:2]))

    def _read_styles(self) -> Iterator[Style]:
        table = self.table(Index.STYLES)
        header = _counted(table, 0)
        count, fixed_size = struct.unpack_from("<HH", header)
        at = 2 + len(header)
        for _ in range(count):
            stored = _counted(table, at)
            at += 2 + len(stored)
            yield _style(stored, fixed_size) if stored else Style(_NO_STYLE, {}, {})


def number(stored: bytes, signed: bool = False) -> int:
    return int.from_bytes(stored, "little", signed=signed)


def _style(stored: bytes, fixed_size: int) -> Style:
    base, kind = divmod(number(stored[2:4]), 16)
    at = fixed_size + 4 + 2 * number(stored[fixed_size : fixed_size + 2])  # past its name
    first = _counted(stored, at)
    if kind == 2:  # a style of letters
        return Style(base, {}, _properties(first))
    if kind != 1:  # of a table or a list
        return Style(base, {}, {})
    second = _counted(stored, at + 2 + len(first) + len(first) % 2)
    return Style(base, _properties(first[2:]), _properties(second))


def _properties(stored: bytes) -> Properties:
    properties, at = {}, 0
    while at + 2 < len(stored):
        code, at = number(stored[at : at + 2]), at + 2
        size = _OPERAND_SIZES[code >> 13]
        if code == _TABLE_DEFINITION:
            size = number(stored[at : at + 2]) + 1
        elif size is None:
            size, at = stored[at], at + 1
        properties[code] = stored[at : at + size]
        at += size
    return properties


def _entries(table: bytes, size: int) -> list[tuple[int, int, bytes]]:
    count = (len(table) - 4) // (4 + size)
    if count <= 0:
        return []
    spans = pairwise(struct.unpack_from(f"<{count + 1}I", table))
    about = table[4 * (count + 1) :]
    return [
        (start, end, about[index * size : (index + 1) * size]) for index, (start, end) in enumerate(spans)
    ]


def _counted(stored: bytes, at: int) -> bytes:
    """Bytes that follow their count."""
    return stored[at + 2 : at + 2 + number(stored[at : at + 2])]


def _format_at(formats: list[_Format], offset: int) -> _Format:
    index = bisect_right(formats, offset, key=_end)
    return formats[index] if index < len(formats) else _Format(1 << 32, {})


def _end(span: _Piece | _Format) -> int:
    return span.end
