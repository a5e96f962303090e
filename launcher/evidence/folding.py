"""What layout and typography may change, and nothing else.

Matching has two steps. The *skeleton* of a text has no spaces or dashes at all, so one plain substring
search finds every candidate. `same_words` then decides, with the spaces and dashes that carry meaning.
"""

import re
import unicodedata
from collections.abc import Callable
from typing import TypeVar

# Scripts that are written without spaces: Han, kana, Thai. For use inside [...].
UNSPACED = (
    "\u0e00-\u0e7f\u2e80-\u2fdf\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
)
# A letter, accent or digit of a script whose words are told apart by spaces; and the same less digits.
WORD = rf"(?:[^\W_{UNSPACED}]|[\u0300-\u036f])"
LETTER = rf"(?:[^\W\d_{UNSPACED}]|[\u0300-\u036f])"
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
# Raised digits are a power after a number, a variable or a unit (10², x², km²), and the mark of a note
# anywhere else, as after a year.
_BASES = (
    r"(?<![A-Za-z])[A-Za-zα-ω]",
    r"(?<![A-Za-z])(?:[kcdhmnμ]m|ft|in|yd|mi)",
    r"\W\w\)",
    r"\.\d\d\)",
    f"[米{RAISED}⁻⁺]",
)
NOTE_MARK = re.compile(
    f"[{RAISED}]"
    + "".join(f"(?<!{base}.)" for base in _BASES)
    + rf"(?:(?<!\d.)|(?<=\b(?:19|20)\d\d.))[{RAISED}]*"
)

# Chinese is wrapped wherever the line is full, even inside a number. A line that opens with `2.` and a
# word opens an item of a list.
WRAPPED_NUMBER = re.compile(rf"([{UNSPACED}](?:-|-?\d[\d.,]*+))\r?\n[ \u3000]*(?=[\d.,]*\d[%{UNSPACED}])")
_WIDEST_LINE = 160

SOFT_HYPHEN = "\xad"
_LONG_DASH = "—"
_SAME = {
    **dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\ufe0e\ufe0f", ""),
    **dict.fromkeys("\r\v\f\x85\u2028\u2029", "\n"),
    **dict.fromkeys("‐‑‒–−﹣", "-"),
    **dict.fromkeys("―⸺", _LONG_DASH),
    **dict.fromkeys("·・‧•", "·"),
    "∼": "~",  # this and the bullet are what Big5's ～ and ‧ are decoded as
    **dict.fromkeys("\ufffe\x02", SOFT_HYPHEN),  # how PDFium writes a hyphen at a line end
    "㎡": "m²",
    "㎥": "m³",
    # Radicals that PDF fonts put in place of the characters, and that Unicode does not map back.
    **dict(
        zip(
            "⺟⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻨⻩⻬⻮⻰",
            "母民西见角贝车长门青韦页风飞食马骨鬼鱼鸟麦黄齐齿龙",
            strict=True,
        )
    ),
}
# Accents that stand alone, as in text that was copied from a PDF, and the same as they sit on a letter.
ACCENTS = dict(
    zip(
        "´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_PUNCTUATION = {
    **ACCENTS,
    **dict.fromkeys("‘’‚‛′ʼ『』", "'"),
    **dict.fromkeys('"“”„‟″«»「」〝〞', "''"),  # some typesetters print a double mark as two single ones
    **dict(zip("。，〜【】〔〕", ".,~[][]", strict=True)),
}
# Full- and half-width forms, radicals, ligatures, and a few signs with two code points. NFKC as a
# whole would also turn 10² into 102.
_COMPATIBLE = re.compile("[\uff01-\uffee\ufe50-\ufe6b\u2f00-\u2fd5\ufb00-\ufb06…µ℃℉㎎㎏㎜㎝㎞]")
_LOWERED = str.maketrans(RAISED, "0123456789")


_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


class _Table(dict[_Key, _Value]):
    """A table that fills itself. Looking up is several times faster than calling a cached function."""

    def __init__(self, compute: Callable[[_Key], _Value]) -> None:
        self._compute = compute

    def __missing__(self, key: _Key) -> _Value:
        self[key] = self._compute(key)
        return self[key]


def _plain(char: str) -> str:
    if char == "，":  # unlike a comma, it seldom joins two numbers into one
        return char
    if _COMPATIBLE.match(char):
        char = unicodedata.normalize("NFKC", char)
    char = _SAME.get(char, char)
    return char if char == "\n" or not char.isspace() else " "


def _printed(char: str) -> str:
    return "".join(_PUNCTUATION.get(c, c) for c in unicodedata.normalize("NFD", _plain(char)))


def _bone(char: str) -> str:
    return "".join(c for c in _printed(char) if c not in f" \n-{_LONG_DASH}{SOFT_HYPHEN}").translate(_LOWERED)


PLAIN: _Table[int, str] = _Table(lambda code: _plain(chr(code)))
_PRINTED: _Table[int, str] = _Table(lambda code: _printed(chr(code)))
_BONES: _Table[int, str | None] = _Table(lambda code: _bone(chr(code)) or None)  # quicker than ""
BONE_SIZES: _Table[str, int] = _Table(lambda char: len(skeleton(char)))

# Places where a text can be read in two ways are written with these, which no folded text holds.
_MAYBE_SPACE, _MAYBE_DASH = "\t", SOFT_HYPHEN
_OPTIONAL = {_MAYBE_SPACE: " ", _MAYBE_DASH: "-"}
_SPACE = "\r"
_BEFORE_FOLDING: tuple[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]], ...] = (
    (re.compile(r"(?<=\d)。(?=\d)"), ". "),
    # The mark of a note may be typed as plain digits, but not so that it joins a number.
    (re.compile(rf"(?<=\d[.,]){NOTE_MARK.pattern}|(?<=\d){NOTE_MARK.pattern}"), r" \g<0>"),
    (NOTE_MARK, lambda mark: mark[0].translate(_LOWERED)),
    # A web address is wrapped wherever the line is full.
    (
        re.compile(r"(?:://|www\.)\S{1,200}+(?:\n\S+){1,3}"),
        lambda link: re.sub(r"(?<=\w)\n(?=\w)", "\0", link[0]),
    ),
    (re.compile(r"(?<=\d)，(?=\d)"), ",\0"),
    (WRAPPED_NUMBER, "\\1\0"),
)
_AFTER_FOLDING = (
    (re.compile(rf"{SOFT_HYPHEN}\s*|-(?<={LETTER}-) *\n\s*(?={LETTER})"), _MAYBE_DASH),
    (re.compile(rf"{SOFT_HYPHEN}(?=\d)"), "-"),  # some PDF fonts give it for a minus sign
    (re.compile(rf"{_LONG_DASH}+"), f"-{_MAYBE_DASH}"),
    (re.compile(r"\s+"), " "),
    # A space matters between two words, inside what would be a number, and beside what would be a sign.
    (
        re.compile(
            rf" (?:(?<={WORD} )(?={WORD}|-\d|\.\d)|(?<=\d[.,:] )(?=\d)|(?<=\d )(?=[.,:] ?\d)"
            rf"|(?<=- )(?<!\w- )(?<![A-Za-z\d] - )(?=\d)"
            rf"|(?<={_MAYBE_DASH} )(?<!\w-{_MAYBE_DASH} )(?<!\w -{_MAYBE_DASH} )(?=\d))"
        ),
        _SPACE,
    ),
)


def skeleton(text: str) -> bytes:
    """In UTF-8, which is quicker to search and to hold."""
    return text.translate(_BONES).encode(errors="backslashreplace")


def same_words(one: str, other: str) -> bool:
    """Whether two texts differ only in layout and typography."""
    return one.split() == other.split() or _agree(_canonical(one), _canonical(other))


def with_hard_breaks(text: str, start: int, end: int) -> str:
    """`text[start:end]`, with a paragraph mark where a line stops short between two figures."""

    def marked(number: re.Match[str]) -> str:
        return number[0] if _is_full(text, start + number.end(1)) else number[0].replace("\n", "\u2029")

    return WRAPPED_NUMBER.sub(marked, text[start:end])


def _is_full(text: str, line_end: int) -> bool:
    """Whether a line is about as wide as the widest near it, and no wider than a page."""
    above = text[max(0, line_end - 3 * _WIDEST_LINE) : line_end].split("\n")[-3:]
    below = text[line_end : line_end + 2 * _WIDEST_LINE].split("\n")[1:3]
    # Some programs count characters, and others count a Chinese one twice, as its encoding does.
    counts = [(len(line), len(line.encode("gb18030", "replace"))) for line in above + below]
    measures = zip(*counts, strict=True)
    return any(max(widths) * 0.75 - 1 <= widths[len(above) - 1] <= _WIDEST_LINE for widths in measures)


def _canonical(text: str) -> str:
    text = text.replace("\0", "\ufffd")
    for pattern, change in _BEFORE_FOLDING:
        text = pattern.sub(change, text)
    text = text.translate(_PRINTED).strip()
    for pattern, replacement in _AFTER_FOLDING:
        text = pattern.sub(replacement, text)
    return text.replace(" ", "").replace(_SPACE, " ").replace("\0", _MAYBE_SPACE)


def _agree(one: str, other: str) -> bool:
    """Equality, where an optional character stands for its plain form or for nothing."""
    if one == other:
        return True
    one, other = one + "\0", other + "\0"
    i = j = 0
    while i < len(one) and j < len(other):
        a, b = one[i], other[j]
        if _OPTIONAL.get(a, a) == _OPTIONAL.get(b, b):
            i, j = i + 1, j + 1
        elif a in _OPTIONAL:
            i += 1
        elif b in _OPTIONAL:
            j += 1
        else:
            return False
    return (i, j) == (len(one), len(other))
