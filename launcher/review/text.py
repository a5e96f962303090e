"""The words that the launcher sends to a role, in pieces that reach it whole."""

from pathlib import Path

PAGE_BYTES = 36_000
"""The client cuts a result at 50,000 characters or 25,000 tokens. Bytes track tokens in any script."""


def brief(name: str, /, **values: object) -> str:
    template = Path(__file__).with_name("briefs") / f"{name}.md"
    return template.read_text(encoding="utf-8").format(**values).strip()


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def page(text: str, offset: int = 0, room: int = PAGE_BYTES) -> str:
    """As much from `offset` on as fits, ending with a line if it can, and then how to go on."""
    part = text[offset : offset + room].encode(errors="replace")[:room].decode(errors="ignore")
    if offset + len(part) >= len(text):
        return part or "[There is nothing here.]"
    if (line_end := part.rfind("\n") + 1) > len(part) // 2:
        part = part[:line_end]
    return f"{part}\n[Go on with offset={offset + len(part)}, of {len(text)} characters.]"
