"""What the statements of a test file mean, in each language whose files can be cut."""

from dataclasses import replace
from pathlib import PurePosixPath

from launcher.batch.split.languages import go, java, javascript, python, rust
from launcher.batch.split.outline import Language

_BY_SUFFIX = {
    ".py": python.LANGUAGE,
    ".rs": rust.LANGUAGE,
    ".go": go.LANGUAGE,
    ".java": java.LANGUAGE,
    ".tsx": replace(javascript.LANGUAGE, grammar="tsx"),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), javascript.LANGUAGE),
    **dict.fromkeys((".ts", ".mts", ".cts"), replace(javascript.LANGUAGE, grammar="typescript")),
}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(PurePosixPath(path).suffix)
