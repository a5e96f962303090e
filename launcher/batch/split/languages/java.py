"""Java's test files, for JUnit and TestNG."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from launcher.batch.split.outline import Language, Meaning
from launcher.batch.split.syntax import descendants, field, text

if TYPE_CHECKING:
    from tree_sitter import Node

_HOOK = re.compile(r"@([\w.]+\.)?(Before|After|Rule|ClassRule|RegisterExtension|Override|Mock|Spy)")
_MEDDLING = re.compile(r"\bSystem\.exit\(|\.halt\(")


def _meaning(node: Node, _attributes: str) -> Meaning:
    modifiers = "".join(text(child) for child in node.children if child.type == "modifiers")
    is_inert = not _HOOK.search(modifiers)
    if node.type == "import_declaration":
        path = text(node).rstrip(";").split()[-1]
        name = path if path.endswith("*") else path.rpartition(".")[2]
        return Meaning(imports={name: text(node)}, is_inert=True)
    if node.type == "field_declaration":
        names = tuple(field(each, "name") for each in node.children_by_field_name("declarator"))
        return Meaning(f"field {' '.join(names)}", names, is_inert=is_inert)
    name = field(node, "name")
    if node.type == "method_declaration":
        key = f"method {name}{field(node, 'parameters')}"
        return Meaning(
            key, (name,), is_inert=is_inert and name not in ("setUp", "tearDown", "runTest", "suite")
        )
    if node.type in ("class_declaration", "record_declaration", "enum_declaration", "interface_declaration"):
        body = node.child_by_field_name("body") if node.type == "class_declaration" else None
        return Meaning(f"class {name}", (name,), is_inert=is_inert, body=body)
    return Meaning()


def _mentions(scope: Node) -> set[str]:
    names = descendants(scope, "identifier", "type_identifier")
    return {text(name) for name in names if text(name.prev_sibling) != "."}


def _meddles(code: Node) -> bool:
    return bool(_MEDDLING.search(text(code)))


LANGUAGE = Language("java", _meaning, _mentions, _meddles)
