"""Documents in the format of Word 97 to 2003.

office-oxide knows what is hidden, deleted or raised, and reads headers, comments and text boxes. anydoc knows
the clause numbers, and what a style strikes out. The text is the first's, with these added from the second.
"""

import io
import re
import struct
from base64 import b64decode
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import office_oxide
from olefile import OleFileIO

from launcher.evidence.errors import Unreadable
from launcher.evidence.readers import COMPOUND_FILE
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.look import PLAIN, Look, Run
from launcher.evidence.readers.office.blocks import Block, Content, NoteMark, Paragraph, Table, paragraphs_in
from launcher.evidence.readers.office.converted import converted

Node = dict[str, Any]

_STYLE_SHEET = 0xA2  # where the file's header gives its offset and size
_HIDDEN = re.compile(rb"\x3c\x08[\x01\x81]")  # the property sprmCFVanish, switched on


def read(data: bytes, draft: Draft) -> None:
    if not data.startswith(COMPOUND_FILE):
        raise Unreadable("not in the format of Word 97 to 2003; save it as DOCX or PDF")
    second = converted(data, "doc")
    if _has_hiding_style(data):
        raise Unreadable("one of its styles hides text, and which text is not told; save it as DOCX")
    content = Content()
    for section in office_oxide.Document.from_bytes(data, "doc").to_ir()["sections"]:
        content.body += _blocks(section["elements"], content)
        for name, margin in section.items():
            if name.endswith(("header", "footer")) and margin:
                content.parts.append((f"page {name[-6:]}", _blocks(margin["content"], content)))
    _complete(paragraphs_in(content.body), paragraphs_in(second.body))
    content.write(draft)


def _has_hiding_style(data: bytes) -> bool:
    """Neither library applies such a style. Those named "z-..." only mark the ends of a pasted web form."""
    file = OleFileIO(io.BytesIO(data))
    header = file.openstream("WordDocument").read(_STYLE_SHEET + 8)
    table = file.openstream("1Table" if header[11] & 2 else "0Table").read()
    start, size = struct.unpack_from("<II", header, _STYLE_SHEET)
    styles: bytes = table[start : start + size]
    return len(_HIDDEN.findall(styles)) > styles.count("z-".encode("utf-16-le"))


def _blocks(nodes: list[Node], content: Content) -> list[Block]:
    """What stands in the run of the text. The rest is added to the content's parts and pictures."""
    blocks: list[Block] = []
    for node in nodes:
        kind = node["type"]
        if kind in ("paragraph", "heading"):
            blocks.append(Paragraph(list(_runs(node["content"]))))
        elif kind == "table":
            rows = (row["cells"] for row in node["rows"])
            blocks.append(Table([[_blocks(cell["content"], content) for cell in row] for row in rows]))
        elif kind == "list":
            blocks += _items(node, content)
        elif kind == "image":
            content.pictures.append(b64decode(node.get("data") or ""))
        elif kind in ("text_box", "footnote", "endnote"):
            content.parts.append((_place(node, content), _blocks(node["content"], content)))
    return blocks


def _items(listing: Node, content: Content) -> Iterator[Block]:
    for item in listing["items"]:
        yield from _blocks(item["content"], content)
        if item.get("nested"):
            yield from _items(item["nested"], content)


def _place(node: Node, content: Content) -> str:
    if node["type"] == "text_box":
        return "text box"
    kind = "comment" if node.get("marker") == "comment" else node["type"]
    return f"{kind} {1 + sum(place.startswith(kind) for place, _ in content.parts)}"


def _runs(nodes: list[Node]) -> Iterator[Run]:
    for node in nodes:
        if node["type"] == "line_break":
            yield "\n", PLAIN
        elif node["type"] == "text":
            height = node.get("vertical_align")
            look = Look(
                struck=bool(node.get("strikethrough")),
                raised=height == "superscript",
                lowered=height == "subscript",
                capitals=bool(node.get("all_caps") or node.get("small_caps")),
            )
            yield node["text"], look


def _complete(paragraphs: list[Paragraph], seconds: list[Paragraph]) -> None:
    twins: defaultdict[str, deque[Paragraph]] = defaultdict(deque)
    for second in seconds:
        twins["".join(second.text.split())].append(second)
    for paragraph in paragraphs:
        if same := twins["".join(paragraph.text.split())]:
            twin = same.popleft()
            paragraph.label = twin.label
            paragraph.content = _struck_as(paragraph, twin)


def _struck_as(paragraph: Paragraph, twin: Paragraph) -> list[Run | NoteMark]:
    """The two have the same characters but for white space."""
    strikes = (look.struck for char, look in _letters(twin) if not char.isspace())
    letters, is_struck = [], False
    for char, look in _letters(paragraph):
        if not char.isspace():
            is_struck = next(strikes)
        letters.append((char, look._replace(struck=True) if is_struck else look))
    return [
        ("".join(char for char, _ in run), look) for look, run in groupby(letters, lambda letter: letter[1])
    ]


def _letters(paragraph: Paragraph) -> Iterator[Run]:
    for piece in paragraph.content:
        if not isinstance(piece, NoteMark):
            yield from ((char, piece[1]) for char in piece[0])
