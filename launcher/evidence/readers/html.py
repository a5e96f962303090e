"""Web pages: the text that a browser shows."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from launcher.evidence.document import Aside
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.numbering import numeral
from launcher.evidence.readers.text import decode

_UNSEEN = re.compile("script|style|template|noscript|iframe|del|rt|rp|annotation|-comment")
_BLOCK = re.compile(
    "address|article|aside|blockquote|button|caption|center|dd|details|div|dl|dt|fieldset|figcaption|figure"
    "|footer|form|h[1-6]|header|hr|legend|li|main|nav|ol|option|p|pre|section|summary|table|text|textarea|title|ul"
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_RAISED = re.compile(r"vertical-align\s*:\s*super", re.I)
_STRUCK = re.compile(r"text-decoration[^;]*line-through", re.I)
_MATH = {"msup": "^", "msub": "_", "mfrac": "/"}  # what stands between the two parts of each
_LIST_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


def read(data: bytes, draft: Draft) -> None:
    write(decode(data), draft)


def write(html: str, draft: Draft) -> None:
    page = LexborHTMLParser(html)
    start = draft.size
    if page.root:
        _Writer(draft).write(page.root)
    if draft.size == start and page.css_first("img, script, iframe"):
        draft.gaps.append("a page of pictures or scripts, with no text; print it to PDF")


class _Writer:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._paragraphs = 0
        self._bare_cell = False  # a cell has begun, and has no text yet
        self._ended = False  # a paragraph has, so that more text starts another
        self._fresh = True  # nothing has been written in this paragraph or row
        self._space = False  # one is due before the next text
        self._label = ""  # so is this number of a list item
        self._struck = [False]  # for each open element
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
        tag = node.tag or "-comment"
        if tag == "-text":
            self._text(node.text_content or "", self._draft.strike if self._struck[-1] else None)
            return False
        if _UNSEEN.fullmatch(tag):
            return False
        attributes = node.attributes
        style = attributes.get("style") or ""
        if "hidden" in attributes or _HIDDEN.search(style):
            return False
        if tag in ("sup", "sub") or _RAISED.search(style):
            self._text(node.text(), self._draft.subscript if tag == "sub" else self._draft.superscript)
            return False
        self._struck.append(self._struck[-1] or tag in ("s", "strike") or bool(_STRUCK.search(style)))
        if (parent := node.parent) and parent.tag in _MATH and node.mem_id != next(parent.iter()).mem_id:
            self._text(_MATH[parent.tag])
        if tag in ("td", "th"):
            self._open_paragraph()
            self._draft.cell()
            self._bare_cell = True
        elif tag == "br" and not self._fresh:
            self._draft.write("\n")
        elif tag == "ol":
            start = attributes.get("start") or ""
            self._lists.append((int(start) if start.isdecimal() else 1, attributes.get("type")))
        elif tag == "li" and node.parent and node.parent.tag == "ol":
            number, kind = self._lists[-1]
            number = int(given) if (given := attributes.get("value") or "").isdecimal() else number
            self._label = numeral(number, _LIST_STYLES.get(kind or "")) + ". "
            self._lists[-1] = (number + 1, kind)
        self._edge(tag)
        return True

    def _leave(self, tag: str) -> None:
        self._struck.pop()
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

    def _text(self, text: str, write: Callable[[str], None] | None = None) -> None:
        words = re.sub(r"[ \t\n\r\f]+", " ", text).strip()
        self._space |= text[:1].isspace()
        if not words:
            return
        if self._space and not (self._fresh or self._ended or self._bare_cell):
            self._draft.write(" ")
        self._open_paragraph()
        self._draft.write(self._label, Aside.MARK)
        (write or self._draft.write)(words)
        self._space, self._label, self._bare_cell = text[-1].isspace(), "", False

    def _open_paragraph(self) -> None:
        if self._ended:
            self._draft.end_paragraph()
        if self._fresh or self._ended:
            self._paragraphs += 1
            self._draft.at(f"paragraph {self._paragraphs}")
        self._fresh = self._ended = False
