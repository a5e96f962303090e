"""Match paths against globs, in which `*` stays inside one name and `**` spans folders."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

Parts = tuple[str, ...]


def matches(pattern: str, path: str) -> bool:
    """A pattern that names a folder, with no `*` in its last name, covers all that is below it."""
    parts = PurePosixPath(pattern).parts
    if not parts or "*" not in parts[-1]:
        parts += ("**",)
    return () in remainders(parts, path.split("/"))


def remainders(pattern: Sequence[str], names: Iterable[str]) -> set[Parts]:
    """What is left of a pattern after each way in which its start can match the names."""
    left = _past_stars({tuple(pattern)})
    for name in names:
        spanning = {parts for parts in left if parts[:1] == ("**",)}
        matched = {parts[1:] for parts in left - spanning if parts and _is_match(parts[0], name)}
        left = _past_stars(spanning | matched)
    return left


def _past_stars(patterns: set[Parts]) -> set[Parts]:
    """Add what is left of each pattern if a leading `**` matches nothing."""
    found = set(patterns)
    for parts in patterns:
        while parts[:1] == ("**",):
            parts = parts[1:]
            found.add(parts)
    return found


def _is_match(glob: str, name: str) -> bool:
    # Brackets are as often a name (`[id].tsx`) as a class.
    return glob == name or fnmatchcase(name, glob)
