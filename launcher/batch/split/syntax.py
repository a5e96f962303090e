"""Parse source with tree-sitter, which is imported only once a file needs it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node


def parse(grammar: str, source: bytes) -> Node:
    from tree_sitter import Parser

    return Parser(_load(grammar)).parse(source).root_node


@cache
def _load(grammar: str) -> Language:
    from tree_sitter import Language

    if grammar in ("typescript", "tsx"):
        return Language(getattr(import_module("tree_sitter_typescript"), f"language_{grammar}")())
    return Language(import_module(f"tree_sitter_{grammar}").language())


def text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def ancestors(node: Node) -> list[Node]:
    """From its parent up to the root."""
    found = []
    while parent := node.parent:
        found.append(parent)
        node = parent
    return found


def root_of(node: Node) -> Node:
    return [node, *ancestors(node)][-1]


def descendants(node: Node, *types: str) -> Iterator[Node]:
    """The node and all below it, in the order of the source; only those of `types`, if given."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if not types or node.type in types:
            yield node
        waiting.extend(reversed(node.named_children))
