"""A document as the anydoc library reads it.

Of a text's formatting, anydoc tells only bold, italic and struck. It would pass hidden text for visible, and
10⁶ for 106. So a file is rewritten before it gets here: bold is made to mean hidden, and italic raised.
"""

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
            return [Paragraph([(block.text, PLAIN)])]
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
                style = inline.style
                yield inline.text, Look(style.bold, style.strike, style.italic) if style else PLAIN
