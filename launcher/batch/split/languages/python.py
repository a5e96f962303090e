"""Python's test files, for pytest and unittest."""

from __future__ import annotations

import re
import unittest
from functools import lru_cache
from typing import TYPE_CHECKING

from launcher.batch.split.outline import Language, Meaning
from launcher.batch.split.syntax import ancestors, descendants, field, root_of, text

if TYPE_CHECKING:
    from tree_sitter import Node

# Names that a runner looks for.
_HOOK = re.compile(
    r"(async)?_?(set_?up|tear_?down)(_?(module|class|method|function|testdata))?"
    r"|pytest_\w+|pytestmark|collect_ignore\w*|load_tests|__\w+__",
    re.IGNORECASE,
)
_ENDS_RUN = re.compile(r"(os\.)?_exit|os\.(exec\w+|kill|abort)|pytest\.exit|atexit\.register|.*_outcome\b.*")
_ACTS_ON_IMPORT = re.compile(r"(\w+\.)*(exit|quit|skip|importorskip|xfail|exec|eval|globals|vars|setattr)")
_FUNCTIONS = ("function_definition", "lambda")


def _meaning(node: Node, _attributes: str) -> Meaning:
    if node.type in ("import_statement", "import_from_statement", "future_import_statement"):
        imports = _imports(node)
        return Meaning(
            imports=imports, is_inert=not any(name.endswith("*") or _HOOK.fullmatch(name) for name in imports)
        )
    if node.type in ("function_definition", "class_definition", "decorated_definition"):
        return _definition(node)
    inner = node.named_children[0] if node.type == "expression_statement" else node
    if inner.type == "string" and ">>>" not in text(inner) and not any(descendants(inner, "interpolation")):
        return Meaning(is_inert=True)
    if inner.type == "assignment" and field(inner, "left").isidentifier():
        targets = [field(each, "left") for each in descendants(inner, "assignment")]
        is_inert = all(_is_plain_name(name, node) for name in targets) and not _acts_on_import(node)
        return Meaning(f"{targets[0]} =", tuple(targets), is_inert=is_inert)
    return Meaning()


def _imports(node: Node) -> dict[str, str]:
    module = "__future__" if node.type == "future_import_statement" else field(node, "module_name")
    prefix = f"from {module} " if module else ""
    if any(child.type == "wildcard_import" for child in node.children):
        return {f"{module}.*": f"{prefix}import *"}
    names = node.children_by_field_name("name")
    return {field(name, "alias") or text(name): f"{prefix}import {text(name)}" for name in names}


def _definition(node: Node) -> Meaning:
    definition = node.child_by_field_name("definition") or node
    name = field(definition, "name")
    decorators = "".join(text(child) for child in node.children if child.type == "decorator")
    fixture_names = re.findall(r"fixture\(.*?\bname\s*=\s*[\"'](\w+)", decorators, re.DOTALL)
    is_inert = _is_plain_name(name, node) and "autouse" not in decorators and not _acts_on_import(node)
    body = definition.child_by_field_name("body") if definition.type == "class_definition" else None
    return Meaning(f"def {name}", (name, *fixture_names), is_inert=is_inert, body=body)


def _is_plain_name(name: str, statement: Node) -> bool:
    is_member = statement.parent is not None and statement.parent.type == "block"
    return not (_HOOK.fullmatch(name) or (is_member and hasattr(unittest.TestCase, name)))


def _acts_on_import(statement: Node) -> bool:
    calls = [call for call in descendants(statement, "call") if _runs_on_import(call)]
    return any(_ACTS_ON_IMPORT.fullmatch(name) and ".mark." not in name for name in map(_callee, calls))


def _runs_on_import(node: Node) -> bool:
    """Whether it is outside every function. Decorators such as `unittest.skip` concern only their own."""
    return not any(parent.type in (*_FUNCTIONS, "decorator") for parent in ancestors(node))


def _callee(call: Node) -> str:
    return field(call, "function")


def _mentions(scope: Node) -> set[str]:
    if scope.type == "module":
        return _variables(scope)
    members = {field(each, "attribute") for each in descendants(scope, "attribute")}
    parameters = {text(name) for each in descendants(scope, "parameters") for name in each.named_children}
    return members | parameters | _inherited(scope)


def _variables(module: Node) -> set[str]:
    """The names that are looked up in the module, unlike an attribute, a keyword or a method's name."""
    found, labels = [], set()
    for node in descendants(module):
        if node.type == "identifier":
            found.append(node)
        elif node.type == "dotted_name":
            labels.update(node.children)
        else:
            labels.update(node.children_by_field_name("attribute"), node.children_by_field_name("name"))
    return {text(name) for name in found if name not in labels}


def _inherited(body: Node) -> set[str]:
    """The names in this file's classes from which a class inherits."""
    definition, *_, module = ancestors(body)
    statements = [each.child_by_field_name("definition") or each for each in module.named_children]
    classes = {field(each, "name"): each for each in statements if each.type == "class_definition"}
    names: set[str] = set()
    waiting = [definition]
    while waiting:
        for base in re.findall(r"\w+", field(waiting.pop(), "superclasses")):
            if parent := classes.pop(base, None):
                names.update(map(text, descendants(parent, "identifier")))
                waiting.append(parent)
    return names


@lru_cache(maxsize=1)
def _shared_objects(module: Node) -> set[str]:
    """The names of what outlives a test: modules, imported things and classes."""
    shared = {"__import__", "__builtins__", "globals"}
    for node in descendants(module, "import_statement", "import_from_statement", "class_definition"):
        if node.type != "class_definition":
            shared.update(name.partition(".")[0] for name in _imports(node))
        elif node.parent == module:
            shared.add(field(node, "name"))
    return shared


def _meddles(code: Node) -> bool:
    shared = _shared_objects(root_of(code))
    if code.parent and any(descendants(code, "global_statement")):
        return True
    for node in descendants(code, "assignment", "augmented_assignment", "delete_statement", "call"):
        if _changed_object(node) in shared:
            return True
        if node.type == "call" and _call_meddles(node):
            return True
    hooks = [field(each, "name") for each in descendants(code, "function_definition")]
    return any(name.startswith("pytest_") and name != "pytest_generate_tests" for name in hooks)


def _changed_object(node: Node) -> str | None:
    """The `a` of `a.b = 1`, `a[b] = 1`, `del a.b` or `setattr(a, ...)`."""
    if node.type == "call":
        is_setter = _callee(node) in ("setattr", "delattr")
        owner = re.match(r"\(\s*(\w+)", field(node, "arguments")) if is_setter else None
    else:
        owner = re.match(r"(?:del\s+)?(\w+)[.[(]", field(node, "left") or text(node))
    return owner[1] if owner else None


def _call_meddles(call: Node) -> bool:
    name = _callee(call)
    if _ENDS_RUN.fullmatch(name) or re.fullmatch(r"(?s)(\w+\.)*patch\b.*\.start|.*__dict__\.update", name):
        return True
    if name not in ("sys.exit", "exit", "quit", "exec"):
        return False
    is_guarded = any(field(parent, "condition").startswith("__name__") for parent in ancestors(call))
    return _runs_on_import(call) and not is_guarded


LANGUAGE = Language("python", _meaning, _mentions, _meddles)
