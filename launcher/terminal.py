"""Text from models and files, made safe to print."""

import os
import re
import sys
from typing import TextIO

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Spell out control characters, so that none can move the cursor or reorder a line."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def say(message: str) -> None:
    """Tell the user something that is not the command's result. Work goes on if nobody is listening."""
    try:
        print(plain(message), file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Give up a stream that cannot be written, or Python would try it again at exit and fail aloud."""
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())
