"""Plain text and source code."""

import re
from pathlib import PurePosixPath

import chardet

from launcher.evidence.document import Aside
from launcher.evidence.errors import Unreadable
from launcher.evidence.readers.draft import Draft

QUOTED_LINE = re.compile(r"^ {0,3}>(?: ?>)*(?: |$|(?=[^\W\d]))", re.M)
_COMMENT_LINE = re.compile(r"^[ \t]*(?:#+|//[/!]?|--|\*) ", re.M)


def decode(data: bytes) -> str:
    """The text of a file, with `\\n` for line ends."""
    encoding = chardet.detect(data, max_bytes=len(data) or 1, prefer_superset=True)["encoding"]
    if encoding is None:
        raise Unreadable("a binary file, not text")
    return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")


def read(data: bytes, draft: Draft) -> None:
    text = decode(data)
    # A sentence that is wrapped in a comment, or in a quoted reply, has a marker on each line.
    marker = QUOTED_LINE if PurePosixPath(draft.name).suffix.lower() in ("", ".txt") else _COMMENT_LINE
    draft.aside(Aside.INTERRUPTION, (match.span() for match in marker.finditer(text)))
    draft.lines(text)
