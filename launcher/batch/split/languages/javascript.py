"""JavaScript's and TypeScript's test files, for jest, vitest, mocha, node and their like."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from launcher.batch.split.outline import Language, Meaning
from launcher.batch.split.syntax import descendants, field, root_of, text

if TYPE_CHECKING:
    from tree_sitter import Node

_CASE_OR_GROUP = re.compile(r"(?:t\.|tap\.|Deno\.)?x?(it|test|specify|bench|describe|context|suite)\b")
_GROUPS = ("describe", "context", "suite")
_HOOK = re.compile(
    r"(before|after)(Each|All)?|setup|teardown|eval|.*\.(mock|doMock|spyOn|stub\w*|extend|skip|use)"
)
_MEDDLING_CALL = re.compile(
    r"(it|test|describe|context|suite)\b[\w.]*\.only\b.*|fit|fdescribe|process\.(exit|reallyExit|on)"
)
_FUNCTIONS = ("arrow_function", "function_expression", "function_declaration", "method_definition")
_GLOBALS = {"global", "globalThis", "process", "require", "expect", "assert", "Object", "Array", "Math"}
_NAMES = (
    "identifier",
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
    "type_identifier",
)


def _meaning(node: Node, _attributes: str) -> Meaning:
    node = node.child_by_field_name("declaration") or node
    if node.type == "import_statement":
        return Meaning(imports=_imports(node), is_inert=bool(_imports(node)))
    if node.type in ("lexical_declaration", "variable_declaration"):
        return _variables(node)
    if node.type.endswith("_declaration") and (name := field(node, "name")):
        return Meaning(f"declare {name}", (name,), is_inert=not _sets_hook(node))
    if node.type == "expression_statement":
        return _call(node.named_children[0])
    return Meaning(is_inert=node.type == "empty_statement")


def _imports(node: Node) -> dict[str, str]:
    keyword = "import type" if re.match(r"import\s+type\s", text(node)) else "import"
    clauses = {}
    for clause in descendants(node, "import_clause"):
        for part in clause.named_children:
            if part.type != "named_imports":
                clauses[text(part).split()[-1]] = text(part)
            for name in descendants(part, "import_specifier"):
                clauses[field(name, "alias") or field(name, "name")] = f"{{ {text(name)} }}"
    source = field(node, "source")[1:-1]
    return {name: f"{keyword} {clause} from '{source}';" for name, clause in clauses.items()}


def _variables(node: Node) -> Meaning:
    declarators = [child for child in node.named_children if child.type == "variable_declarator"]
    patterns = [pattern for each in declarators for pattern in each.children_by_field_name("name")]
    values = [field(each, "value") for each in declarators]
    if all(re.fullmatch(r"require\([\"'][^\"']*[\"']\)[\w.]*", value) for value in values):
        imports = {}
        for pattern, value in zip(patterns, values, strict=True):
            imports.update(_required(pattern, value))
        return Meaning(imports=imports, is_inert=True)
    names = tuple(name for pattern in patterns for name in _names(pattern))
    return Meaning(f"declare {' '.join(names)}", names, is_inert=not _sets_hook(node))


def _required(pattern: Node, value: str) -> dict[str, str]:
    if pattern.type != "object_pattern":
        return dict.fromkeys(_names(pattern), f"const {text(pattern)} = {value};")
    return {
        name: f"const {{ {text(part)} }} = {value};"
        for part in pattern.named_children
        for name in _names(part)
    }


def _call(node: Node) -> Meaning:
    if node.type == "await_expression":
        node = node.named_children[0]
    kind = _CASE_OR_GROUP.match(field(node, "function"))
    arguments = node.child_by_field_name("arguments")
    if not (kind and arguments and arguments.named_children):
        return Meaning()
    if re.search(r"\.(before|after|use|extend|configure|mock)", field(node, "function").partition("(")[0]):
        return Meaning()
    title, callback = arguments.named_children[0], arguments.named_children[-1]
    body = callback.child_by_field_name("body")
    is_group = kind[1] in _GROUPS
    holds_statements = is_group and body is not None and body.type == "statement_block"
    key = ("group " if is_group else "case ") + text(title).strip("\"'`")
    return Meaning(
        key, is_inert=title != callback or ".todo" in text(node), body=body if holds_statements else None
    )


def _sets_hook(node: Node) -> bool:
    """Whether merely declaring this calls a hook or assigns to something."""
    if node.type in _FUNCTIONS:
        return False
    if node.type == "assignment_expression" or _HOOK.fullmatch(field(node, "function")):
        return True
    return any(map(_sets_hook, node.named_children))


def _names(node: Node) -> list[str]:
    return [text(name) for name in descendants(node, *_NAMES)]


def _mentions(scope: Node) -> set[str]:
    return set(_names(scope))


@lru_cache(maxsize=1)
def _shared_objects(program: Node) -> set[str]:
    """The names of what outlives a test: globals and imported things."""
    return _GLOBALS.union(*(_meaning(each, "").imports for each in program.named_children))


def _meddles(code: Node) -> bool:
    program = root_of(code)
    shared = _shared_objects(program)
    for node in descendants(code, "assignment_expression", "call_expression", "pair"):
        if _changed_object(node) in shared or _MEDDLING_CALL.fullmatch(field(node, "function")):
            return True
        if node.type == "pair" and (field(node, "key"), field(node, "value")) == ("only", "true"):
            return True
    # Mocha applies a hook that is outside every `describe` to the tests of all files.
    root_hooks = [each for each in code.named_children if re.match(r"(before|after)(Each)?\(", text(each))]
    return code == program and any(
        ".skip(" in text(hook) or "currentTest" in text(hook) for hook in root_hooks
    )


def _changed_object(node: Node) -> str | None:
    """The `a` of `a = 1`, `a.b = 1` or `Object.assign(a, ...)`."""
    if field(node, "function") in ("Object.assign", "Object.defineProperty", "Reflect.set"):
        owner = re.match(r"\(\s*(\w+)", field(node, "arguments"))
    else:
        owner = re.match(r"(?!process\.env)\(?(\w+)(\.|\[|\(| as |$)", field(node, "left"))
    return owner[1] if owner else None


LANGUAGE = Language("javascript", _meaning, _mentions, _meddles)
