"""List the programs that a shell command calls, and the folder in which each runs."""

from __future__ import annotations

import posixpath
import re
import shlex
from dataclasses import dataclass
from typing import TYPE_CHECKING

from launcher.batch.split.syntax import parse, text

if TYPE_CHECKING:
    from tree_sitter import Node

# What stands before the real program, with its options.
_WRAPPER = re.compile(
    r"""(
    \w+=\S* | env(\ -u\ \S+)* | exec | time | nice(\ -n\ \S+)? | cross-env | xvfb-run
    | c8 | nyc | npx | bunx | uvx(\ --(with|from|python)\ \S+)* | pipx\ run
    | timeout(\ -[ks]\ \S+|\ -\S+)*\ \S+ | (npm|pnpm|yarn|bundle)\ exec
    | (uv|poetry|pdm|pipenv|hatch)\ run(\ --(with|extra|group|python)\ \S+|\ -\S+)*
    )(\ -\S*)*\ """,
    re.VERBOSE,
)
_NOT_CALLS = ("command_substitution", "process_substitution", "comment")


@dataclass(frozen=True)
class Call:
    folder: str
    words: tuple[str, ...]
    redirected: bool = False
    """Whether its output goes to a file."""

    @property
    def program(self) -> str:
        return posixpath.basename(self.words[0])

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]

    def path(self, word: str) -> str:
        return resolve(self.folder, word)

    def values(self, *options: str) -> list[str]:
        """What is given for these options, as `-o value` or as `--option=value`."""
        found = []
        for word, following in zip(self.words, (*self.words[1:], ""), strict=True):
            name, equals, value = word.partition("=")
            if name in options:
                found.append(value if equals else following)
        return found


def resolve(folder: str, word: str) -> str:
    """A path from the top of the repository, which a leading slash stands for."""
    word = re.sub(r"^\$\{?PWD\}?/", "", word)
    return posixpath.normpath(posixpath.join("/", folder, word)).lstrip("/")


def calls(script: str, folder: str) -> list[Call]:
    """The calls whose exit code can matter: none inside `$(...)`, and none that only feeds a pipe."""
    walk = _Walk(folder, pipefail="pipefail" in script)
    walk.visit(parse("bash", script.encode(errors="replace")))
    return walk.calls


class _Walk:
    def __init__(self, folder: str, *, pipefail: bool) -> None:
        self.calls: list[Call] = []
        self._folder = folder
        self._pipefail = pipefail

    def visit(self, node: Node, *, piped: bool = False, redirected: bool = False) -> None:
        if node.type in _NOT_CALLS:
            return
        if node.type == "command":
            if not piped:
                self._command(node, redirected)
            return
        folder = self._folder
        children = node.named_children
        for child in children:
            is_last = child == children[-1]
            if node.type == "pipeline" and not is_last:
                self.visit(child, piped=not self._pipefail, redirected=True)
            elif node.type == "list" and not is_last:
                # The grammar hangs the pipe or redirection of `a && b > file` on the whole list.
                self.visit(child)
            else:
                self.visit(child, piped=piped, redirected=redirected or _writes_file(node))
        if node.type == "subshell":
            self._folder = folder

    def _command(self, node: Node, redirected: bool) -> None:
        parts = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
        words = _unwrapped([_unquoted(text(part)) for part in parts])
        if not words:
            return
        call = Call(self._folder, tuple(words), redirected)
        if call.program not in ("cd", "pushd"):
            self.calls.append(call)
        elif call.operands and "$" not in call.operands[0]:
            self._folder = call.path(call.operands[0])


def _writes_file(node: Node) -> bool:
    redirections = node.children_by_field_name("redirect")
    return any(re.match(r"[1&]?>>?\s*(?!/dev/|&)[^\s>]", text(each)) for each in redirections)


def _unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word


def _unwrapped(words: list[str]) -> list[str]:
    line = " ".join(re.sub(r"\s", "_", word) for word in words)
    end = 0
    while wrapper := _WRAPPER.match(line, end):
        end = wrapper.end()
    return words[line.count(" ", 0, end) :]
