"""Move the tests inside a Rust source file from one version of it to another."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from launcher.batch.split.languages.rust import LANGUAGE, is_for_tests, may_hold_cases
from launcher.batch.split.outline import Item, Scope, Statement, examples, outline
from launcher.batch.split.pieces import aligned
from launcher.batch.split.syntax import text


def with_old_tests(old: bytes, new: bytes) -> bytes:
    """The new code with the old tests."""
    return _graft_file(new, old, ())


def imports_of(source: bytes) -> set[str]:
    """The imports that `use super::*` passes on to a file's tests, each also under `#[cfg(test)]`."""
    lines = {line for item in outline(LANGUAGE, source).items for line in item.meaning.imports.values()}
    return lines | {f"#[cfg(test)]{line}" for line in lines}


def with_new_tests(old: bytes, new: bytes, new_modules: Collection[str]) -> bytes:
    """The old code with the new tests. `new_modules` are declared too, or their tests would not be built."""
    grafted = _graft_file(old, new, new_modules)
    if grafted.split() == new.split():
        return new
    # The examples of an item that does not exist yet need something else to document.
    present = set(examples(grafted))
    for number, comments in enumerate(_leads(outline(LANGUAGE, new))):
        if not present.issuperset(examples(comments)):
            grafted += b"\n%s\n#[cfg(doctest)]\nstruct Example%d;\n" % (comments.strip(), number)
    return grafted


def _leads(scope: Scope) -> Iterator[bytes]:
    for item in scope.items:
        yield item.lead
        if item.scope:
            yield from _leads(item.scope)


def _graft_file(code: bytes, tests: bytes, new_modules: Collection[str]) -> bytes:
    of_code, of_tests = outline(LANGUAGE, code), outline(LANGUAGE, tests)
    head = _with_examples(of_code.head, of_tests.head)
    return _graft(replace(of_code, head=head), of_tests, new_modules)


def _graft(code: Scope, tests: Scope, new_modules: Collection[str]) -> bytes:
    counterparts = {item.key: item for item in tests.items}
    code_keys = {item.key for item in code.items}
    promoted = _promoted(code, tests)
    statements = []
    for from_code, from_tests in aligned(code.items, tests.items):
        if from_code and not _is_test(from_code, promoted):
            statements.append(_with_tests_of(from_code, from_tests or counterparts.get(from_code.key)))
        if from_tests is None:
            continue
        is_missing = from_tests.key not in code_keys
        if _is_test(from_tests, promoted) or (is_missing and _declares(from_tests, new_modules)):
            statements.append((from_tests.lead, from_tests.text))
        elif is_missing and (module := _tests_of_module(from_tests)):
            statements.append((b"\n", module))
    return code.render(statements)


def _promoted(left: Scope, right: Scope) -> set[str]:
    """The helpers and imports that are for tests in one version only. They count as code."""
    items = [*left.items, *right.items]
    helpers = {_essence(item) for item in items if is_for_tests(item) and not may_hold_cases(item)}
    return helpers.intersection(_essence(item) for item in items if not is_for_tests(item))


def _essence(item: Item) -> str:
    return re.sub(r"^pub(\([^)]*\))? ", "", text(item.node))


def _is_test(item: Item, promoted: Collection[str]) -> bool:
    return is_for_tests(item) and _essence(item) not in promoted


def _with_tests_of(item: Item, other: Item | None) -> Statement:
    lead = _with_examples(item.lead, other.lead) if other else item.lead
    if item.scope is None:
        return lead, item.text
    return lead, _graft(
        item.scope, other.scope if other and other.scope else replace(item.scope, items=[]), ()
    )


def _tests_of_module(item: Item) -> bytes:
    """An inline module with only its tests left; nothing if it has none."""
    if item.node.type != "mod_item" or not item.scope:
        return b""
    emptied = replace(item.scope, items=[])
    grafted = _graft(emptied, item.scope, ())
    return b"" if grafted == emptied.render([]) else grafted


def _declares(item: Item, modules: Collection[str]) -> bool:
    return item.node.type == "mod_item" and not item.scope and item.meaning.binds[0] in modules


def _with_examples(comments: bytes, other: bytes) -> bytes:
    return comments if examples(comments) == examples(other) else other
