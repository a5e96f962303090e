"""Plain text and source code."""

import re

import chardet

from launcher.evidence.errors import Unreadable
from launcher.evidence.readers.draft import Draft

# Among all the encodings that there are, a file with one £ in it is too often taken for another.
_ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "gb18030",
    "big5",
    "cp1252",
)
_COLOUR = re.compile(rb"\x1b\[[0-9;]*[mK]")  # in a log that was saved from a terminal


def decode(data: bytes) -> str:
    """The text of a file, with `\\n` for line ends."""
    data = _COLOUR.sub(b"", data)
    found = chardet.detect(
        data,
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
        max_bytes=len(data) or 1,
        prefer_superset=True,
    )
    if found["encoding"] is None:
        raise Unreadable("a binary file, or text in an unknown encoding; save it as UTF-8")
    return data.decode(found["encoding"]).replace("\r\n", "\n").replace("\r", "\n")


def read(data: bytes, draft: Draft) -> None:
    draft.lines(decode(data))
