"""Tests that a lead wrote for a unit: kept out of the base, given to that unit, and closed to its worker."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from launcher.batch.merging import apply, keep
from launcher.errors import LaunchError
from launcher.globs import matches
from launcher.ledger.records import BatchRecord, UnitRecord
from launcher.repo.commits import (
    Entry,
    Merged,
    changes,
    commit_tree,
    entries_at,
    files_in,
    timeless_commit,
    with_entries,
)
from launcher.repo.git import Repo
from launcher.repo.snapshot import Base


def name_files(
    repo: Repo, units: Sequence[UnitRecord], written: str, earlier: Mapping[str, UnitRecord]
) -> list[UnitRecord]:
    """Turn each unit's `tests` into the names of files in the commit `written`.

    A unit that is dispatched again may name the tests that it was given before.
    """
    if not any(unit.tests for unit in units):
        return list(units)
    files = files_in(repo, written)
    named = []
    for unit in units:
        known = [*files, *(earlier[unit.id].tests if unit.id in earlier else ())]
        named.append(replace(unit, tests=_matching(unit, known)))
    return named


def set_aside(repo: Repo, units: Sequence[UnitRecord], written: str, unwritten: str | None) -> str:
    """`written`, with the units' tests as they are in `unwritten`."""
    paths = {path for unit in units for path in unit.tests}
    if not paths:
        return written
    return with_entries(
        repo, written, entries_at(repo, unwritten, paths) if unwritten else dict.fromkeys(paths)
    )


def base_without(repo: Repo, units: Sequence[UnitRecord], checkout: Base) -> str:
    """The commit that a batch starts from. A checkout with nothing new but the tests counts as clean."""
    tree = set_aside(repo, units, checkout.commit, checkout.head)
    if tree == checkout.commit:
        return checkout.commit
    if checkout.head and not changes(repo, checkout.head, tree):
        return checkout.head
    return commit_tree(repo, tree, checkout.head, "Snapshot of the working tree")


def store(
    repo: Repo,
    batch: BatchRecord,
    units: Sequence[UnitRecord],
    written: str,
    earlier: Mapping[str, UnitRecord],
) -> list[UnitRecord]:
    """Keep each unit's tests in a commit on the batch's tip, from which they were set aside."""
    return [
        _stored(repo, batch, unit, written, earlier.get(unit.id)) if unit.tests else unit for unit in units
    ]


def as_given(repo: Repo, units: Iterable[UnitRecord]) -> dict[str, Entry | None]:
    """The tests of all of the units."""
    given: dict[str, Entry | None] = {}
    for unit in units:
        if unit.tests_commit:
            given |= entries_at(repo, unit.tests_commit, unit.tests)
    return given


def added_to(repo: Repo, unit: UnitRecord, tree: str) -> Merged:
    assert unit.tests_commit
    return apply(repo, f"{unit.tests_commit}^", unit.tests_commit, tree)


def tampered(repo: Repo, unit: UnitRecord, start: str, commit: str) -> list[str]:
    """The given tests that `commit` does not hold as they were given."""
    if not unit.tests_commit:
        return []
    expected = added_to(repo, unit, start)
    closed = set(unit.tests).difference(expected.conflicts)  # its worker had to resolve the others
    return [change.path for change in changes(repo, expected.tree, commit) if change.path in closed]


def _stored(
    repo: Repo, batch: BatchRecord, unit: UnitRecord, written: str, earlier: UnitRecord | None
) -> UnitRecord:
    entries = entries_at(repo, written, unit.tests)
    if earlier and earlier.tests_commit:
        on_tip = entries_at(repo, batch.tip, unit.tests)
        not_rewritten = [path for path in earlier.tests if path in entries and entries[path] == on_tip[path]]
        if not_rewritten == earlier.tests == unit.tests:
            return replace(unit, tests_commit=earlier.tests_commit)
        entries |= entries_at(repo, earlier.tests_commit, not_rewritten)
    commit = timeless_commit(repo, with_entries(repo, batch.tip, entries), batch.tip, "Tests for a unit")
    return replace(unit, tests_commit=keep(repo, batch, commit))


def _matching(unit: UnitRecord, files: Sequence[str]) -> list[str]:
    found = set()
    for pattern in unit.tests:
        matched = {path for path in files if matches(pattern, path)}
        if not matched:
            raise LaunchError(
                f"Unit `{unit.id}`: `tests` names {pattern}, but there is no such file, or git ignores it. "
                "Write the tests before you dispatch."
            )
        found |= matched
    return sorted(found)
