"""Turn a rules file into text or a table, and point at the line where it is wrong."""

import re
import tomllib
from pathlib import Path
from typing import Any

from launcher.errors import LaunchError

LARGEST = 1_000_000
"""Bytes. A rules file this long would fill most of a model's context."""


class Problem(LaunchError):
    """A fault at one line of one file. `cause` ends with what to do about it."""

    def __init__(self, path: str, line: int, cause: str) -> None:
        super().__init__(f"{path}:{line}: {cause}")


def decode(path: str, content: bytes, errors: str = "strict") -> str:
    """UTF-8 text with no BOM and plain line ends."""
    if len(content) > LARGEST:
        raise Problem(path, 1, f"the file is over the limit of {LARGEST:,} bytes. Shorten it.")
    try:
        return re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", errors))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Problem(path, line, "this is not UTF-8 text. Save the file as UTF-8.") from None


def loose_text(content: bytes) -> str:
    """Text to search, from a file that need not be valid."""
    return decode("", content[:LARGEST], errors="replace")


def loose_file(path: Path) -> str:
    """The same of a file on disk; empty if there is none."""
    return loose_text(path.read_bytes()) if path.is_file() else ""


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def line_of(text: str, key: str) -> int:
    """The first line that sets `key`, in TOML or YAML; 1 if none does."""
    found = re.search(rf"""^[ \t\[]*(\w+\.)?["']?{re.escape(key)}["']?[ \t]*[=:\].]""", text, re.MULTILINE)
    return line_at(text, found.start()) if found else 1


def parse_toml(path: str, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).rpartition(" (at ")
        found = re.match(r"line (\d+)", place)
        line = int(found[1]) if found else line_at(text, len(text.rstrip()))
        raise Problem(path, line, f"this is not valid TOML: {cause}.") from None
    except (RecursionError, ValueError):
        raise Problem(path, 1, "a value is nested too deeply or is too long to read.") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST + 1)
    except OSError as error:
        raise LaunchError(f"cannot read {path}: {error.strerror}.") from None
    return parse_toml(str(path), decode(str(path), content))
