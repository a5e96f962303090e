"""Plain text and source code."""

import re

import chardet
import webencodings

from launcher.evidence.errors import Unreadable
from launcher.evidence.readers.draft import Draft

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Among all the encodings that there are, a file with one £ in it is too often taken for another.
_UNDECLARED = ("gb18030", "big5", "cp1252")
# ASCII says nothing about an encoding, and much of it drowns a few Chinese words. It goes in pairs of bytes,
# which keeps UTF-16 in step.
_MUCH_ASCII = re.compile(rb"(?<=[\x01-\x7f]{3})(?:[\x01-\x7f]{2}(?=[\x01-\x7f]{3}))++")
# What a terminal obeys and does not print: colours, cursor moves, titles, links and changes of alphabet.
_ESCAPE = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B(?=\x1b\[))")


def decode(data: bytes, declared: str = "") -> str:
    """The text of a file, with `\\n` for line ends. A web page or a message may declare its encoding."""
    data = _ESCAPE.sub(b"", data)
    sample = _MUCH_ASCII.sub(b"", data)
    found = chardet.detect(
        sample,
        include_encodings=_UNICODE + _expected(declared),
        no_match_encoding=None,
        max_bytes=len(sample) or 1,
        prefer_superset=True,
    )
    if found["encoding"] is None:
        raise Unreadable("a binary file, or text in an unknown encoding; save it as UTF-8")
    return data.decode(found["encoding"]).replace("\r\n", "\n").replace("\r", "\n")


def _expected(declared: str) -> tuple[str, ...]:
    """A label means what browsers take it for, which is often a larger set: Shift_JIS is Windows' own."""
    encoding = webencodings.lookup(declared)
    if not encoding or encoding.name.startswith(("utf", "gb", "windows-1252", "x-", "repl")):
        return _UNDECLARED
    return (encoding.codec_info.name,)


def read(data: bytes, draft: Draft) -> None:
    draft.lines(decode(data))
