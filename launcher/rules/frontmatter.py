"""Read YAML frontmatter as Claude Code does, since most agent files were only ever tried there."""

import re
from dataclasses import dataclass
from typing import Any, ClassVar

import yaml

from launcher.rules.files import Problem

# The client ends the frontmatter at the first `---`, even in the middle of a line.
_FENCED = re.compile(r"---[ \t]*\n(.*?)---+[ \t]*\n?", re.DOTALL)
_ONE_LINE_VALUE = re.compile(r"^([A-Za-z_-]+):[ \t]+(\S.*)$", re.MULTILINE)
# Tabs and other control characters, which the client accepts.
_UPSETS_PYYAML = re.compile(r"[\x00-\t\x0b-\x1f\x7f-\x9f\u2028\u2029]")
_NEEDS_QUOTES = re.compile(r"[{}\[\]*&#!|>%@`]|: ")


class _Loader(yaml.SafeLoader):
    """YAML 1.2, where `no`, `1:30` and `2024-01-01` are text. PyYAML's own rules are those of 1.1."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]


for _tag, _pattern in {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": "[-+]?[0-9]+",
    "float": r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+)",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)
_Loader.add_constructor("tag:yaml.org,2002:int", lambda _, node: int(node.value))  # 010 is ten, not eight


@dataclass(frozen=True)
class Document:
    header: str | None
    """The text between the fences; None if the file does not open with a fenced block."""
    body: str
    body_line: int


def split(text: str) -> Document:
    fenced = _FENCED.match(text)
    if not fenced:
        return Document(None, text, 1)
    return Document(fenced[1], text[fenced.end() :], fenced[0].count("\n") + 1)


def fields(path: str, header: str) -> dict[str, Any]:
    """The header's keys and values. Like the client, try again with loose values quoted."""
    try:
        loaded = _load(path, header)
    except Problem:
        loaded = _load(path, _ONE_LINE_VALUE.sub(_quoted, _UPSETS_PYYAML.sub(" ", header)))
    if not isinstance(loaded, dict | None):
        raise Problem(path, 2, "the frontmatter must be lines of `key: value`, with a space after the colon.")
    return {str(key): value for key, value in (loaded or {}).items()}


def _load(path: str, header: str) -> object:
    try:
        return yaml.load(header, _Loader)
    except Exception as error:  # PyYAML lets built-in errors through, as for `!!bool x` or deep nesting
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise Problem(
            path,
            mark.line + 2 if mark else 2,
            f"the frontmatter is not valid YAML ({cause}). Keep each value on one line, or write "
            "`key: |` and indent the lines under it.",
        ) from None


def _quoted(line: re.Match[str]) -> str:
    key, value = line[1], line[2].rstrip()
    is_quoted = value[0] + value[-1] in ('""', "''")
    if is_quoted or not _NEEDS_QUOTES.search(value) or _is_list(value):
        return line[0]
    return "{}: '{}'".format(key, value.replace("'", "''"))


def _is_list(value: str) -> bool:
    try:
        return value.startswith("[") and isinstance(_load("", value), list)
    except Problem:
        return False
