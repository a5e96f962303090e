"""The shapes and pictures in a document of Word 97 to 2003, as Microsoft's [MS-ODRAW] describes them."""

import re
import struct
from collections.abc import Iterator

from launcher.evidence.readers.colours import PAPER, Backdrop, shape_backdrop
from launcher.evidence.readers.office.old_word_file import Index, WordFile, number

_PICTURE, _SHAPE, _SHAPE_PROPERTIES = 0xF007, 0xF00A, 0xF00B  # kinds of record
_FILL_TYPE, _FILL_COLOUR, _FILL_SWITCHES = 0x180, 0x181, 0x1BF  # properties
_FILLED, _FILLED_IS_STATED = 0x10, 0x100000  # among those switches
_BEHIND_TEXT = 0x4000  # among the flags of an anchor
_BACKGROUND = 0x400  # among those of a shape
_PICTURE_FILE = re.compile(rb"\x89PNG|\xff\xd8\xff")


class Shapes:
    def __init__(self, file: WordFile) -> None:
        self._file = file
        self._properties: dict[int, dict[int, int]] = {}  # of each shape, by its id
        self.pictures: list[bytes] = []
        self.paper = PAPER
        self._read(file.table(Index.SHAPES))
        anchors = file.entries(Index.ANCHORS, 26) + file.entries(Index.ANCHORS_IN_MARGINS, 26)
        if any(number(anchor[20:22]) & _BEHIND_TEXT for _, _, anchor in anchors):
            self.paper = self.paper.doubted()

    def behind_box(self, shape_id: int) -> Backdrop:
        return _within(self._properties.get(shape_id, {}), self.paper.doubted())

    def add_inline(self, offset: int) -> None:
        """A picture in the run of the text is stored apart from the shapes that float."""
        self._read(self._file.data_at(offset))

    def _read(self, records: bytes) -> None:
        shape_id = flags = 0
        for kind, count, record in _records(records):
            if kind == _PICTURE and number(record[24:28]):  # how often it is shown
                self.pictures.append(self._picture(record))
            elif kind == _SHAPE:
                shape_id, flags = struct.unpack("<II", record)
            elif kind == _SHAPE_PROPERTIES:
                properties = dict(struct.iter_unpack("<HI", record[: 6 * count]))
                self._properties.setdefault(shape_id, properties)
                if flags & _BACKGROUND:
                    self.paper = _within(properties, PAPER)

    def _picture(self, record: bytes) -> bytes:
        """Empty for one of another kind than PNG and JPEG, which is then named as unread."""
        size, _, offset = struct.unpack_from("<3I", record, 20)
        stored = record[36:] or self._file.main[offset : offset + size]
        opening = _PICTURE_FILE.search(stored, 0, 400)
        return stored[opening.start() :] if opening else b""


def _records(stored: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The kind, the number of entries and the content of each. One that holds others is stepped into."""
    at = 0
    while at + 8 <= len(stored):
        options, kind, size = struct.unpack_from("<HHI", stored, at)
        if kind >> 8 != 0xF0:  # a byte that says whether the body's shapes follow, or the margins'
            at += 1
        elif options & 15 == 15:
            at += 8
        else:
            yield kind, options >> 4, stored[at + 8 : at + 8 + size]
            at += 8 + size


def _within(properties: dict[int, int], behind: Backdrop) -> Backdrop:
    switches = properties.get(_FILL_SWITCHES, 0)
    is_filled = bool(switches & _FILLED or not switches & _FILLED_IS_STATED)
    return shape_backdrop(behind, is_filled, properties.get(_FILL_TYPE), properties.get(_FILL_COLOUR))
