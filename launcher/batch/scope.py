"""Hold a unit's changes against its `paths` and the rules."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from launcher.globs import matches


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
