"""The one expected error, which the command line turns into a message and exit code 2."""

from collections.abc import Iterable


class LaunchError(Exception):
    """Something that the user can fix. The message says what is wrong, where, and what to do."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that names the known word nearest to `word`; empty if none is."""
    from difflib import get_close_matches

    by_lower = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_lower, n=1)
    return f" Did you mean `{by_lower[close[0]]}`?" if close else ""
