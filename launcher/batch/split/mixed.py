"""Move the runner's settings between two versions of a file that also holds other things."""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Collection, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

import tomli_w

from launcher.batch.split import maven, pieces, recipes
from launcher.batch.split.pieces import Piece
from launcher.batch.split.reach import Reach
from launcher.batch.split.syntax import descendants, field, parse, text
from launcher.batch.split.tools import LINTER_FILES, PYTHON_TOOLS

Graft = Callable[[bytes, bytes], bytes]
"""Takes two versions, and gives the code of the first with the test settings of the second.

Gives the first itself if the test settings agree, else the second itself if the code does. An absent file is
empty. Raises ValueError for a file that it cannot read.
"""
Table = dict[str, Any]
Key = tuple[str, ...]

_PYTHON_RUNNERS = ("pytest", "tox", "nox", "coverage")
_PACKAGE_KEYS = ("jest", "vitest", "mocha", "ava", "tap", "c8", "nyc", "jasmine")
_PACKAGE_LINTER_KEYS = {"eslint": "eslintConfig", "prettier": "prettier", "xo": "xo", "standard": "standard"}
_CARGO_KEYS = (
    *("test", "package.autotests", "lib.test", "lib.doctest", "lib.harness"),
    *("profile.test", "workspace.default-members"),
)
_NPMRC = r"\s*(script-shell|node-options|ignore-scripts|if-present|shell-emulator)"
_GRADLE = r"(tasks\W+(\w+\W+)?)?[tT]est\b"
_CMAKE = r"(?i)\s*(add_test|enable_testing|set_tests_properties|gtest_discover_tests)\b"


def graft_for(path: str, reach: Reach) -> Graft | None:
    """None if the file is of no kind that holds test settings."""
    name = posixpath.basename(path)
    called = reach.parts.get(path, set())
    python_tools = [*_PYTHON_RUNNERS, *(reach.programs & (PYTHON_TOOLS | LINTER_FILES.keys()))]
    match name:
        case "package.json":
            return partial(_graft_package, called, reach.programs)
        case "pyproject.toml":
            keys = [("tool", tool) for tool in python_tools]
            return partial(
                _graft_toml, [*keys, ("tool", "hatch", "envs"), ("tool", "poe"), ("tool", "pdm", "scripts")]
            )
        case "Cargo.toml":
            lints = ("lints", "workspace.lints") if "clippy" in reach.programs else ()
            return partial(_graft_toml, [tuple(key.split(".")) for key in (*_CARGO_KEYS, *lints)])
        case "setup.cfg":
            return partial(_graft_sections, r"\[", rf"\[(tool:)?({'|'.join(python_tools)}|testenv)\b")
        case ".npmrc" | ".yarnrc":
            return partial(_graft_sections, r".", _NPMRC)
        case "build.gradle" | "build.gradle.kts":
            return partial(_graft_sections, r"\w", _GRADLE)
        case "CMakeLists.txt":
            return partial(_graft_sections, r"[ \t]*\w+[ \t]*\(", _CMAKE)
        case "pom.xml":
            return maven.graft
    if re.fullmatch(r"vite\.config\.[cm]?[jt]s", name):
        return _graft_vite
    if called or recipes.is_recipe_file(path):
        return partial(_graft_pieces, partial(recipes.pieces, path, called))
    return None


def _graft_pieces(cut: Callable[[Sequence[str]], list[list[Piece]]], code: bytes, tests: bytes) -> bytes:
    of_code, of_tests = cut([each.decode("utf-8-sig", "surrogateescape") for each in (code, tests)])
    if pieces.same(of_code, of_tests, is_test=True):
        return code
    if pieces.same(of_code, of_tests, is_test=False):
        return tests
    return pieces.grafted(of_code, of_tests).encode(errors="surrogateescape")


def _graft_sections(start: str, test_start: str, code: bytes, tests: bytes) -> bytes:
    """For a file in which each section begins with a line that matches `start`."""

    def cut(content: str) -> list[Piece]:
        sections = filter(None, re.split(rf"(?m)^(?={start})", content))
        return [Piece(each.partition("\n")[0], each, bool(re.match(test_start, each))) for each in sections]

    return _graft_pieces(lambda contents: [cut(each) for each in contents], code, tests)


def _graft_toml(keys: Sequence[Key], code: bytes, tests: bytes) -> bytes:
    of_code, of_tests = (tomllib.loads(each.decode("utf-8-sig")) for each in (code, tests))
    result = _with_values(of_code, of_tests, keys)
    if result == of_code:
        return code
    return tests if result == of_tests else tomli_w.dumps(result).encode()


def _graft_package(called: Collection[str], programs: Collection[str], code: bytes, tests: bytes) -> bytes:
    of_code, of_tests = json.loads(code or b"{}"), json.loads(tests or b"{}")
    if not (isinstance(of_code, dict) and isinstance(of_tests, dict)):
        raise ValueError("package.json holds no object")
    scripts = [*_table(of_code, "scripts"), *_table(of_tests, "scripts")]
    keys: list[Key] = [
        ("scripts", name) for name in scripts if name in called or re.match("(pre|post)?test", name)
    ]
    keys += [(key,) for key in _PACKAGE_KEYS]
    keys += [(key,) for linter, key in _PACKAGE_LINTER_KEYS.items() if linter in programs]
    result = _with_values(of_code, of_tests, keys)
    if result == of_code:
        return code
    return tests if result == of_tests else json.dumps(result, indent=2).encode() + b"\n"


def _with_values(table: Table, source: Table, keys: Sequence[Key]) -> Table:
    """A copy of the table that holds what `source` holds, or lacks, under each key."""
    result = deepcopy(table)
    for key in keys:
        _copy_value(result, source, key)
    return result


def _copy_value(table: Table, source: Table, key: Key) -> None:
    name, rest = key[0], key[1:]
    if not rest:
        if name in source:
            table[name] = source[name]
        else:
            table.pop(name, None)
        return
    inner = dict(_table(table, name))
    _copy_value(inner, _table(source, name), rest)
    if inner == _table(table, name):
        return
    table[name] = inner
    if not inner and name not in source:
        del table[name]


def _table(table: Table, name: str) -> Table:
    value = table.get(name)
    return value if isinstance(value, dict) else {}


def _graft_vite(code: bytes, tests: bytes) -> bytes:
    """The file is a program, so it cannot be cut: all of it is the runner's if its `test` key differs."""
    return code if _test_keys(code) == _test_keys(tests) else tests


def _test_keys(config: bytes) -> list[str]:
    pairs = descendants(parse("typescript", config), "pair")
    return [text(pair) for pair in pairs if field(pair, "key").strip("\"'") == "test"]
