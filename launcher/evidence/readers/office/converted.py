"""A document as the anydoc library reads it.

Of a text's formatting, anydoc tells only bold, italic and struck. It would pass white text for visible, and
10⁶ for 106. So each text's look is first written into the file as a tag, which is read back here.
"""

import re
from collections.abc import Iterator
from typing import Literal

import anydoc

from launcher.evidence.errors import ENCRYPTED, Unreadable
from launcher.evidence.readers.look import PLAIN, Look, Run
from launcher.evidence.readers.numerals import numeral
from launcher.evidence.readers.office.blocks import Block, Content, NoteMark, Paragraph, Table
from launcher.evidence.ticks import box_of

_NUMERALS = {
    "lower_alpha": "lowerLetter",
    "upper_alpha": "upperLetter",
    "lower_roman": "lowerRoman",
    "upper_roman": "upperRoman",
}
# Unicode keeps these characters free for such use. The first opens a tag, and each other is a field of Look.
_TAG = "\ufdd0"
_FIELDS = [chr(ord(_TAG) + number) for number, _ in enumerate(Look._fields, 1)]
_TAG_OR_TEXT = re.compile("[\ufdd0-\ufdef]|[^\ufdd0-\ufdef]+")


def tag(look: Look) -> str:
    """What gives this look to the text that follows it."""
    return _TAG + "".join(field for field, is_on in zip(_FIELDS, look, strict=True) if is_on)


def converted(data: bytes, kind: Literal["doc", "odt", "rtf"]) -> Content:
    try:
        document = anydoc.to_document(data, kind)
    except anydoc.EncryptedError as error:
        raise Unreadable(ENCRYPTED) from error
    except anydoc.ResourceLimitError as error:
        raise Unreadable(f"too large or too deeply nested ({error}); split it") from error
    converter = _Converter({note.id: str(number) for number, note in enumerate(document.notes, 1)})
    return Content(
        converter.blocks(document.blocks),
        [
            (f"{note.kind} {converter.labels[note.id]}", converter.blocks(note.blocks))
            for note in document.notes
        ],
        [asset.data for asset in document.assets],
    )


class _Converter:
    def __init__(self, labels: dict[str, str]) -> None:
        self.labels = labels
        self._fields: set[str] = set()  # of the tag in force

    def blocks(self, blocks: list[anydoc.Block]) -> list[Block]:
        return [each for block in blocks for each in self._block(block)]

    def _block(self, block: anydoc.Block) -> list[Block]:
        if block.list:
            return self._items(block.list)
        if block.table:
            grid = block.table.grid
            return [
                Table([[self.blocks(slot.cell.blocks if slot.cell else []) for slot in row] for row in grid])
            ]
        if block.blocks:
            return self.blocks(block.blocks)
        if block.text:
            return [Paragraph(list(self._runs(block.text)))]
        return [Paragraph(list(self._inlines(block.content or [])))]

    def _items(self, listing: anydoc.List) -> list[Block]:
        blocks = []
        for number, item in enumerate(listing.items, listing.start):
            usual = (
                "•" if listing.marker == "bullet" else f"{numeral(number, _NUMERALS.get(listing.marker))}."
            )
            inner = self.blocks(item.blocks)
            if inner and isinstance(inner[0], Paragraph) and not inner[0].label:
                inner[0].label = item.marker_label or usual
            blocks += inner
        return blocks

    def _inlines(self, inlines: list[anydoc.Inline]) -> Iterator[Run | NoteMark]:
        for inline in inlines:
            if inline.kind == "link":
                yield from self._inlines(inline.content or [])
            elif inline.kind == "line_break":
                yield "\n", PLAIN
            elif inline.kind == "checkbox":
                yield box_of(bool(inline.checked)), PLAIN
            elif inline.note_id in self.labels:
                yield NoteMark(self.labels[inline.note_id])
            elif inline.text:
                yield from self._runs(inline.text)

    def _runs(self, text: str) -> Iterator[Run]:
        for piece in _TAG_OR_TEXT.findall(text):
            if piece == _TAG:
                self._fields.clear()
            elif piece in _FIELDS:
                self._fields.add(piece)
            else:
                yield piece, Look(*(field in self._fields for field in _FIELDS))
