"""Cut a source file into its statements, in the same shape for every language."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from launcher.batch.split.syntax import parse, text

if TYPE_CHECKING:
    from tree_sitter import Node

# Comments that a compiler or a runner obeys.
_DIRECTIVE = re.compile(r"//go:|// ?\+build|@(jest|vitest)-environment|@ts-nocheck|^#.*coding[:=]")
# A language may end a line, and so a comment, where its grammar here does not.
_ODD_LINE_END = re.compile(rb"\r(?!\n)|\xe2\x80[\xa8\xa9]|\0")

Statement = tuple[bytes, bytes]
"""The comments that lead it, and its text."""


@dataclass(frozen=True)
class Meaning:
    """What a statement does. By default: something unknown, which may affect the tests around it."""

    key: str | None = None
    """Identifies it across versions, when more than its text does."""
    binds: tuple[str, ...] = ()
    imports: Mapping[str, str] = field(default_factory=dict)
    """For each name that it imports, a statement that imports that name alone."""
    is_inert: bool = False
    """Whether it leaves its neighbours alone, as a test case or a helper does and a hook does not."""
    body: Node | None = None
    """For a class, a module or a `describe`: the node that holds its statements."""


@dataclass(frozen=True)
class Language:
    grammar: str
    meaning: Callable[[Node, str], Meaning]
    """Takes a statement, and the attributes that stand before it."""
    mentions: Callable[[Node], set[str]]
    """The names that a new definition in this scope could capture."""
    meddles: Callable[[Node], bool]
    """Whether this code can change how tests elsewhere go, as by ending the process or patching a module."""


@dataclass(frozen=True)
class Item:
    lead: bytes
    """The blank lines and comments before it."""
    text: bytes
    node: Node
    attributes: str
    meaning: Meaning
    scope: Scope | None

    @property
    def key(self) -> str:
        return self.meaning.key or self.text.decode(errors="replace")


@dataclass(frozen=True)
class Scope:
    """A file, or a statement that holds others. Its text is `head`, the items, `gap` and `tail`."""

    node: Node
    head: bytes
    items: list[Item]
    gap: bytes
    tail: bytes

    def render(self, statements: list[Statement]) -> bytes:
        """Its text with other statements."""
        is_edited = statements != [(item.lead, item.text) for item in self.items]
        parts: list[bytes] = []
        for lead, statement in statements:
            needs_line = is_edited and parts and not re.match(rb"[\s;]", lead)
            parts += [b"\n" if needs_line else b"", lead, statement]
        return self.head + b"".join(parts) + self.gap + self.tail


def outline(language: Language, source: bytes) -> Scope:
    """Raises ValueError if the statements cannot be told apart. Errors within a statement are let be."""
    if _ODD_LINE_END.search(source):
        raise ValueError("not plain source text")
    root = parse(language.grammar, source)
    first = next((child.start_byte for child in root.named_children if not _is_remark(child)), len(source))
    # The comments that open a file stay there, but for Rust's documentation of the first item.
    documentation = re.search(rb"(?m)^///", source[:first])
    start = documentation.start() if documentation else first
    items, end = _items(language, source, root, start)
    return Scope(root, source[:start], items, source[end:], b"")


def _items(language: Language, source: bytes, body: Node, position: int) -> tuple[list[Item], int]:
    """The statements in `body`, and where the last one ends."""
    if body.is_error:
        raise ValueError("a syntax error")
    items = []
    attributes: list[Node] = []
    for node in body.named_children:
        if node.is_error:
            raise ValueError("a syntax error")
        if node.type == "attribute_item":
            attributes.append(node)
        elif not _is_remark(node):
            items.append(_item(language, source, position, node, attributes))
            position, attributes = node.end_byte, []
    return items, position


def _item(language: Language, source: bytes, position: int, node: Node, attributes: list[Node]) -> Item:
    start = (attributes or [node])[0].start_byte
    attributes_text = "".join(map(text, attributes))
    meaning = language.meaning(node, attributes_text)
    scope = None
    if body := meaning.body:
        has_braces = source[body.start_byte : body.start_byte + 1] == b"{"
        opening = body.start_byte + 1 if has_braces else _end_of_header(body)
        closing = body.end_byte - 1 if has_braces else body.end_byte
        items, end = _items(language, source, body, opening)
        scope = Scope(
            body, source[start:opening], items, source[end:closing], source[closing : node.end_byte]
        )
    return Item(source[position:start], source[start : node.end_byte], node, attributes_text, meaning, scope)


def _end_of_header(block: Node) -> int:
    node = block.prev_sibling
    while node and node.is_extra:
        node = node.prev_sibling
    return node.end_byte if node else block.start_byte


def _is_remark(node: Node) -> bool:
    return node.type.endswith("comment") and not _DIRECTIVE.search(text(node))


def examples(comments: bytes) -> list[bytes]:
    """The fenced code in Rust's documentation comments, which cargo runs as tests."""
    documentation = b"\n".join(re.findall(rb"(?m)^[ \t]*//[/!] ?(.*)", comments))
    return re.findall(rb"(?s)```.*?```", documentation)
