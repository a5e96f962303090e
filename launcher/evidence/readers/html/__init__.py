"""Web pages: the text that a browser shows."""

import re
from base64 import b64decode
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from launcher.evidence.document import Aside
from launcher.evidence.readers import include_pictures
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.html.appearance import Appearance, is_displayed
from launcher.evidence.readers.html.css import Styles
from launcher.evidence.readers.html.forms import CONTROLS, shown_in
from launcher.evidence.readers.look import PLAIN, Look
from launcher.evidence.readers.numerals import numeral
from launcher.evidence.readers.text import decode

_BLOCK = re.compile(
    "address|article|aside|blockquote|button|caption|center|dd|details|div|dl|dt|fieldset|figcaption|figure"
    "|footer|form|h[1-6]|header|hr|legend|li|main|nav|ol|p|pre|section|summary|table|text|textarea|title|ul"
)
_CHARSET = re.compile(rb"""<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)""", re.I)
_EMBEDDED_PICTURE = re.compile(r"data:image/(?!svg)[\w+.-]+;base64,(.*)", re.S)
_MATH = {"msup": "^", "msub": "_", "mfrac": "/"}  # what stands between the two parts of each
_LIST_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


def read(data: bytes, draft: Draft) -> None:
    declared = _CHARSET.search(data, 0, 10_000)
    write(decode(data, declared[1].decode() if declared else ""), draft)


def write(html: str, draft: Draft) -> None:
    page = LexborHTMLParser(html)
    writer = _Writer(draft, Styles(page, None if draft.depth else draft.job.folder))
    if page.root:
        writer.write(page.root)
    include_pictures(writer.pictures, "", draft)
    if not draft.size and not draft.gaps and page.css_first("img:not([src^='cid:']), script, iframe"):
        draft.gaps.append("a page of pictures or scripts, with no text; print it to PDF")


def _unpacked(picture: str) -> bytes:
    try:
        return b64decode(unquote(picture) + "==")
    except ValueError:  # it is then named as a damaged picture
        return b""


class _Writer:
    def __init__(self, draft: Draft, styles: Styles) -> None:
        self.pictures: list[bytes] = []
        self._draft = draft
        self._styles = styles
        self._paragraphs = 0
        self._bare_cell = False  # a cell has begun, and has no text yet
        self._ended = False  # a paragraph has, so that more text starts another
        self._fresh = True  # nothing has been written in this paragraph or row
        self._space = False  # one is due before the next text
        self._label = ""  # so is this number of a list item
        self._appearances = [Appearance()]  # for each open element
        self._lists: list[tuple[int, str | None]] = []

    def write(self, root: LexborNode) -> None:
        stack = [(root, True)]  # not recursion: unclosed tags nest thousands deep in old pages
        while stack:
            node, entering = stack.pop()
            if not entering:
                self._leave(node.tag or "")
            elif self._enter(node):
                stack.append((node, False))
                stack += [(child, True) for child in node.iter(include_text=True)][::-1]

    def _enter(self, node: LexborNode) -> bool:
        """Write what comes before the node's children, and say whether they are to be visited."""
        if node.is_text_node:
            self._text(node.text_content or "", self._appearances[-1].look)
        if not node.is_element_node:
            return False
        style = self._styles.of(node)
        if not is_displayed(node, style):
            return False
        appearance = self._appearances[-1].within(node, style)
        if node.tag in CONTROLS:
            self._text(f" {shown_in(node)} ", appearance.look)
            return False
        self._appearances.append(appearance)
        self._open(node, node.tag or "")
        return True

    def _open(self, node: LexborNode, tag: str) -> None:
        attributes = node.attributes
        if (parent := node.parent) and parent.tag in _MATH and node.mem_id != next(parent.iter()).mem_id:
            self._text(_MATH[parent.tag])
        if tag in ("td", "th"):
            self._open_paragraph()
            self._draft.cell()
            self._bare_cell = True
        elif tag == "br" and not self._fresh:
            self._draft.write("\n")
        elif tag == "img" and (embedded := _EMBEDDED_PICTURE.match(attributes.get("src") or "")):
            self.pictures.append(_unpacked(embedded[1]))
        elif tag == "ol":
            start = attributes.get("start") or ""
            self._lists.append((int(start) if start.isdecimal() else 1, attributes.get("type")))
        elif tag == "li" and parent and parent.tag == "ol":
            number, kind = self._lists[-1]
            number = int(given) if (given := attributes.get("value") or "").isdecimal() else number
            self._label = numeral(number, _LIST_STYLES.get(kind or "")) + ". "
            self._lists[-1] = (number + 1, kind)
        self._edge(tag)

    def _leave(self, tag: str) -> None:
        self._appearances.pop()
        if tag in ("td", "th"):
            self._ended = self._bare_cell = False
        elif tag == "tr":
            self._draft.end_row()
            self._fresh = True
        elif tag == "ol":
            self._lists.pop()
        self._edge(tag)

    def _edge(self, tag: str) -> None:
        if _BLOCK.fullmatch(tag) and not self._bare_cell:
            self._ended = True

    def _text(self, text: str, look: Look = PLAIN) -> None:
        words = re.sub(r"[ \t\n\r\f]+", " ", text).strip()
        self._space |= text[:1].isspace() or look.hidden
        if not words or look.hidden:
            return
        if self._space and not (self._fresh or self._ended or self._bare_cell):
            self._draft.write(" ")
        self._open_paragraph()
        self._draft.write(self._label, Aside.MARK)
        self._draft.run(words, look)
        self._space, self._label, self._bare_cell = text[-1].isspace(), "", False

    def _open_paragraph(self) -> None:
        if self._ended:
            self._draft.end_paragraph()
        if self._fresh or self._ended:
            self._paragraphs += 1
            self._draft.at(f"paragraph {self._paragraphs}")
        self._fresh = self._ended = False
