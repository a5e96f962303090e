"""Hold a unit's changes against its `paths` and the rules."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import PurePosixPath

_TEST_FILE = re.compile(
    r"(^|/)(tests?|specs?|__tests__|testdata)/|(^|/)(test_[^/]*|conftest\.py|tests?\.\w+)$"
    r"|[._-](test|spec)\.\w+$|[a-z0-9]Tests?\.\w+$"
)


def matches(pattern: str, path: str) -> bool:
    """`*` stays inside one name and `**` spans folders. A folder covers all that is below it."""
    globs, names = PurePosixPath(pattern).parts, path.split("/")

    @cache
    def rest(glob: int, name: int) -> bool:
        if glob == len(globs):
            return name == len(names) or not globs or "*" not in globs[-1]
        if globs[glob] == "**":
            return any(rest(glob + 1, skipped) for skipped in range(name, len(names) + 1))
        # Brackets are as often a name (`[id].tsx`) as a class.
        same = name < len(names) and (globs[glob] == names[name] or fnmatchcase(names[name], globs[glob]))
        return same and rest(glob + 1, name + 1)

    return rest(0, 0)


def out_of_scope(changed: Iterable[str], paths: Sequence[str] | None, protected: Sequence[str]) -> list[str]:
    return [path for path in changed if not _allowed(path, paths, protected)]


def _allowed(path: str, paths: Sequence[str] | None, protected: Sequence[str]) -> bool:
    rule = next((rule for rule in protected if _within(path.lower(), rule.lower())), None)
    if rule is None:
        return paths is None or any(matches(pattern, path) for pattern in paths)
    # `**` covers the rules but does not name them.
    top = rule.split("/")[0]
    return any(
        matches(pattern, path) and PurePosixPath(pattern).parts[:1] == (top,) for pattern in paths or ()
    )


def _within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def is_test(path: str) -> bool:
    return bool(_TEST_FILE.search(path))
