"""Find the entries in a server's answer. Servers share no shape, and only a plain "none" means none."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from launcher.review.authorities.entries import Entry, Unreachable, says_repealed
from launcher.review.shapes import Shape, Text
from launcher.wording import cut

_JSON_START = re.compile(r'\[\s*\{|\{\s*"')
_NONE_FOUND = re.compile(
    r"\W*(?:no (?:\w+ ){0,2}(?:results?|match(?:es)?|entr(?:y|ies)|articles?|hits)\b"
    r"|未找到|没有找到|未查询到|无结果)",
    re.IGNORECASE,
)


class Fields(Shape):
    title: str = "title"
    article: str = "article"
    text: str = "text"
    version: str = "version"
    status: str = "status"


class Layout(Shape):
    """The keys of `[authorities]` that say how to read an answer."""

    fields: Fields = Field(default_factory=Fields)
    repealed: tuple[str, ...] = ()
    not_found: tuple[Text, ...] = ()


@dataclass(frozen=True)
class Content:
    text: str
    title: str = ""
    """That of the link by which a resource was reached."""


@dataclass(frozen=True)
class Answer:
    structured: object
    contents: list[Content]
    is_error: bool

    def entries(self, layout: Layout) -> list[Entry]:
        """Raises Unreachable for an error, or for an answer that holds something else than entries."""
        if not self.is_error and (entries := list(dict.fromkeys(self._found(layout)))):
            return entries
        said = "\n".join(content.text for content in self.contents).strip()
        if not said and self.structured is not None:
            said = json.dumps(self.structured, ensure_ascii=False)
        if any(words in said for words in layout.not_found):
            return []
        if self.is_error:
            raise Unreachable(f"the server reported an error: {cut(said, 500)}")
        if _says_none(said):
            return []
        raise Unreachable(f"no entry could be read in the server's answer: {cut(said, 500)}")

    def _found(self, layout: Layout) -> Iterator[Entry]:
        yield from _entries(self.structured, {}, layout)
        for content in self.contents:
            if found := list(_entries(content.text, {"title": content.title}, layout)):
                yield from found
            elif content.title and content.text.strip() and not _JSON_START.match(content.text.strip()):
                yield Entry(
                    title=content.title, article="", text=content.text, version="", status="", repealed=False
                )


def _entries(value: object, around: dict[str, str], layout: Layout) -> Iterator[Entry]:
    """Every object with a text, however deep. An article takes the title of the law that it lies in."""
    if isinstance(value, str):
        value = list(_json_in(value))
    if isinstance(value, list):
        for item in value:
            yield from _entries(item, around, layout)
    if not isinstance(value, dict):
        return
    own = {name: _at(value, path) for name, path in layout.fields}
    if own["title"] and not around.get("title"):  # an envelope's "status": "ok" is not the law's
        around = {}
    found = {name: text or around.get(name, "") for name, text in own.items()}
    if found["title"] and own["text"]:
        status = found["status"]
        yield Entry.model_validate(found | {"repealed": says_repealed(status) or status in layout.repealed})
    else:
        yield from _entries(list(value.values()), found, layout)


def _json_in(text: str) -> Iterator[object]:
    """Each JSON value that stands in a text: alone, in a code fence, or one to a line."""
    position = 0
    while start := _JSON_START.search(text, position):
        try:
            value, position = json.JSONDecoder().raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            position = max(error.pos, start.end())
        else:
            yield value


def _says_none(said: str) -> bool:
    try:
        return _is_empty(json.loads(said))
    except ValueError:
        return not said or bool(_NONE_FOUND.match(said))


def _is_empty(value: object) -> bool:
    """An empty list of results, bare or in an envelope that reports no error."""
    if isinstance(value, str):
        return bool(_NONE_FOUND.match(value))
    if not isinstance(value, dict):
        return value is None or value == []
    if value.get("error") or value.get("errors") or value.get("success") is False:
        return False
    members = [member for member in value.values() if member is not None]
    if any(isinstance(member, list) and member for member in members):
        return False
    return not members or any(map(_is_empty, members))


def _at(value: Any, path: str) -> str:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    if isinstance(value, bool):
        return json.dumps(value)
    return str(value).strip() if isinstance(value, str | int | float) else ""
