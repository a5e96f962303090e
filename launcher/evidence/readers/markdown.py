"""Markdown. The text is the file's own; a quote may also follow what a reader sees once it is rendered."""

import re
from collections.abc import Iterator

from launcher.evidence.document import Aside
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.text import decode
from launcher.evidence.views import Span

# Parsers give no offsets for inline markup, so it is found here. Each group is a piece of markup.
_INSIDE = r"(?:[^\n]|\n(?!\n)){0,1000}?"
_CODE = re.compile(rf"```(?s:.*?)(?:```|\Z)|~~~(?s:.*?)(?:~~~|\Z)|(`{{1,2}})(?=[^`]){_INSIDE}(\1)")
_STRUCK = re.compile(rf"~~(?=\S)({_INSIDE})(?<=\S)~~")
_ROW = re.compile(r"^\|.*\| *(?:\n|\Z)", re.M)
_MARKUP = [
    re.compile(pattern)
    for pattern in (
        # Not between two digits or Latin letters: 2*3*4 is a product, and a_b_c a name.
        rf"(\*\*)(?<!\d\*\*)(?=\S){_INSIDE}(?<=\S)(\*\*)",
        rf"(\*\*)(?<=\d\*\*)(?=[^\W\dA-Za-z]){_INSIDE}(?<=\S)(\*\*)",
        rf"(\*)(?<![0-9A-Za-z*\\]\*)(?=[^\s*]){_INSIDE}(?<=[^\s*\\])(\*)(?![0-9A-Za-z*])",
        r"\*\*(\*)(?=[^\s*])[^*]{1,1000}(\*)\*\*",
        rf"(__?)(?<!\w_)(?<!\w__)(?=[^\s_]){_INSIDE}(?<=[^\s_])(\1)(?!\w)|(__)(?<!\w__)[^_]{{1,1000}}(__)(?!\w)",
        r"(\[)[^\[\]]{1,1000}(\]\((?:[^()\n]|\([^()\n]*\)){0,2000}\))",
        r"(?m)^[ \t]*+([-*+]|#{1,6}) ",
        r"(\[\^[\w-]+\])(?!:)",
        r"(\\)[!-/:-@\[-`{-~]",
        r"(</?(?:b|i|u|em|strong|mark)>)",
    )
]


def read(data: bytes, draft: Draft) -> None:
    text = decode(data)
    prose = _CODE.sub(lambda code: "x" * len(code[0]), text)  # a star in code is a star
    draft.aside(Aside.MARK, (span for pattern in _MARKUP for span in _groups(pattern, prose)))
    draft.aside(Aside.CODE_MARK, _groups(_CODE, text))
    draft.struck += _groups(_STRUCK, prose)
    for row in _ROW.finditer(text):
        draft.written_row(row.start(), row[0])
    draft.lines(text)


def _groups(pattern: re.Pattern[str], text: str) -> Iterator[Span]:
    for match in pattern.finditer(text):
        yield from (match.span(group) for group, markup in enumerate(match.groups(), 1) if markup)
