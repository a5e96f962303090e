"""List the commands that a call of nox runs."""

import ast
import shlex
from collections.abc import Iterator
from itertools import takewhile

from launcher.batch.split.shell import Call
from launcher.repo.blobs import Tree

_CHOOSING_SESSIONS = ("-s", "-e", "--session", "--sessions")


def noxfile(call: Call) -> str:
    return call.path(next(iter(call.values("-f", "--noxfile")), "noxfile.py"))


def commands(tree: Tree, call: Call) -> Iterator[str]:
    """Each as a line for a shell, with only those of its words that the file spells out."""
    try:
        module = ast.parse(tree.read(noxfile(call)))
    except (SyntaxError, ValueError, MemoryError):
        return
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    chosen = _sessions_named_by(call) or _default_sessions(module)
    reached = [name for name, function in functions.items() if not chosen or chosen & _names_of(function)]
    for name in reached:
        for node in ast.walk(functions[name]):
            match node:
                case ast.Call(func=ast.Attribute(attr="run")):
                    yield shlex.join(word for argument in node.args for word in _strings_in(argument))
                case ast.Name(id=other) | ast.Constant(value=str(other)):  # a helper, or `notify("lint")`
                    if other in functions and other not in reached:
                        reached.append(other)


def _sessions_named_by(call: Call) -> set[str]:
    named = call.values(*_CHOOSING_SESSIONS)
    for index, word in enumerate(call.words):
        if word in _CHOOSING_SESSIONS:  # it takes several
            named += takewhile(lambda following: not following.startswith("-"), call.words[index + 1 :])
    # `tests-3.12(django='5')` is one variant of `tests`.
    plain = {name.partition("(")[0] for name in named}
    return plain | {name.rpartition("-")[0] for name in plain if name[-1:].isdigit()}


def _default_sessions(module: ast.Module) -> set[str]:
    for node in module.body:
        match node:
            case ast.Assign(targets=[ast.Attribute(attr="sessions")]):
                return set(_strings_in(node.value))
    return set()


def _names_of(function: ast.FunctionDef) -> set[str]:
    """Its own, and any that its decorator gives it."""
    return {
        function.name,
        *(name for decorator in function.decorator_list for name in _strings_in(decorator)),
    }


def _strings_in(node: ast.AST) -> list[str]:
    constants = [each for each in ast.walk(node) if isinstance(each, ast.Constant)]
    constants.sort(key=lambda each: (each.lineno, each.col_offset))
    return [each.value for each in constants if isinstance(each.value, str)]
