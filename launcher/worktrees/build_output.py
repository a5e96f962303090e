"""Tell what a tool made from what a person or a model wrote."""

import os
import re
from pathlib import Path

from launcher.repo.files import entries, is_folder, status

HUGE_BYTES = 10_000_000

_MADE_BY_A_TOOL = re.compile(
    r"""
      node_modules | __pycache__ | .*\.(pyc|pyo|egg-info|tsbuildinfo)
    | \.(pytest_cache|mypy_cache|ruff_cache|hypothesis|tox|nox|eggs|coverage|eslintcache|nyc_output)
    | \.(next|nuxt|svelte-kit|turbo|parcel-cache|pnpm-store|gradle|terraform|dart_tool|zig-cache)
    | CMakeFiles | CMakeCache\.txt | (CTestTestfile|cmake_install)\.cmake
    """,
    re.VERBOSE,
)
_MARKS_OF_A_TOOLS_FOLDER = ("CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "maven-status", "conda-meta")
_TEST_DATA = re.compile(r"(^|/)(_*fixtures?_*|test-?_?data|resources)/")
# How ELF, Mach-O and Java's class files start.
_MACHINE_CODE = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")

_BUILD_FOLDER = re.compile(r"_?build.*|cmake-build.*|dist|out|target|obj")
_BUILD_PRODUCTS = (".o", ".a", ".d", ".tsbuildinfo")
_USUAL_OUTPUT_FOLDERS = re.compile(
    rf"{_BUILD_FOLDER.pattern}|coverage|htmlcov|_?site|vendor|deps|te?mp|\..*|.*generated.*"
)
_PROJECT_FILES = ("package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml", "Makefile")
_SOURCE = re.compile(
    r".*\.(py|pyi|[cm]?[jt]s|[jt]sx|vue|svelte|rs|go|java|kt|scala|c|cc|cpp|h|hpp|cs|swift|rb|php|exs?|sh|sql)"
)
_GENERATED_SOURCE = re.compile(r"_version\.py|.*(\.d\.ts|\.min\.js|_pb2(_grpc)?\.pyi?|\.pb\.\w+|\.gen\.\w+)")


def is_regenerable(root: Path, path: str) -> bool:
    """Whether this is installed packages, a cache or a build folder, which its tool will make again."""
    if _TEST_DATA.search(path) and "__pycache__" not in path:
        return False
    if _MADE_BY_A_TOOL.fullmatch(os.path.basename(path)):
        return True
    marks = (root / path / mark for mark in _MARKS_OF_A_TOOLS_FOLDER)
    return is_folder(root / path) and any(map(os.path.lexists, marks))


def is_worth_keeping(root: Path, ignored: str) -> bool:
    """Whether a build made this, and not a test: a log or a database would change the next run."""
    in_a_build_folder = any(_BUILD_FOLDER.fullmatch(name) for name in ignored.split("/"))
    return in_a_build_folder or ignored.endswith(_BUILD_PRODUCTS) or is_compiled(root, ignored)


def may_be_test_input(root: Path, ignored: str) -> bool:
    name = os.path.basename(ignored)
    is_clutter = name.startswith(".") or name.endswith((".log", ".swp", "~", ".md"))
    return not (is_clutter or is_regenerable(root, ignored) or _is_output_folder(root, ignored))


def is_huge(file: Path) -> bool:
    found = status(file)
    return found is not None and found.st_size > HUGE_BYTES


def is_compiled(root: Path, path: str) -> bool:
    file = root / path
    if _TEST_DATA.search(path) or file.is_symlink() or not file.is_file() or not os.access(file, os.R_OK):
        return False
    with file.open("rb") as opened:
        return opened.read(4) in _MACHINE_CODE


def sources_among(root: Path, ignored: list[str]) -> list[str]:
    """The files in or below these ignored paths that somebody seems to have written."""
    sources = []
    queue = list(ignored)
    for path in queue:
        if is_regenerable(root, path):
            continue
        if not is_folder(root / path):
            if _is_written_source(root, path):
                sources.append(path)
        elif not _is_output_folder(root, path):
            queue += [f"{path}/{entry.name}" for entry in entries(root / path)]
    return sorted(sources)


def _is_output_folder(root: Path, path: str) -> bool:
    """`build/` at the top of a project is output. `src/build/` may well be a package."""
    parent, _, name = path.rpartition("/")
    at_the_top = not parent or any((root / parent / file).exists() for file in _PROJECT_FILES)
    return at_the_top and bool(_USUAL_OUTPUT_FOLDERS.fullmatch(name))


def _is_written_source(root: Path, path: str) -> bool:
    name = os.path.basename(path)
    if not _SOURCE.fullmatch(name) or _GENERATED_SOURCE.fullmatch(name):
        return False
    # Where there is TypeScript, ignored JavaScript is what the compiler made of it.
    configs = (root / folder / "tsconfig.json" for folder in Path(path).parents)
    return not (name.endswith("js") and any(map(os.path.exists, configs)))
