"""The files that the client adds to a session by itself: CLAUDE.md, its kin, and what they import."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from launcher.repo.trees import Tree
from launcher.rules.files import LARGEST, Problem, line_at, loose_text

_AT_THE_ROOT = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
# The client follows `@path`, except inside code.
_IMPORT = re.compile(r"(?s)```.*?```|`[^`\n]*`|(?<!\S)@([\w./-]*\w)")


def read(tree: Tree) -> dict[str, str]:
    rules = [path for path in tree.under(".claude/rules") if path.endswith(".md")]
    wanted = {*_AT_THE_ROOT, *tree.tracked("CLAUDE.md"), *rules}
    texts: dict[str, str] = {}
    while found := tree.read(sorted(wanted - texts.keys()), LARGEST):
        texts |= {path: loose_text(content) for path, content in found.items()}
        wanted = {target for path in found for target, _ in _imports(path, texts[path])}
    return texts


def imports_of(protocol: str, texts: Mapping[str, str]) -> Iterator[Problem]:
    for path, text in texts.items():
        for target, line in _imports(path, text):
            if target != protocol:
                continue
            yield Problem(
                path,
                line,
                f"this imports {protocol}, so a lead would get it twice, once with its limits unfilled. "
                "Remove the `@`.",
            )


def _imports(path: str, text: str) -> Iterator[tuple[str, int]]:
    for found in _IMPORT.finditer(text):
        if not found[1]:  # code
            continue
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), found[1]))
        if not target.startswith(("../", "/")):
            yield target, line_at(text, found.start())
