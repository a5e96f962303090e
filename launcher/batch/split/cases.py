"""Keep what an edit adds to a test file, and take out what it changes."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from launcher.batch.split.outline import Item, Language, Scope, Statement, examples, outline
from launcher.batch.split.pieces import aligned
from launcher.batch.split.syntax import parse

_MAX_BYTES = 2_000_000


@dataclass(frozen=True)
class Context:
    """What the old tests had from outside their own text."""

    names: Collection[str] = ()
    """A definition of one of these overrides something."""
    imports: Collection[str] = ()
    """Repeating one of these statements changes nothing."""


_NO_CONTEXT = Context()


def old_with_new_cases(language: Language, old: bytes, new: bytes, context: Context = _NO_CONTEXT) -> bytes:
    """The old file, plus the new one's new cases, helpers and imports. When in doubt, the old file."""
    if old == new or max(len(old), len(new)) > _MAX_BYTES:
        return old
    try:
        old_file, new_file = outline(language, old), outline(language, new)
        if new_file.node.has_error and not old_file.node.has_error:
            return old
        head = _with_old_examples(old_file.head, new_file.head)
        merged = _Merge(language, old_file, replace(new_file, head=head), context).text()
    except (ValueError, RecursionError):
        return old
    if merged != new and parse(language.grammar, merged).has_error:
        return old
    return merged


def meddles(language: Language, source: bytes) -> bool:
    return len(source) > _MAX_BYTES or language.meddles(parse(language.grammar, source))


class _Merge:
    """Two versions of one scope."""

    def __init__(self, language: Language, old: Scope, new: Scope, context: Context) -> None:
        self._language = language
        self._old = old
        self._new = new
        self._old_keys = {item.key for item in old.items}
        self._old_imports = {line for item in old.items for line in item.meaning.imports.values()}
        self._old_imports.update(context.imports)
        self._new_imports = {line for item in new.items for line in item.meaning.imports.values()}
        self._context = context

    @cached_property
    def _taken(self) -> set[str]:
        """The names that are not new. One that old code uses but does not define may be a built-in."""
        defined = [name for item in self._old.items for name in (*item.meaning.binds, *item.meaning.imports)]
        return {*defined, *self._context.names, *self._language.mentions(self._old.node)}

    def text(self) -> bytes:
        statements: list[Statement] = []
        for old, new in aligned(self._old.items, self._new.items):
            if old and new:
                statements.append((_with_old_examples(old.lead, new.lead), self._edited(old, new)))
            elif old:
                statements += self._removed(old)
            elif new:
                statements += self._added(new)
        return self._new.render(statements)

    def _edited(self, old: Item, new: Item) -> bytes:
        if old.text == new.text or not (old.scope and new.scope):
            return old.text
        if (old.scope.head, old.scope.tail) != (new.scope.head, new.scope.tail):
            return old.text
        return _Merge(self._language, old.scope, new.scope, self._context).text()

    def _removed(self, item: Item) -> list[Statement]:
        imports = list(item.meaning.imports.values())
        return _part_of(item, [line for line in imports if line not in self._new_imports])

    def _added(self, item: Item) -> list[Statement]:
        meaning = item.meaning
        if meaning.imports:
            known = self._old_imports
            harmless = [
                line for name, line in meaning.imports.items() if line in known or self._is_new(item, name)
            ]
            return _part_of(item, harmless)
        if item.key in self._old_keys or not self._is_new(item, *meaning.binds):
            return []
        return [] if self._language.meddles(item.node) else [(item.lead, item.text)]

    def _is_new(self, item: Item, *names: str) -> bool:
        return item.meaning.is_inert and self._taken.isdisjoint(names)


def _part_of(item: Item, imports: list[str]) -> list[Statement]:
    """The item with only these of its imports."""
    if len(imports) == len(item.meaning.imports):
        return [(item.lead, item.text)]
    indent = item.lead.rpartition(b"\n")[2]
    return [(b"\n" + indent, line.encode()) for line in imports]


def _with_old_examples(old_comments: bytes, new_comments: bytes) -> bytes:
    return new_comments if set(examples(old_comments)) <= set(examples(new_comments)) else old_comments
