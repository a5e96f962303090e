"""Rich Text Format."""

import re

from launcher.evidence.readers import html
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.office.converted import converted
from launcher.evidence.readers.office.rtf_html import unwrapped_html, wraps_html
from launcher.evidence.readers.office.rtf_looks import group_at, named_group, tagged

_MARGIN = re.compile(rb"\{(?:\\\*)?\\(header|footer|annotation)[lrf]?(?![a-z])")
_PLACES = {b"header": "page header", b"footer": "page footer", b"annotation": "comment"}
_CODE_PAGE = re.compile(rb"\\ansicpg\d+|\\deff\d+")


def read(data: bytes, draft: Draft) -> None:
    if wraps_html(data):
        html.write(unwrapped_html(data), draft)
        return
    data = tagged(data)
    content = converted(data, "rtf")
    # anydoc leaves these out, so each is handed to it as a document of its own.
    opening = b"{\\rtf1" + b"".join(_CODE_PAGE.findall(data, 0, 500)) + named_group(data, b"fonttbl")
    for margin in _MARGIN.finditer(data):
        inside = group_at(data, margin.start())[len(margin[0]) :]
        content.parts.append((_PLACES[margin[1]], converted(opening + b"\\pard" + inside, "rtf").body))
    content.write(draft)
