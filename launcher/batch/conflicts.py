"""Conflicts: whose turn it is to resolve one, and whether a resolution kept both sides."""

import asyncio
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from launcher.ledger.records import Conflict
from launcher.repo.commits import Entry, entries_at
from launcher.repo.git import Git, Repo

_WORD = re.compile(r"\w+|[^\w\s]")


class Turns:
    """One unit at a time resolves a conflict in a file. At once, all but one would conflict again."""

    def __init__(self) -> None:
        self._paths: dict[str, set[str]] = {}
        self._freed = asyncio.Event()

    def take(self, unit: str, paths: Collection[str]) -> bool:
        """Take the turn for these files, or else give up any that the unit has."""
        if self._are_free(unit, paths):
            self._paths.setdefault(unit, set()).update(paths)
            return True
        self.give_up(unit)
        return False

    async def wait(self, unit: str, paths: Collection[str]) -> None:
        while not self.take(unit, paths):
            await self._freed.wait()

    def give_up(self, unit: str) -> None:
        if self._paths.pop(unit, None):
            self._freed.set()
            self._freed = asyncio.Event()

    def _are_free(self, unit: str, paths: Collection[str]) -> bool:
        return all(taken.isdisjoint(paths) for holder, taken in self._paths.items() if holder != unit)


@dataclass(frozen=True)
class Drop:
    """A file whose resolution does not hold both sides."""

    path: str
    loses_other_side: bool
    avoidable: bool
    """Both sides are text, so that a resolution could hold them."""


def dropped_sides(repo: Repo, conflict: Conflict, other: str, resolution: str) -> list[Drop]:
    commits = (conflict.base, conflict.own, other, resolution)
    versions = [entries_at(repo, commit, conflict.paths) for commit in commits]
    drops = [_drop(repo, path, *(version[path] for version in versions)) for path in conflict.paths]
    return list(filter(None, drops))


def survives(base: str, side: str, rival: str, resolution: str) -> bool:
    """Whether a side's change is in the resolution. Words are compared, since lines may be rewritten."""
    in_base, in_side, in_rival, kept = (
        Counter(_WORD.findall(text)) for text in (base, side, rival, resolution)
    )
    removed_by_rival = in_base - in_rival
    if added := in_side - in_base:
        return all(kept[word] >= max(in_side[word] - removed_by_rival[word], added[word]) for word in added)
    removed = in_base - in_side - removed_by_rival
    return not removed or any(kept[word] < in_rival[word] for word in removed)


def _drop(
    repo: Repo, path: str, base: Entry | None, own: Entry | None, other: Entry | None, resolved: Entry | None
) -> Drop | None:
    own_text, other_text = _text(repo, own), _text(repo, other)
    if own_text is None or other_text is None:  # one side deleted the file, or it cannot be merged by lines
        return Drop(path, loses_other_side=resolved != other, avoidable=False)
    base_text, resolution = _text(repo, base) or "", _text(repo, resolved) or ""
    keeps_other = survives(base_text, other_text, own_text, resolution)
    if keeps_other and survives(base_text, own_text, other_text, resolution):
        return None
    return Drop(path, loses_other_side=not keeps_other, avoidable=True)


def _text(repo: Repo, entry: Entry | None) -> str | None:
    if entry is None or not entry.is_file:
        return None
    content = Git(repo.root).run("cat-file", "blob", entry.blob)
    return None if b"\0" in content else content.decode(errors="replace")
