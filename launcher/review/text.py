"""The words that the launcher sends to a role, in pieces that reach it whole."""

import re
from pathlib import Path

from launcher.evidence import Passage
from launcher.wording import cut

PAGE_BYTES = 36_000
"""The client cuts a result at 50,000 characters or 25,000 tokens. Bytes track tokens in any script."""
_PROSE = re.compile("[A-Za-z ]+")


def brief(name: str, /, **values: object) -> str:
    template = Path(__file__).with_name("briefs") / f"{name}.md"
    return template.read_text(encoding="utf-8").format(**values).strip()


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def tokens(text: str) -> int:
    """An estimate on the high side: prose at 3.5 letters a token, and one for each other character."""
    others = len(_PROSE.sub("", text))
    return others + (len(text) - others) * 2 // 7


def page_end(text: str, offset: int) -> int:
    """Where a page that starts at `offset` ends: with a line, if it can."""
    part = text[offset : offset + PAGE_BYTES].encode(errors="replace")[:PAGE_BYTES].decode(errors="ignore")
    line_end = part.rfind("\n") + 1
    if offset + len(part) < len(text) and line_end > len(part) // 2:
        return offset + line_end
    return offset + len(part)


def page(text: str, offset: int = 0) -> str:
    """As much from `offset` on as fits, and then how to go on."""
    end = page_end(text, offset)
    part = text[offset:end].encode(errors="replace").decode()
    if end >= len(text):
        return part or "[There is nothing here.]"
    return f"{part}\n[Go on with offset={end}, of {len(text)} characters.]"


def surroundings(passage: Passage, reach: int) -> tuple[str, str]:
    """The rest of the sentence on each side of a passage."""
    before = passage.before if len(passage.before) <= reach else f"…{passage.before[-reach:]}"
    return before, cut(passage.after, reach, "…")
