"""Carry the examples in Python's docstrings from one version of a module to another."""

import ast
import doctest
import textwrap

from launcher.batch.split.reach import Reach
from launcher.repo.blobs import Tree

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_TURNS_THEM_ON = r"--doctest-modules|DocTestSuite|doctest\.testmod"
_MAY_TURN_THEM_ON = ("*.py", "*.toml", "*.ini", "*.cfg")


def are_run(tree: Tree, reach: Reach) -> bool:
    return "doctest" in reach.programs or bool(tree.grep(_TURNS_THEM_ON, _MAY_TURN_THEM_ON))


def with_examples_of(module: bytes, other: bytes) -> bytes:
    """The module, followed by a function for each docstring of the other whose examples it lacks."""
    if b">>>" not in other:
        return module
    present = _docstrings(module)
    for number, examples in enumerate(_docstrings(other)):
        # More examples may follow, but one that comes first could change what the others see.
        if not any(each.startswith(examples) for each in present):
            literal = examples.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
            body = textwrap.indent(f'"""\n{literal}"""\n', "    ")
            module += f"\n\ndef _example_{number}() -> None:\n{body}".encode(errors="replace")
    return module


def _docstrings(module: bytes) -> list[str]:
    """The examples of each docstring that has some, without the prose."""
    try:
        nodes = [node for node in ast.walk(ast.parse(module)) if isinstance(node, _DOCUMENTED)]
        found = [doctest.DocTestParser().get_examples(ast.get_docstring(node) or "") for node in nodes]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    return ["".join(map(_written, examples)) for examples in found if examples]


def _written(example: doctest.Example) -> str:
    return ">>> " + example.source.rstrip("\n").replace("\n", "\n... ") + "\n" + example.want
