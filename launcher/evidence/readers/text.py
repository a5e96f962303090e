"""Plain text and source code."""

import re

import chardet
import webencodings

from launcher.evidence.errors import Unreadable
from launcher.evidence.readers.draft import Draft

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Among all the encodings that there are, a file with one £ in it is too often taken for another.
_UNDECLARED = ("gb18030", "big5", "cp1252")
# Programs declare the first two by default, whatever they then write. The others are no encodings of text.
_SAYS_NOTHING = ("utf-8", "windows-1252", "replacement", "x-user-defined")
# ASCII says nothing about an encoding, and much of it drowns a few Chinese words. It goes in pairs of bytes,
# which keeps UTF-16 in step.
_ASCII = rb"[^\x00\x1b\x80-\xff]"
_MUCH_ASCII = re.compile(rb"(?<=%b{3})(?:%b{2}(?=%b{3}))++" % (_ASCII, _ASCII, _ASCII))
# What a terminal obeys and does not print: colours, cursor moves, titles, links and changes of alphabet.
_ESCAPE = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[78=>M]|\(B(?=\x1b\[))")


def decode(data: bytes, declared: str = "") -> str:
    """The text of a file, with `\\n` for line ends. A web page or a message may declare its encoding."""
    data = _ESCAPE.sub(b"", data)
    sample = _MUCH_ASCII.sub(b"", data)
    codec = _codec(declared)
    found = chardet.detect(
        sample,
        include_encodings=(*_UNICODE, codec) if codec else _UNICODE + _UNDECLARED,
        no_match_encoding=codec,
        max_bytes=len(sample) or 1,
        prefer_superset=True,
    )
    if found["encoding"] is None:
        raise Unreadable("a binary file, or text in an unknown encoding; save it as UTF-8")
    return data.decode(found["encoding"]).replace("\r\n", "\n").replace("\r", "\n")


def _codec(label: str) -> str | None:
    """A label means what browsers take it for, which is often a larger set: Shift_JIS is Windows' own."""
    encoding = webencodings.lookup(label)
    if not encoding or encoding.name in _SAYS_NOTHING:
        return None
    return "gb18030" if encoding.name == "gbk" else str(encoding.codec_info.name)


def read(data: bytes, draft: Draft) -> None:
    draft.lines(decode(data))
