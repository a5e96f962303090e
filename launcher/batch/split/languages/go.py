"""Go's test files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from launcher.batch.split.outline import Language, Meaning
from launcher.batch.split.syntax import descendants, field, parse, text

if TYPE_CHECKING:
    from tree_sitter import Node

# All files of a package share one process, and one `TestMain`.
_MEDDLING = re.compile(r"\bfunc\s+(TestMain|init)\s*\(|\b(os|syscall)\.Exit\(|\bflag\.Set\(")
_EXIT = re.compile(r"\w+\.Exit\((?![1-9])")


def exits_unnoticed(source: bytes) -> bool:
    """Whether the file may end a test program with exit code 0. Go notices `os.Exit` only once tests run."""
    if b".Exit(" not in source:
        return False
    if b"syscall.Exit(0)" in source:
        return True
    declarations = parse("go", source).named_children
    functions = {field(node, "name"): node for node in declarations if node.type == "function_declaration"}
    at_the_start = [
        node for node in declarations if node.type == "var_declaration" or field(node, "name") == "init"
    ]
    for code in at_the_start:
        for call in _calls_made_by(code):
            if _EXIT.match(text(call)):
                return True
            if called := functions.pop(field(call, "function"), None):
                at_the_start.append(called)
    return False


def _calls_made_by(code: Node) -> Iterator[Node]:
    """Not those in a function that is only stored, as a command's handler is."""
    waiting = [code]
    while waiting:
        node = waiting.pop()
        if node.type == "call_expression":
            yield node
        is_called = node.parent is not None and node.parent.type == "call_expression"
        if node.type != "func_literal" or is_called:
            waiting += node.named_children


def _meaning(node: Node, _attributes: str) -> Meaning:
    if node.type == "import_declaration":
        imports = {_bound_name(spec): f"import {text(spec)}" for spec in descendants(node, "import_spec")}
        return Meaning(imports=imports, is_inert=True)
    if node.type == "function_declaration":
        return Meaning(f"func {field(node, 'name')}", (field(node, "name"),), is_inert=True)
    if node.type == "method_declaration":
        name = field(node, "name")
        is_hook = name.startswith(("Setup", "TearDown", "Before", "After"))
        return Meaning(f"func {field(node, 'receiver')} {name}", is_inert=not is_hook)
    if node.type in ("var_declaration", "const_declaration", "type_declaration"):
        specs = descendants(node, "var_spec", "const_spec", "type_spec", "type_alias")
        names = tuple(text(name) for spec in specs for name in spec.children_by_field_name("name"))
        runs_code = any(descendants(node, "assignment_statement"))
        return Meaning(f"declare {' '.join(names[:1])}", names, is_inert=not runs_code)
    return Meaning()


def _bound_name(spec: Node) -> str:
    name = field(spec, "name")
    if name in ("_", "."):
        return text(spec)
    return name or field(spec, "path").strip('"').rpartition("/")[2]


def _mentions(scope: Node) -> set[str]:
    return set(map(text, descendants(scope, "identifier", "type_identifier")))


def _meddles(code: Node) -> bool:
    return bool(_MEDDLING.search(text(code)))


LANGUAGE = Language("go", _meaning, _mentions, _meddles)
