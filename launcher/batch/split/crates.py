"""What other files of a Rust crate say about a source file."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from launcher.repo.blobs import Blobs, Difference, Tree

_TEST_NAME = re.compile(rb"#\[(?:\w+::)*test\]\s*(?:#\[.*\]\s*)*(?:async )?fn (\w+)")


def may_have_tests(source: bytes) -> bool:
    return bool(re.search(rb"#!?\s*\[[^]]{0,200}test|```", source))


def is_test_module(path: str, tree: Tree) -> bool:
    """Whether the file, or a module around it, is declared as `#[cfg(test)] mod name;`."""
    if re.search(r"(?m)^#!\[cfg\(test\)\]", tree.text(path)):
        return True
    module = _module(path)
    for inner in (module, *module.parents[:-1]):
        if inner.name == "src":
            break
        declaration = rf"#\[cfg\(test\)\]\s*(#\[.*\]\s*)*(pub\S* )?mod {re.escape(inner.name)};"
        parents = [
            f"{inner.parent}.rs",
            *(str(inner.parent / name) for name in ("lib.rs", "main.rs", "mod.rs")),
        ]
        if any(re.search(declaration, tree.text(parent)) for parent in parents):
            return True
    return False


def _module(path: str) -> PurePosixPath:
    file = PurePosixPath(path)
    return file.parent if file.stem == "mod" else file.with_suffix("")


class Moves:
    """The source files that a diff adds and deletes."""

    def __init__(self, changed: Sequence[Difference], blobs: Blobs) -> None:
        sources = [change for change in changed if change.path.endswith(".rs")]
        self._deleted = [blobs.read(change.old) for change in sources if not change.new]
        added = {change.path: blobs.read(change.new) for change in sources if not change.old}
        self.new_modules_with_tests = {
            _module(path).name
            for path, source in added.items()
            if may_have_tests(source) and not self.origin(source)
        }

    def origin(self, added: bytes) -> bytes:
        """The deleted file from which most of an added file's tests came; empty if there is none."""
        names = set(_TEST_NAME.findall(added))

        def shared(deleted: bytes) -> int:
            return len(names.intersection(_TEST_NAME.findall(deleted)))

        return max(filter(shared, self._deleted), key=shared, default=b"")
