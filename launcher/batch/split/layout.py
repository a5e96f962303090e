"""Tell test files, fixtures and snapshots from product code by where they lie."""

import posixpath
import re
from collections.abc import Collection
from pathlib import PurePosixPath

from launcher.repo.blobs import Tree

_JS = r"[cm]?[jt]sx?"
_SOURCE = re.compile(rf"\.(py|{_JS}|rs|go|java|kt|scala|rb|php|cs|swift|exs?|lua|c|cc|cpp|h|hpp)$")
_CASES = re.compile(
    rf"""
    test_.*\.(py|rb|lua|c|cc|cpp) | .*_tests?\.(py|rb|lua|exs|dart|c|cc|cpp) | .*_unittest\.(py|cc|cpp)
    | .*[._-](test|spec|cy|test-d)\.{_JS} | .*_test\.go | .*_spec\.(rb|lua) | .*\.(bats|phpt)
    | .*[a-z0-9](Tests?|IT|TestCase)\.(java|kt|scala|groovy|cs|php|swift)
    """,
    re.VERBOSE,
)
_SUPPORT = re.compile(
    r"""
    conftest\.py | (run[_-]?)?tests?([_-].*)?\.(ba)?sh | .*[._-]tests?\.(ba)?sh
    | .*\.(snap|ambr|golden|expected) | .*\.(golden|expected|approved|verified)\.\w+
    | (expected|golden)([_-].*)?\.(txt|out|json|csv)
    """,
    re.VERBOSE,
)
# Product code has these names too: a test client, a `test` command, a template engine's `tests`.
_PERHAPS_CASES = re.compile(
    rf"tests?\.\w+|test[_-].*\.({_JS}|rs)|.*_tests?\.rs|Test[A-Z]\w*\.(java|kt|cs|php)"
)

_TEST_FOLDER = re.compile(
    r"[Tt]ests?|__(tests?|snapshots|mocks|fixtures)__|test[_-]?(data|suite|cases|files|fixtures)"
    r"|(unit|integration|functional|acceptance|e2e)[_-]?[Tt]ests?|.+\.\w*Tests?|testFixtures|androidTest"
)
_PERHAPS_TEST_FOLDERS = {"testing", "spec", "specs", "e2e", "cypress"}
_DATA_FOLDERS = {
    "fixtures",
    "snapshots",
    "golden",
    "goldens",
    "expected",
    "cassettes",
    "testdata",
    "__fixtures__",
}
_JVM_PRODUCT = re.compile(r"(^|/)src/main/")

_DECLARES_CASE = re.compile(
    rb"^[ \t]*((async )?def test|(describe|it|test)(\.\w+)*\s*\(|@Test\b)|^(assert\b|#\[(\w+::)*test\b)",
    re.MULTILINE,
)
_ASSERTS = re.compile(rb"\b(assert|expect|should|pytest|unittest)|\bt\.\w+\(")


def is_named_as_cases(path: str) -> bool:
    return bool(_CASES.fullmatch(posixpath.basename(path)))


def is_in_data_folder(path: str) -> bool:
    return not _DATA_FOLDERS.isdisjoint(PurePosixPath(path).parent.parts)


def is_test(path: str, tree: Tree, given_to_runners: Collection[str] = ()) -> bool:
    """`given_to_runners` are the files and folders that a check names to its test runner."""
    file = PurePosixPath(path)
    product = _JVM_PRODUCT.search(path)
    folders = PurePosixPath(path[: product.end()] if product else path).parents[:-1]
    if any(_is_test_folder(folder, tree) for folder in folders):
        return True
    if product:
        return False
    if is_named_as_cases(path) or _SUPPORT.fullmatch(file.name):
        return True
    if not _SOURCE.search(path):
        return is_in_data_folder(path) or (path in given_to_runners and b">>> " in tree.read(path))
    is_given = any(str(each) in given_to_runners for each in (file, *folders))
    return bool(is_given or _PERHAPS_CASES.fullmatch(file.name)) and _holds_cases(tree.read(path))


def _is_test_folder(folder: PurePosixPath, tree: Tree) -> bool:
    # A Python package may ship helpers for its users' tests as `package.test`.
    is_subpackage = (
        folder.name == "test" and len(folder.parts) > 1 and tree.has(f"{folder.parent}/__init__.py")
    )
    if is_subpackage or folder.name in _PERHAPS_TEST_FOLDERS:
        names = map(posixpath.basename, tree.files_below(str(folder)))
        return any(is_named_as_cases(name) or re.search(r"Spec\.\w+$", name) for name in names)
    return bool(_TEST_FOLDER.fullmatch(folder.name))


def _holds_cases(content: bytes) -> bool:
    return bool(_DECLARES_CASE.search(content) and _ASSERTS.search(content))
