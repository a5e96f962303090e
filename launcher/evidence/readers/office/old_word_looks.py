"""How text shows in a document of Word 97 to 2003: its look, its signs, and what lies behind it."""

import struct
from enum import IntEnum

from launcher.evidence.readers.colours import (
    WORD_COLOURS,
    Backdrop,
    Colour,
    from_number,
    highlighted,
    shading,
)
from launcher.evidence.readers.look import UNREAD, Look, Run, is_speck, shifted
from launcher.evidence.readers.office.old_word_file import Properties, Stretch, WordFile, number
from launcher.evidence.readers.symbols import in_font, sign_of
from launcher.evidence.ticks import box_of


class Code(IntEnum):
    """Of the properties that matter here. Those named OLD are as Word 97 stored them."""

    DELETED = 0x0800
    IS_FORM_FIELD = 0x0806
    STRUCK = 0x0837
    SMALL_CAPITALS = 0x083A
    CAPITALS = 0x083B
    HIDDEN = 0x083C
    MARKER = 0x2A0C
    OLD_INK = 0x2A42
    HEIGHT = 0x2A48
    STRUCK_TWICE = 0x2A53
    SHIFT = 0x4845
    OLD_SHADING = 0x4866
    STYLE = 0x4A30
    SIZE = 0x4A43
    FONT = 0x4A4F
    INK = 0x6870
    DATA_OFFSET = 0x6A03
    SYMBOL = 0x6A09
    SHADING = 0xCA71

    IN_TABLE = 0x2416
    ENDS_ROW = 0x2417
    ENDS_INNER_CELL = 0x244B
    ENDS_INNER_ROW = 0x244C
    OLD_PARAGRAPH_SHADING = 0x442D
    TABLE_DEPTH = 0x6649
    PARAGRAPH_SHADING = 0xC64D
    OLD_CELL_SHADINGS = 0xD609
    CELL_SHADINGS = 0xD612


_SWITCHES = {Code.DELETED, Code.STRUCK, Code.SMALL_CAPITALS, Code.CAPITALS, Code.HIDDEN}
_AS_STYLE, _UNLIKE_STYLE = b"\x80", b"\x81"  # besides on and off, a switch may be either of these
_PALETTE = dict(enumerate(WORD_COLOURS.values(), 1))
_SHARES = dict(enumerate((0, 100, 5, 10, 20, 25, 30, 40, 50, 60, 70, 75, 80, 90)))  # by kind of shading
_NO_SHADING = (0xFFFF, 0x3F)
_CHECKBOX, _DROP_DOWN = 1, 2
_NO_RESULT = 25


class Looks:
    def __init__(self, file: WordFile) -> None:
        self._file = file
        self._fonts = dict(enumerate(file.fonts()))

    def run(self, stretch: Stretch, style: int, behind: Backdrop) -> Run:
        letters = self._letters(stretch, style)
        text = self._text(stretch.text, letters)
        look = Look(
            hidden=is_on(letters, Code.HIDDEN) or is_on(letters, Code.DELETED),
            struck=is_on(letters, Code.STRUCK) or is_on(letters, Code.STRUCK_TWICE),
            raised=letters.get(Code.HEIGHT) == b"\1",
            lowered=letters.get(Code.HEIGHT) == b"\2",
            capitals=is_on(letters, Code.CAPITALS) or is_on(letters, Code.SMALL_CAPITALS),
            blank=Code.SIZE in letters and is_speck(number(letters[Code.SIZE]) / 2),
        )
        look = shifted(look, text, number(letters.get(Code.SHIFT, b""), signed=True) / 2)
        ink = _colour(letters[Code.INK]) if Code.INK in letters else _indexed(letters.get(Code.OLD_INK, b""))
        behind = behind.filled(_shade(letters.get(Code.SHADING) or letters.get(Code.OLD_SHADING)))
        return text, highlighted(look, ink, _indexed(letters.get(Code.MARKER, b"")), behind)

    def behind_paragraph(self, end: Stretch, behind: Backdrop) -> Backdrop:
        levels = [*(style.paragraph for style in self._file.styles(end.style)), end.paragraph]
        shadings = [
            each.get(Code.PARAGRAPH_SHADING) or each.get(Code.OLD_PARAGRAPH_SHADING) for each in levels
        ]
        return behind.filled(_shade(next(filter(None, reversed(shadings)), None)))

    def form_value(self, stretch: Stretch) -> str:
        """What a box to tick or a drop-down list shows, if this part of a field's code is one."""
        if not is_on(stretch.letters, Code.IS_FORM_FIELD) or Code.DATA_OFFSET not in stretch.letters:
            return ""
        return _form_value(self._file.data_at(number(stretch.letters[Code.DATA_OFFSET])))

    def _letters(self, stretch: Stretch, style: int) -> Properties:
        styles = self._file.styles(style)
        if Code.STYLE in stretch.letters:
            styles += self._file.styles(number(stretch.letters[Code.STYLE]))
        letters: Properties = {}
        for level in (*(each.letters for each in styles), stretch.letters):
            if Code.OLD_INK in level:
                letters.pop(Code.INK, None)
            for code, operand in level.items():
                if code in _SWITCHES and operand == _UNLIKE_STYLE:
                    letters[code] = bytes([not is_on(letters, code)])
                elif code not in _SWITCHES or operand != _AS_STYLE:
                    letters[code] = operand
        return letters

    def _text(self, text: str, letters: Properties) -> str:
        if Code.SYMBOL in letters:  # which is stored as a bracket
            font, code = struct.unpack("<HH", letters[Code.SYMBOL])
            return text.replace("(", sign_of(self._fonts.get(font, ""), code) or UNREAD)
        return in_font(text, self._fonts.get(number(letters.get(Code.FONT, b"")), ""))


def is_on(properties: Properties, code: int) -> bool:
    return any(properties.get(code, b""))


def behind_cell(row: Properties, column: int, behind: Backdrop) -> Backdrop:
    shade = row.get(Code.CELL_SHADINGS, b"")[10 * column : 10 * column + 10]
    old_shade = row.get(Code.OLD_CELL_SHADINGS, b"")[2 * column : 2 * column + 2]
    return behind.filled(_shade(shade or old_shade))


def _shade(stored: bytes | None) -> Colour | None:
    if not stored:
        return None
    if len(stored) == 2:
        packed = number(stored)
        pattern, ground, kind = _PALETTE.get(packed & 31), _PALETTE.get(packed >> 5 & 31), packed >> 10
    else:
        pattern, ground, kind = _colour(stored[:4]), _colour(stored[4:8]), number(stored[8:])
    return None if kind in _NO_SHADING else shading(ground, pattern, _SHARES.get(kind, 50) / 100)


def _colour(stored: bytes) -> Colour | None:
    is_automatic = stored[3:] == b"\xff"
    return None if is_automatic else from_number(number(stored))


def _indexed(stored: bytes) -> Colour | None:
    return _PALETTE.get(number(stored))


def _form_value(field: bytes) -> str:
    def string_at(at: int) -> tuple[str, int]:
        end = at + 2 + 2 * number(field[at : at + 2])
        return field[at + 2 : end].decode("utf-16-le", "replace"), end

    flags = number(field[4:6])
    kind, result = flags & 3, flags >> 2 & 31
    if field[:4] != b"\xff" * 4 or kind not in (_CHECKBOX, _DROP_DOWN):
        return ""
    at = string_at(10)[1] + 2  # past its name
    if result == _NO_RESULT:
        result = number(field[at : at + 2])
    if kind == _CHECKBOX:
        return box_of(bool(result))
    at += 2
    for _ in range(5):  # its format, two texts of help and two macros
        at = string_at(at)[1] + 2
    entry, at = "", at + 6
    for _ in range(result + 1):
        entry, at = string_at(at)
    return entry
