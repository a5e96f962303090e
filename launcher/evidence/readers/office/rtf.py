"""Rich Text Format."""

import re

from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.office.converted import converted

# A control word with its number and its closing space; or an escaped backslash, which starts none.
_CONTROL = re.compile(rb"\\\\|\\([a-z]+)(-?\d+)?( ?)")
_UNUSED = b"\\expnd0"  # formatting that changes nothing
# See `converted` for why. Word does not show the text of a tracked deletion either, once it is accepted.
_REWRITTEN = {b"v": b"\\b", b"deleted": b"\\b", b"super": b"\\i", b"up": b"\\i"}
_MARGIN = re.compile(rb"\{(?:\\\*)?\\(header|footer|annotation)[lrf]?(?![a-z])")
_PLACES = {b"header": "page header", b"footer": "page footer", b"annotation": "comment"}
_BRACE = re.compile(rb"\\.|[{}]", re.S)
_FONTS = re.compile(rb"\{\\fonttbl")
_CODE_PAGE = re.compile(rb"\\ansicpg\d+|\\deff\d+")


def read(data: bytes, draft: Draft) -> None:
    data = _CONTROL.sub(_rewritten, data)
    content = converted(data, "rtf")
    # anydoc leaves these out, so each is handed to it as a document of its own.
    fonts = _FONTS.search(data)
    opening = (
        b"{\\rtf1"
        + b"".join(_CODE_PAGE.findall(data, 0, 500))
        + (_group(data, fonts.start()) if fonts else b"")
    )
    for margin in _MARGIN.finditer(data):
        inside = _group(data, margin.start())[len(margin[0]) :]
        content.parts.append((_PLACES[margin[1]], converted(opening + b"\\pard" + inside, "rtf").body))
    content.write(draft)


def _rewritten(control: re.Match[bytes]) -> bytes:
    word, number, space = control.groups(b"")
    if word in (b"b", b"i"):
        return _UNUSED + space
    if word == b"nosupersub":
        return b"\\i0" + space
    if word in _REWRITTEN:
        return _REWRITTEN[word] + (b"0" if number == b"0" else b"1") + space
    return control[0]


def _group(data: bytes, start: int) -> bytes:
    """From an opening brace to the one that closes it."""
    depth = 0
    for brace in _BRACE.finditer(data, start):
        depth += {b"{": 1, b"}": -1}.get(brace[0], 0)
        if not depth:
            return data[start : brace.end()]
    return data[start:]
