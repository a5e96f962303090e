"""Find the names that a test file takes from other files, and that a new definition would override."""

import re
from pathlib import PurePosixPath

from launcher.repo.blobs import Tree

_BUILT_IN_FIXTURES = {"capfd", "caplog", "capsys", "monkeypatch", "recwarn", "subtests", "tmp_path", "tmpdir"}
_FIXTURE = re.compile(r"(?s)@(?:\w+\.)?fixture\b.*?\bdef (\w+)")
_BASES = re.compile(r"\bclass \w+(?:\(([^)]*)\)| extends ([\w.]+))")
_METHOD = re.compile(r"\b(?:def|void) (\w+)\(")


def inherited_names(path: str, tree: Tree) -> set[str]:
    if path.endswith(".py"):
        return _fixtures(path, tree) | _methods(path, tree)
    return _methods(path, tree) if path.endswith(".java") else set()


def _fixtures(path: str, tree: Tree) -> set[str]:
    conftests = [str(folder / "conftest.py") for folder in PurePosixPath(path).parents]
    return _BUILT_IN_FIXTURES.union(*(_FIXTURE.findall(tree.text(each)) for each in conftests))


def _methods(path: str, tree: Tree) -> set[str]:
    """The methods in the files that define its classes' bases, and theirs."""
    files = [path]
    searched = {"TestCase", "object"}
    for file in files:  # grows as bases are found
        written = " ".join(part for match in _BASES.findall(tree.text(file)) for part in match)
        bases = set(re.findall(r"(\w+)(?![\w.])", written)) - searched
        searched |= bases
        if bases:
            defining = tree.grep(f"class ({'|'.join(bases)})[^A-Za-z0-9_]", ["*.py", "*.java"])
            files += [each for each in defining if each not in files]
    return {name for file in files[1:] for name in _METHOD.findall(tree.text(file))}
