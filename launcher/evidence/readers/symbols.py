"""Signs that symbol fonts keep in the places of letters."""

from functools import lru_cache

_SIGNS = {
    "symbol": dict(zip(b"\x2d\x6d\x57\xb1\xa3\xb3\xb0\xb4\xb9\xb7", "−μΩ±≤≥°×≠•", strict=True)),
    "wingdings": dict(zip(b"\x6f\x70\x71\x72\xa8\x78\xfd\xfe\xfb\xfc", "☐☐☐☐☐☒☒☑✗✓", strict=True)),
    "wingdings2": dict(zip(b"\x2a\x30\x35\xa3\x51\x53\x54\x52\x4f\x50", "☐☐☐☐☒☒☒☑✗✓", strict=True)),
}


@lru_cache
def is_symbol_font(font: str) -> bool:
    return _family(font) in _SIGNS


def in_font(text: str, font: str) -> str:
    """A text as this font shows it."""
    if not is_symbol_font(font):
        return text
    return "".join(sign_of(font, ord(char)) or char for char in text)


def sign_of(font: str, code: int) -> str | None:
    """The code may be moved into the private range, as F0xx."""
    return _SIGNS.get(_family(font), {}).get(code - 0xF000 if code >= 0xF000 else code)


def _family(font: str) -> str:
    """A PDF may name it ABCDEF+Wingdings-Regular."""
    return font.rpartition("+")[2].partition("-")[0].replace(" ", "").removesuffix("MT").lower()
