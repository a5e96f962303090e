"""Whether text can be recognised here. Kept apart from `recognition`, which is slow to load."""

from functools import cache
from importlib.util import find_spec

NEEDED = "needs text recognition (OCR); install the `ocr` extra"


@cache
def is_installed() -> bool:
    return all(find_spec(name) for name in ("rapidocr", "onnxruntime"))
