"""Carry the examples in Python's docstrings from one version of a module to another."""

import doctest
import re
import textwrap
from dataclasses import dataclass

from launcher.batch.split.reach import Reach
from launcher.batch.split.syntax import descendants, parse, text
from launcher.repo.blobs import Tree

_LITERAL = re.compile(r"""(?s)(?P<opening>[rRuU]?(?P<quotes>"{3}|'{3}))(?P<content>.*)(?P=quotes)""")
_TURNS_THEM_ON = r"--doctest-modules|DocTestSuite|doctest\.testmod"
_MAY_TURN_THEM_ON = ("*.py", "*.toml", "*.ini", "*.cfg")


@dataclass(frozen=True)
class _Docstring:
    opening: str
    examples: str
    """Without the prose between them."""
    closing: str


def are_run(tree: Tree, reach: Reach) -> bool:
    return "doctest" in reach.programs or bool(tree.grep(_TURNS_THEM_ON, _MAY_TURN_THEM_ON))


def with_examples_of(module: bytes, other: bytes) -> bytes:
    """The module, followed by a function for each docstring of the other whose examples it lacks."""
    if b">>>" not in other:
        return module
    present = _docstrings(module)
    for number, docstring in enumerate(_docstrings(other)):
        # More examples may follow, but one that comes first could change what the others see.
        if not any(each.examples.startswith(docstring.examples) for each in present):
            body = textwrap.indent(f"{docstring.opening}\n{docstring.examples}{docstring.closing}\n", "    ")
            module += f"\n\ndef _example_{number}() -> None:\n{body}".encode()
    return module


def _docstrings(module: bytes) -> list[_Docstring]:
    """Those that have examples."""
    found = []
    for statement in descendants(parse("python", module), "expression_statement"):
        literal = _LITERAL.fullmatch(text(statement).replace("\r\n", "\n"))
        if literal and (examples := _examples(literal["content"])):
            found.append(_Docstring(literal["opening"], examples, literal["quotes"]))
    return found


def _examples(content: str) -> str:
    try:
        examples = doctest.DocTestParser().get_examples(content)
    except ValueError:  # doctest would refuse them too
        return ""
    return "".join(map(_written, examples))


def _written(example: doctest.Example) -> str:
    return ">>> " + example.source.rstrip("\n").replace("\n", "\n... ") + "\n" + example.want
