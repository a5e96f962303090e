"""Take a handoff item by item: keep what passes, send back the rest, and count the tries."""

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from launcher.review.proof import Faulty
from launcher.review.records import Blank, Part, Progress
from launcher.review.shapes import Shape
from launcher.review.text import PAGE_BYTES, size
from launcher.session.tools import explain
from launcher.terminal import plain
from launcher.wording import cut

TRIES = 3
_FRUITLESS_CALLS = 2 * TRIES  # in a row; a new id for each try must not buy tries without end

S = TypeVar("S", bound=Shape)
R = TypeVar("R")


@dataclass(frozen=True)
class Kind(Generic[S, R]):
    """One kind of item."""

    name: str
    shape: type[S]
    check: Callable[[S], R]
    """Gives the record to keep, or raises Faulty."""
    kept: dict[str, R]
    key: str
    """The field that tells items apart."""
    subject: str
    """The field that says what an item is about."""
    reserved: Container[str] = ()
    """The ids of other kinds that these must not share."""


class NotYours(Exception):
    """The item belongs to another part, so it is neither kept nor owed."""


class Handoff:
    def __init__(self, progress: Progress, part: Part) -> None:
        self._progress = progress
        self._part = part
        self._fruitless = 0
        self.accepted = 0
        """Items that were new or changed: to repeat one is no progress."""

    @property
    def stalled(self) -> bool:
        return self._fruitless >= _FRUITLESS_CALLS

    @property
    def open_faults(self) -> list[str]:
        """The items that were sent back and can still be corrected."""
        return [
            f"{_line(label, blank)} It was about: {cut(blank.subject, 300)}"
            for label, blank in self._progress.blanks.items()
            if blank.part == self._part.number and blank.lost and blank.tries < TRIES
        ]

    def take(self, *batches: tuple[Kind[Any, Any], Iterable[object]]) -> str:
        before = self.accepted
        results = [self._take(kind, item) for kind, items in batches for item in items]
        faults = [fault for fault in results if fault]
        self._progress.sent_back += len(faults)
        self._fruitless = 0 if self.accepted > before else self._fruitless + 1
        lines = [f"Accepted: {len(results) - len(faults)}. Sent back: {len(faults)}."]
        room = PAGE_BYTES
        for fault in faults:
            room -= size(fault)
            if room < 0:
                lines.append("[End your turn to be told the other faults.]")
                break
            lines.append(fault)
        return "\n".join(lines)

    def forget(self, made_good: Callable[[Blank], bool]) -> None:
        blanks = self._progress.blanks
        for label in [label for label, blank in blanks.items() if made_good(blank)]:
            del blanks[label]

    def _take(self, kind: Kind[S, R], item: object) -> str | None:
        """Returns the line that sends the item back, if it does not pass."""
        fields = dict(item) if isinstance(item, Mapping) else {kind.subject: item}
        subject = str(fields.get(kind.subject, "")).strip()
        key = str(fields.get(kind.key, "")).strip()
        if key and kind.key == "id":
            key = fields["id"] = self._free_id(kind, key, subject)
        label = f"{kind.name} `{plain(cut(key or subject, 60))}`"
        blank = self._progress.blanks.get(label)
        if blank and blank.tries >= TRIES:
            return _line(label, blank)
        try:
            record = kind.check(kind.shape.model_validate(fields))
        except NotYours:
            return f"- {label} (do not send it again): it lies outside your part of the work."
        except (ValidationError, Faulty) as error:
            kind.kept.pop(key, None)  # the role no longer stands by what it tried to correct
            return self._send_back(kind.name, label, subject, error)
        if kind.kept.get(key) != record:
            self.accepted += 1
        kind.kept[key] = record
        self._progress.blanks.pop(label, None)
        if kind.key == "id":  # the correction may have come under another one
            self.forget(lambda each: (each.kind, each.subject) == (kind.name, _shortened(subject)))
        return None

    def _send_back(self, kind: str, label: str, subject: str, error: ValidationError | Faulty) -> str:
        blanks = self._progress.blanks
        faults = explain(error) if isinstance(error, ValidationError) else error.args
        earlier_tries = blanks[label].tries if label in blanks else 0
        blanks[label] = Blank(
            kind=kind,
            subject=_shortened(subject),
            faults=list(map(plain, faults[:10])),
            tries=earlier_tries + 1,
            part=self._part.number,
        )
        return _line(label, blanks[label])

    def _free_id(self, kind: Kind[S, R], wanted: str, subject: str) -> str:
        """An id that is used again for something else must not wipe out the first item."""

        def is_free(id: str) -> bool:
            if id in kind.kept:
                return bool(getattr(kind.kept[id], kind.subject) == subject)
            return id not in kind.reserved

        wanted = self._part.prefix + wanted.removeprefix(self._part.prefix)
        id, numbers = wanted, count(2)
        while not is_free(id):
            id = f"{wanted}-{next(numbers)}"
        return id


def _shortened(subject: str) -> str:
    return plain(cut(subject, 4000))


def _line(label: str, blank: Blank) -> str:
    left = f"tries left: {TRIES - blank.tries}" if blank.tries < TRIES else "left blank; do not send it again"
    return f"- {label} ({left}): {' '.join(blank.faults)}"
