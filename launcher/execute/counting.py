"""Cut a stream into lines, and show each test runner's reader the ones that it knows."""

import re
from copy import deepcopy

from launcher.execute.summaries import READERS, Tally

_LINE_BYTES = 4096  # no summary is longer, even in colour
_LONG_LINE = re.compile(rb"(?m)^(.{%d}).+" % _LINE_BYTES)
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# One search skips the lines that no reader knows, which are nearly all.
_KNOWN_LINE = re.compile(f"(?m)^(?:{'|'.join(pattern for each in READERS for pattern in each.LINES)})$")


class Counter:
    def __init__(self) -> None:
        self._tally = Tally()
        self._readers = [reader(self._tally) for reader in READERS]
        self._unfinished = b""

    def add(self, chunk: bytes) -> None:
        lines, _, rest = (self._unfinished + chunk.replace(b"\r", b"\n")).rpartition(b"\n")
        self._unfinished = rest[:_LINE_BYTES]
        text = _COLOUR.sub("", _LONG_LINE.sub(rb"\1", lines).decode(errors="replace"))
        for line in _KNOWN_LINE.finditer(text):
            for reader in self._readers:
                reader.read(line[0])

    def tally(self) -> Tally:
        ended = deepcopy(self)  # more output may follow
        ended.add(b"\n")
        for reader in ended._readers:
            reader.finish()
        return ended._tally
