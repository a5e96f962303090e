"""Decide what each tree of a split holds for one changed file."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import PurePosixPath

from launcher.batch.split import cases, crates, doctests, inline, layout, runner, scripts
from launcher.batch.split.inherited import inherited_names
from launcher.batch.split.languages import go, language_of, rust
from launcher.batch.split.mixed import Graft, graft_for
from launcher.batch.split.outline import Language
from launcher.batch.split.reach import Reach
from launcher.repo.blobs import PLAIN_MODES, Blobs, Difference, Tree
from launcher.repo.commits import Entry


@dataclass(frozen=True)
class Versions:
    """One file as each tree holds it. None means that it is absent."""

    old: Entry | None
    new: Entry | None
    tests_only: Entry | None
    old_tests: Entry | None
    only_old: Entry | None
    changes_runner: bool = False

    @property
    def has_tests(self) -> bool:
        return self.tests_only != self.old or self.only_old != self.new

    @property
    def has_code(self) -> bool:
        return self.tests_only != self.new


def _code(change: Difference) -> Versions:
    old, new = change.old, change.new
    return Versions(old, new, tests_only=old, old_tests=new, only_old=new)


def _changed_test(change: Difference) -> Versions:
    old, new = change.old, change.new
    return Versions(old, new, tests_only=new, old_tests=old, only_old=old)


def _new_test(change: Difference) -> Versions:
    return replace(_changed_test(change), old_tests=change.new)


def _runner(change: Difference) -> Versions:
    return replace(_changed_test(change), changes_runner=True)


def _is_plain(change: Difference) -> bool:
    """Neither side is a link or a submodule."""
    return all(entry.mode in PLAIN_MODES for entry in (change.old, change.new) if entry)


@dataclass(frozen=True)
class Sorter:
    blobs: Blobs
    before: Tree
    after: Tree
    reach: Reach
    paths: Sequence[str]
    changed: Sequence[Difference]

    def versions(self, change: Difference) -> Versions:
        path = change.path
        if self._is_the_task(change):
            return _code(change)
        if runner.is_setting(path, self.reach):
            return _runner(change)
        if not change.old and runner.is_shadow(path, self.before, self.after, self.reach):
            return _runner(change)
        if self._is_test(change):
            return self._test(change)
        if path in self.reach.scripts:
            # A script that did not exist weakens nothing: it is a new test.
            return _runner(change) if change.old else _new_test(change)
        if graft := graft_for(path, self.reach):
            return self._mixed(change, graft)
        if path.endswith(".rs"):
            return self._rust(change)
        if path.endswith(".py"):
            return self._python(change)
        if path.endswith(".go") and self._ends_go_tests_early(change):
            return _runner(change)
        return _code(change)

    def _is_the_task(self, change: Difference) -> bool:
        """Whether this is a script or a build file that the unit's `paths` names exactly."""
        path = change.path
        if path not in map(posixpath.normpath, self.paths):
            return False
        if runner.is_setting(path, self.reach) or graft_for(path, self.reach):
            return True
        if not change.old and scripts.is_named_as_check(path):
            return False  # There was nothing to mend: `paths` merely lets the unit write its check.
        return path in self.reach.scripts and not layout.is_named_as_cases(path)

    def _is_test(self, change: Difference) -> bool:
        tree = self.before if change.old else self.after
        if layout.is_test(change.path, tree, self.reach.given_to_runners):
            return True
        return change.path.endswith(".rs") and crates.is_test_module(change.path, tree)

    def _test(self, change: Difference) -> Versions:
        if runner.is_loaded_for_all_tests(change.path):
            return self._shared_setup(change)
        language = language_of(change.path)
        if not change.old:
            return _changed_test(change) if self._reaches_old_tests(change, language) else _new_test(change)
        if not (language and change.new and _is_plain(change)):
            return _changed_test(change)
        kept = self._with_new_cases(change, language)
        return replace(_changed_test(change), old_tests=self._entry(change, kept))

    def _reaches_old_tests(self, added: Difference, language: Language | None) -> bool:
        """Whether a new test file can change how other files' tests go."""
        if "__mocks__" in PurePosixPath(added.path).parts:
            return True
        if language is None or layout.is_in_data_folder(added.path):
            return False
        if added.path in self.reach.given_to_runners | self.reach.scripts:
            return False
        return cases.meddles(language, self.blobs.read(added.new))

    def _shared_setup(self, change: Difference) -> Versions:
        """A file such as conftest.py: the runner, apart from new fixtures and helpers."""
        language = language_of(change.path)
        if not (language and change.new and _is_plain(change)):
            return _runner(change)
        new = self.blobs.read(change.new)
        is_for_new_tests = not self.before.names(posixpath.dirname(change.path))
        if is_for_new_tests and not cases.meddles(language, new):
            return _new_test(change)
        kept = self._with_new_cases(change, language)
        if kept == new:
            return _new_test(change)
        return replace(_runner(change), old_tests=self._entry(change, kept))

    def _with_new_cases(self, change: Difference, language: Language) -> bytes:
        context = cases.Context(names=inherited_names(change.path, self.before))
        return cases.old_with_new_cases(language, *self._contents(change), context)

    def _mixed(self, change: Difference, graft: Graft) -> Versions:
        """A file such as package.json, of which a part is the runner's."""
        if not _is_plain(change):
            return _runner(change)
        old, new = self._contents(change)
        try:
            tests_only, without_tests = graft(old, new), graft(new, old)
        except (ValueError, RecursionError):
            return _runner(change)
        if without_tests == new:
            return _code(change)
        return replace(self._parted(change, tests_only, without_tests, without_tests), changes_runner=True)

    def _python(self, change: Difference) -> Versions:
        """A module, whose docstrings may be tests."""
        if not change.new:
            return _code(change)
        old, new = self._contents(change)
        tests_only, old_tests = doctests.with_examples_of(old, new), doctests.with_examples_of(new, old)
        if (tests_only, old_tests) == (old, new) or not self._runs_doctests:
            return _code(change)
        return self._parted(change, tests_only, old_tests, old_tests)

    def _rust(self, change: Difference) -> Versions:
        """A source file, which may have tests inside."""
        if not change.new:
            return _code(change)
        old, new = self._contents(change)
        origin = old if change.old else self._moves.origin(new)
        new_modules = self._moves.new_modules_with_tests
        if not (new_modules or crates.may_have_tests(old) or crates.may_have_tests(new)):
            return _code(change)
        try:
            only_old = inline.with_old_tests(origin, new)
            adds_tests = inline.with_new_tests(origin, new, new_modules) != origin
            tests_only = inline.with_new_tests(old, new, new_modules) if adds_tests else old
        except (ValueError, RecursionError):
            return _changed_test(change) if crates.may_have_tests(old) else _code(change)
        if only_old == new and not adds_tests:
            return _code(change)
        context = cases.Context(imports=inline.imports_of(origin))
        old_tests = cases.old_with_new_cases(rust.LANGUAGE, only_old, new, context)
        return self._parted(change, tests_only, old_tests, only_old)

    def _ends_go_tests_early(self, change: Difference) -> bool:
        """`go test` then says `ok`, just as if the tests had run."""
        old, new = self._contents(change)
        return go.exits_unnoticed(new) and not go.exits_unnoticed(old)

    @cached_property
    def _runs_doctests(self) -> bool:
        return doctests.are_run(self.before, self.reach)

    @cached_property
    def _moves(self) -> crates.Moves:
        return crates.Moves(self.changed, self.blobs)

    def _parted(self, change: Difference, tests_only: bytes, old_tests: bytes, only_old: bytes) -> Versions:
        entry = partial(self._entry, change)
        return Versions(change.old, change.new, entry(tests_only), entry(old_tests), entry(only_old))

    def _contents(self, change: Difference) -> tuple[bytes, bytes]:
        return self.blobs.read(change.old), self.blobs.read(change.new)

    def _entry(self, change: Difference, content: bytes) -> Entry | None:
        old, new = self._contents(change)
        if content == new:
            return change.new
        if content == old:
            return change.old
        model = change.new or change.old
        assert model
        return Entry(model.mode, self.blobs.write(content))
