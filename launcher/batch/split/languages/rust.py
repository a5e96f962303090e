"""Rust's test files and test modules."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from launcher.batch.split.outline import Item, Language, Meaning
from launcher.batch.split.syntax import descendants, field, text

if TYPE_CHECKING:
    from tree_sitter import Node

_FOR_TESTS = re.compile(
    r"#\[((\w+::)*(\w*test|test_case|quickcheck)\b|cfg\((doc)?test\)|cfg\(all\(([^()]*,|not\([^()]*\),)*test[,)])"
)
_ASSERTIONS = ("assert", "assert_eq", "assert_ne")
_MEDDLING = re.compile(
    r"\b(process::(exit|abort)|libc::_?exit)\b|#\[(ctor|(unsafe\()?link_section)|[^.\w]exit\(0\)"
)


def is_for_tests(item: Item) -> bool:
    """Whether it exists only when tests are built, or replaces a macro with which they assert."""
    if item.node.type == "macro_definition" and item.meaning.binds[0] in _ASSERTIONS:
        return True
    return bool(_FOR_TESTS.search("".join(item.attributes.split())))


def may_hold_cases(item: Item) -> bool:
    return (
        item.node.type in ("mod_item", "macro_invocation")
        or "#[cfg(" not in item.attributes
        or "test]" in item.attributes
    )


def _meaning(node: Node, attributes: str) -> Meaning:
    is_inert = not re.search(r"ctor|link_section|no_mangle", attributes)
    if node.type == "use_declaration":
        return Meaning(attributes + text(node), imports=_imports(node, attributes), is_inert=True)
    if node.type == "impl_item":
        key = f"impl {field(node, 'trait')} for {field(node, 'type')}"
        return Meaning(key, (field(node, "type"),), is_inert=True, body=node.child_by_field_name("body"))
    if name := field(node, "name"):
        body = node.child_by_field_name("body") if node.type in ("mod_item", "trait_item") else None
        # A new `#[macro_use] mod` could bring a macro that hides `assert!`.
        is_inert = is_inert and "macro_use" not in attributes
        return Meaning(f"{node.type} {name}", (name,), is_inert=is_inert, body=body)
    if call := re.match(r"[\w:]+!\s*\W\s*\w*", text(node)):  # a macro that writes a case, named first
        return Meaning(call[0], is_inert=not call[0].startswith("include"))
    return Meaning(is_inert=node.type == "empty_statement")


def _imports(node: Node, attributes: str) -> dict[str, str]:
    start = attributes + text(node).partition("use")[0]
    paths = [path for argument in node.children_by_field_name("argument") for path in _paths(argument, "")]
    return {_bound_name(path): f"{start}use {path};" for path in paths}


def _paths(node: Node, prefix: str) -> Iterator[str]:
    if node.type == "scoped_use_list":
        for names in node.children_by_field_name("list"):
            yield from _paths(names, f"{prefix}{field(node, 'path')}::")
    elif node.type == "use_list":
        for child in node.named_children:
            if not child.is_extra:
                yield from _paths(child, prefix)
    else:
        yield (prefix + text(node)).replace("::self", "")


def _bound_name(path: str) -> str:
    name = re.split(r"::| as ", path)[-1]
    return path if name in ("*", "_") else name


def _mentions(scope: Node) -> set[str]:
    names = descendants(scope, "identifier", "type_identifier")
    return {text(name) for name in names if not _is_qualified(name)}


def _is_qualified(name: Node) -> bool:
    """Whether it follows `::` or `.`. Inside a macro's arguments, only the tokens tell."""
    previous = name.prev_sibling
    return previous is not None and previous.type in ("::", ".")


def _meddles(code: Node) -> bool:
    return bool(_MEDDLING.search(text(code)))


LANGUAGE = Language("rust", _meaning, _mentions, _meddles)
