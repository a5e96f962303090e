"""The web page that Outlook wraps in RTF. It shows that page; the RTF around it is for older programs."""

import re
from dataclasses import dataclass, replace
from itertools import groupby

_WRAPS_HTML = re.compile(rb"\{\\rtf1[^{]*?\\fromhtml1")
_TOKEN = re.compile(
    rb"(?P<optional>\\\*\s*)?\\(?P<word>[a-zA-Z]+)(?P<number>-?\d+)? ?"
    rb"|\\'(?P<hex>[0-9a-fA-F]{2})|\\(?P<sign>.)|[{}]|(?P<text>[^\\{}\r\n]+)",
    re.S,
)
_CODE_PAGE = re.compile(rb"\\ansicpg(\d+)")
_FONT_CHARSET = re.compile(rb"\\f(\d+)[^;{}]*?\\fcharset(\d+)")
_CODE_PAGES = {  # by a font's charset
    0: 1252,
    128: 932,
    129: 949,
    134: 936,
    136: 950,
    161: 1253,
    162: 1254,
    163: 1258,
    177: 1255,
    178: 1256,
    186: 1257,
    204: 1251,
    222: 874,
    238: 1250,
}
_NO_TEXT = {b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict", b"pntext"}
_CHARACTERS = {
    b"par": "\n",
    b"line": "\n",
    b"tab": "\t",
    b"endash": "–",
    b"emdash": "—",
    b"bullet": "•",
    b"lquote": "‘",
    b"rquote": "’",
    b"ldblquote": "“",
    b"rdblquote": "”",
    b"~": "\xa0",
    b"_": "-",
}
_UTF_16 = "utf-16-le"


@dataclass
class _Group:
    """What holds until the closing brace."""

    encoding: str
    holds_text: bool = True
    is_rtf_only: bool = False
    stand_ins: int = 1
    """How many bytes follow a Unicode character, for programs that do not know it."""


def wraps_html(rtf: bytes) -> bool:
    return bool(_WRAPS_HTML.match(rtf))


def unwrapped_html(rtf: bytes) -> str:
    return _Unwrapper(rtf).html()


class _Unwrapper:
    def __init__(self, rtf: bytes) -> None:
        self._rtf = rtf
        declared = _CODE_PAGE.search(rtf)
        self._default = f"cp{int(declared[1])}" if declared else "cp1252"
        self._charsets = {int(font): int(charset) for font, charset in _FONT_CHARSET.findall(rtf)}
        self._groups = [_Group(self._default)]
        self._pieces: list[tuple[str, bytes]] = []  # each with its encoding
        self._to_skip = 0

    def html(self) -> str:
        for token in _TOKEN.finditer(self._rtf):
            if token["word"]:
                self._obey(token["word"], int(token["number"] or 1), bool(token["optional"]))
            elif token["sign"] in (b"\\", b"{", b"}"):  # may be the second byte of a Chinese character
                self._add_bytes(token["sign"])
            elif token["sign"]:
                self._add_character(token["sign"])
            elif token["hex"]:
                self._add_bytes(bytes([int(token["hex"], 16)]))
            elif token["text"]:
                self._add_bytes(token["text"])
            elif token[0] == b"{":
                self._groups.append(replace(self._groups[-1]))
            elif len(self._groups) > 1:
                self._groups.pop()
                self._to_skip = 0
        html = ""
        for encoding, pieces in groupby(self._pieces, lambda piece: piece[0]):  # a character may take two
            html += b"".join(data for _, data in pieces).decode(encoding, errors="replace")
        return html

    def _obey(self, word: bytes, number: int, is_optional: bool) -> None:
        group = self._groups[-1]
        if word == b"htmltag":
            group.encoding, group.is_rtf_only = self._default, False
        elif is_optional or word in _NO_TEXT:
            group.holds_text = False
        elif word == b"htmlrtf":
            group.is_rtf_only = number != 0
        elif word == b"f":
            code_page = _CODE_PAGES.get(self._charsets.get(number, -1))
            group.encoding = f"cp{code_page}" if code_page else self._default
        elif word == b"uc":
            group.stand_ins = max(0, number)
        elif word == b"u":
            self._add(_UTF_16, (number % 0x10000).to_bytes(2, "little"))
            self._to_skip = group.stand_ins
        else:
            self._add_character(word)

    def _add_character(self, name: bytes) -> None:
        if name in _CHARACTERS:
            self._add(_UTF_16, _CHARACTERS[name].encode(_UTF_16))

    def _add_bytes(self, data: bytes) -> None:
        kept = data[self._to_skip :]
        self._to_skip -= len(data) - len(kept)
        if kept:
            self._add(self._groups[-1].encoding, kept)

    def _add(self, encoding: str, data: bytes) -> None:
        group = self._groups[-1]
        if group.holds_text and not group.is_rtf_only:
            self._pieces.append((encoding, data))
