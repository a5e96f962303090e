"""The one expected error, which the command line turns into a message and exit code 2."""

from collections.abc import Iterable


class LaunchError(Exception):
    """Something that the user can fix. The message says what is wrong, where, and what to do."""


def near_miss(word: str, known: Iterable[str], cutoff: float) -> str | None:
    """The known word of which `word` looks like a slip."""
    from difflib import get_close_matches

    by_lower = {name.lower(): name for name in known}
    return next((by_lower[name] for name in get_close_matches(word.lower(), by_lower, 1, cutoff)), None)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that names the known word nearest to `word`; empty if none is."""
    meant = near_miss(word, known, cutoff=0.6)
    return "" if meant is None else f" Did you mean `{meant}`?"
