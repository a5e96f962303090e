"""Build the trees that hold one part of a unit's diff without the other."""

from collections.abc import Sequence
from dataclasses import dataclass

from launcher.batch.split.reach import reach_of
from launcher.batch.split.versions import Sorter
from launcher.repo.blobs import Blobs, Tree, differences
from launcher.repo.commits import with_entries
from launcher.repo.git import Repo


@dataclass(frozen=True)
class Split:
    """Trees (git tree ids)."""

    tests_only: str | None
    """`before` plus only the unit's tests. None if the unit touched no tests, or nothing but tests."""
    old_tests: str | None
    """`after` without the unit's changes to existing tests and to the runner. New test cases stay in.

    None if that equals `after`.
    """
    only_old_tests: str | None
    """`after` with exactly `before`'s tests: a second chance, for when a new case needs a changed helper.

    None if `old_tests` is None or the same, or if the unit changed the runner.
    """
    changed_tests: tuple[str, ...]
    """The paths in which `old_tests` differs from `after`."""
    has_tests: bool
    has_code: bool
    no_new_tests: str | None = None
    """`after` with exactly `before`'s tests, whatever else is None. None if that equals `after`.

    Tests that failed at the start must be cured here too, where no new test can patch or stand in for them.
    """
    checks_it_wrote: frozenset[str] = frozenset()
    """The checks whose verdict comes from a script that the unit added."""


def split(repo: Repo, before: str, after: str, checks: Sequence[str], paths: Sequence[str] | None) -> Split:
    """`checks` are all of the batch's check commands, and `paths` the unit's globs."""
    changed = differences(repo, before, after)
    if not changed:
        return Split(None, None, None, (), has_tests=False, has_code=False)

    blobs = Blobs(repo)
    may_hold_tests = [change for change in changed if change.path.endswith((".py", ".rs"))]
    blobs.load(entry for change in may_hold_tests for entry in (change.old, change.new))
    old_tree, new_tree = Tree(repo, before, blobs), Tree(repo, after, blobs)
    reach = reach_of(checks, [old_tree, new_tree])
    sorter = Sorter(blobs, old_tree, new_tree, reach, paths or (), changed)
    files = {change.path: sorter.versions(change) for change in changed}
    has_tests = any(file.has_tests for file in files.values())
    has_code = any(file.has_code for file in files.values())

    tests_only = None
    if has_tests and has_code:
        tests = {path: file.tests_only for path, file in files.items() if file.has_tests}
        tests_only = with_entries(repo, before, tests)

    taken_out = {path: file.old_tests for path, file in files.items() if file.old_tests != file.new}
    old_tests = with_entries(repo, after, taken_out) if taken_out else None

    all_out = {path: file.only_old for path, file in files.items() if file.only_old != file.new}
    no_new_tests = with_entries(repo, after, all_out) if all_out else None

    only_old_tests = None
    if old_tests not in (None, no_new_tests) and not any(file.changes_runner for file in files.values()):
        only_old_tests = no_new_tests

    new_scripts = reach.scripts & {path for path, file in files.items() if file.has_tests and not file.old}
    written = frozenset(
        check for check in checks if new_scripts and new_scripts & reach_of([check], [new_tree]).scripts
    )

    return Split(
        tests_only, old_tests, only_old_tests, tuple(taken_out), has_tests, has_code, no_new_tests, written
    )
