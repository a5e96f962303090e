"""The look of each text in an RTF file, written into it as a tag. See `converted` for why."""

import re
from dataclasses import dataclass, field, replace

from launcher.evidence.readers.colours import PAPER, Backdrop, Colour, highlighted, shading, shape_backdrop
from launcher.evidence.readers.look import PLAIN, UNREAD, Look, is_speck, shifted
from launcher.evidence.readers.office.converted import tag
from launcher.evidence.readers.symbols import is_symbol_font, sign_of
from launcher.evidence.ticks import box_of

_SIGN_WORDS = rb"\\(?:tab|e[mn]dash|[lr](?:dbl)?quote|bullet)(?![a-z]) ?"
_TOKEN = re.compile(
    rb"(?P<text>(?:[^\\{}]+|\\'[0-9a-fA-F]{2}|\\u-?\d+ ?|\\[\\{}~_-]|%b)++)" % _SIGN_WORDS
    + rb"|(?P<optional>\\\*\s*)?\\(?P<word>[a-zA-Z]+)(?P<number>-?\d+)? ?|\\.|[{}]",
    re.S,
)
_CHARACTER = re.compile(rb"\\u(-?\d+) ?(?:\\'..|[^\\])?|\\'(..)|([!-\[\]-~])|\\[a-z]+")
_BRACE = re.compile(rb"\\.|[{}]", re.S)
_FIELD = re.compile(rb"\{\\field(?![a-z])")
_SYMBOL = re.compile(rb'SYMBOL +(\d+) +\\\\f +"([^"]+)"')
_PROPERTY = re.compile(rb"\\sn (\w+)\}\s*\{\\sv (\d+)")

# Groups that hold no text of the document. So do all that are marked as optional, but for those below.
_NO_TEXT = {"fonttbl", "colortbl", "stylesheet", "info", "pict", "fldinst", "listtext", "pntext", "sp"}
_OPTIONAL_TEXT = {"shpinst", "annotation", "footnote", "ud", "cs", "do"}
_MARGINS = {  # each with the control word without which it is not shown
    f"{kind}{pages}": switch
    for kind in ("header", "footer")
    for pages, switch in (("", b""), ("r", b""), ("l", b"\\facingp"), ("f", b"\\titlepg"))
}
_STRIKES, _HIDES = ("strike", "striked"), ("v", "deleted")  # a tracked deletion is taken as accepted
# Each shading has three control words: for its ground, its pattern, and how much of it the pattern covers.
_OF_LETTERS = ("chcbpat", "chcfpat", "chshdng")
_OF_PARAGRAPH = ("cbpat", "cfpat", "shading")
_OF_CELL = ("clcbpat", "clcfpat", "clshdng")
_HEIGHTS = {"super", "sub", "up", "dn"}
_LETTER_WORDS = {*_STRIKES, *_HIDES, *_OF_LETTERS, *_HEIGHTS, "caps", "scaps", "cf", "highlight", "f", "fs"}
_PARAGRAPH_WORDS = {*_OF_PARAGRAPH, "intbl", "itap"}

Settings = dict[str, int]  # the number of each control word in force


@dataclass
class _Group:
    """What holds until the closing brace."""

    backdrop: Backdrop
    letters: Settings = field(default_factory=dict)
    paragraph: Settings = field(default_factory=dict)
    holds_text: bool = True
    is_unseen: bool = False
    """It is a second copy for older programs, or a header that was switched off."""


def tagged(data: bytes) -> bytes:
    return _Tagger(_with_fields_shown(data)).tagged()


def group_at(data: bytes, start: int) -> bytes:
    """From an opening brace to the one that closes it."""
    depth = 0
    for brace in _BRACE.finditer(data, start):
        depth += {b"{": 1, b"}": -1}.get(brace[0], 0)
        if not depth:
            return data[start : brace.end()]
    return data[start:]


def named_group(data: bytes, word: bytes) -> bytes:
    opening = re.search(rb"\{\s*(?:\\\*)?\\%b(?![a-z])" % word, data)
    return group_at(data, opening.start()) if opening else b""


class _Tagger:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._colours = dict(enumerate(map(_colour, named_group(data, b"colortbl").split(b";"))))
        self._colours[0] = None  # the automatic one
        self._fonts = _fonts(named_group(data, b"fonttbl"))
        self._styles = _styles(named_group(data, b"stylesheet"))
        self._paper = _behind_shape(named_group(data, b"background"), PAPER)
        if b"\\shpfblwtxt1" in data:  # a shape lies behind the text, somewhere
            self._paper = self._paper.doubted()
        self._groups = [_Group(self._paper)]
        self._shape_start = 0
        self._row: list[Colour | None] = []  # the shade of each cell
        self._next_cell: Settings = {}
        self._column = 0

    def tagged(self) -> bytes:
        pieces, at = [], 0
        while token := _TOKEN.search(self._data, at):
            at = token.end()
            if token["word"] == b"bin":  # bytes follow that are no RTF
                at += max(0, int(token["number"] or 0))
            elif token["word"]:
                self._obey(token)
            elif token[0] == b"{":
                self._groups.append(replace(self._groups[-1]))
            elif token[0] == b"}" and len(self._groups) > 1:
                self._groups.pop()
            is_text = token["text"] and self._groups[-1].holds_text
            pieces.append(self._text(token[0]) if is_text else self._data[token.start() : at])
        return b"".join(pieces)

    def _obey(self, token: re.Match[bytes]) -> None:
        """Settings are replaced and never changed, since the groups around this one share them."""
        group, word, number = self._groups[-1], token["word"].decode(), int(token["number"] or 1)
        if word in _NO_TEXT or (token["optional"] and word not in _OPTIONAL_TEXT):
            group.holds_text = False
        elif word in _MARGINS:
            group.is_unseen = not group.holds_text or _MARGINS[word] not in self._data
            group.holds_text = True
        elif word in _LETTER_WORDS:
            group.letters = group.letters | {word: number}
        elif word == "nosupersub":
            group.letters = group.letters | {"super": 0, "sub": 0}
        elif word == "plain":
            group.letters = {}
        elif word in ("s", "cs"):
            group.letters = group.letters | self._styles.get((word, number), {})
        elif word in _PARAGRAPH_WORDS:
            group.paragraph = group.paragraph | {word: number}
        elif word == "pard":
            group.paragraph = {}
        else:
            self._follow_shapes(word, token.start())
            if group.holds_text:
                self._follow_table(word, number)

    def _follow_shapes(self, word: str, at: int) -> None:
        group = self._groups[-1]
        if word == "shpinst":
            self._shape_start = at
        elif word == "shptxt":
            group.backdrop = _behind_shape(self._data[self._shape_start : at], self._paper.doubted())
            group.letters, group.paragraph = {}, {}
        elif word == "shprslt":
            group.is_unseen = True

    def _follow_table(self, word: str, number: int) -> None:
        if word == "trowd":
            self._row, self._next_cell = [], {}
        elif word in _OF_CELL:
            self._next_cell[word] = number
        elif word == "cellx":
            self._row.append(self._shade(self._next_cell, _OF_CELL))
            self._next_cell = {}
        elif word == "cell":
            self._column += 1
        elif word == "row":
            self._column = 0

    def _text(self, text: bytes) -> bytes:
        if not text.strip(b"\r\n"):
            return text
        group = self._groups[-1]
        if is_symbol_font(font := self._fonts.get(group.letters.get("f", -1), "")):
            text = _CHARACTER.sub(lambda character: _sign(character, font), text)
        look = self._look(group, text)
        if look.hidden:
            return b"{}"  # which ends the control word before it
        return text if look == PLAIN else _spelt(tag(look)) + text + _spelt(tag(PLAIN))

    def _look(self, group: _Group, text: bytes) -> Look:
        setting = group.letters.get
        look = Look(
            hidden=group.is_unseen or any(map(setting, _HIDES)),
            struck=any(map(setting, _STRIKES)),
            raised=bool(setting("super")),
            lowered=bool(setting("sub")),
            capitals=bool(setting("caps") or setting("scaps")),
            blank=is_speck(setting("fs", 24) / 2),
        )
        look = shifted(look, text.decode("latin-1"), (setting("up", 0) - setting("dn", 0)) / 2)
        ink, marker = (self._colours.get(setting(word, 0)) for word in ("cf", "highlight"))
        return highlighted(look, ink, marker, self._backdrop(group))

    def _backdrop(self, group: _Group) -> Backdrop:
        backdrop = group.backdrop
        if "intbl" in group.paragraph:
            backdrop = backdrop.filled(*self._row[self._column : self._column + 1])
        if group.paragraph.get("itap", 1) > 1:  # a table within a table is described after its text
            backdrop = backdrop.doubted()
        backdrop = backdrop.filled(self._shade(group.paragraph, _OF_PARAGRAPH))
        return backdrop.filled(self._shade(group.letters, _OF_LETTERS))

    def _shade(self, settings: Settings, words: tuple[str, str, str]) -> Colour | None:
        ground, pattern, share = (settings.get(word, 0) for word in words)
        return shading(self._colours.get(ground), self._colours.get(pattern), share / 10_000)


def _colour(entry: bytes) -> Colour | None:
    parts = {name: int(number) for name, number in re.findall(rb"\\(red|green|blue)(\d+)", entry)}
    return (parts.get(b"red", 0), parts.get(b"green", 0), parts.get(b"blue", 0)) if parts else None


def _fonts(table: bytes) -> dict[int, str]:
    plain = re.sub(rb"\{\\\*[^{}]*\}", b"", table)
    entries = re.findall(rb"\\f(\d+)(?:\s*\\[a-z]+-?\d*)*\s*([^\\{};]*)", plain)
    return {int(number): name.decode("latin-1").strip() for number, name in entries}


def _styles(sheet: bytes) -> dict[tuple[str, int], Settings]:
    """What each style hides or strikes. Most programs repeat that in the text, but not all."""
    styles = {}
    for kind, number, body in re.findall(rb"\{(?:\\\*)?\\(s|cs)(\d+)([^;]*);", sheet):
        words = {word.decode() for word in re.findall(rb"\\([a-z]+)1?(?![a-z\d])", body)}
        styles[kind.decode(), int(number)] = dict.fromkeys(words & {*_STRIKES, *_HIDES}, 1)
    return styles


def _behind_shape(shape: bytes, behind: Backdrop) -> Backdrop:
    properties = {name: int(number) for name, number in _PROPERTY.findall(shape)}
    is_filled = bool(properties.get(b"fFilled", 1))
    return shape_backdrop(behind, is_filled, properties.get(b"fillType"), properties.get(b"fillColor"))


def _with_fields_shown(data: bytes) -> bytes:
    """A box to tick, a drop-down list and a symbol are fields that store no text."""
    pieces: list[bytes] = []
    end = 0
    for opening in _FIELD.finditer(data):
        if opening.start() < end:
            continue
        whole = group_at(data, opening.start())
        if not _FIELD.search(whole, 1) and (shown := _field_value(whole)) is not None:
            pieces += (data[end : opening.start()], b"{", shown, b"}")
            end = opening.start() + len(whole)
    return b"".join([*pieces, data[end:]])


def _field_value(whole: bytes) -> bytes | None:
    if symbol := _SYMBOL.search(whole):
        return _spelt(sign_of(symbol[2].decode("latin-1"), int(symbol[1])) or UNREAD)
    settings = {name: int(number) for name, number in re.findall(rb"\\ff(type|res|defres)(\d+)", whole)}
    result = settings.get(b"res", 25)
    if result == 25:  # which stands for none
        result = settings.get(b"defres", 0)
    if b"FORMCHECKBOX" in whole or settings.get(b"type") == 1:
        return _spelt(box_of(bool(result)))
    if settings.get(b"type") == 2:
        return b"".join(re.findall(rb"\\ffl ([^{}]*)", whole)[result : result + 1])
    return None


def _sign(character: re.Match[bytes], font: str) -> bytes:
    number, in_hex, plain = character.groups()
    if not character.lastindex:  # a control word, such as that for a tab
        return character[0]
    code = int(number) & 0xFFFF if number else int(in_hex or plain.hex(), 16)
    sign = sign_of(font, code)
    return _spelt(sign) if sign else character[0]


def _spelt(text: str) -> bytes:
    return b"{\\uc0%b}" % b"".join(b"\\u%d " % ord(char) for char in text)
