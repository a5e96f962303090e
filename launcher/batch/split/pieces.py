"""Line up two versions of a file that is a sequence of named pieces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Protocol, TypeVar


class Keyed(Protocol):
    @property
    def key(self) -> str: ...


T = TypeVar("T", bound=Keyed)


@dataclass(frozen=True)
class Piece:
    key: str
    text: str
    is_test: bool


def aligned(left: Sequence[T], right: Sequence[T]) -> Iterator[tuple[T | None, T | None]]:
    """Pair the pieces that have one key. A piece that moved is alone on each side."""
    matcher = SequenceMatcher(None, [each.key for each in left], [each.key for each in right])
    for tag, left_start, left_end, right_start, right_end in matcher.get_opcodes():
        lefts, rights = left[left_start:left_end], right[right_start:right_end]
        if tag == "equal":
            yield from zip(lefts, rights, strict=True)
        else:
            yield from ((each, None) for each in lefts)
            yield from ((None, each) for each in rights)


def same(left: Sequence[Piece], right: Sequence[Piece], *, is_test: bool) -> bool:
    """Whether the test pieces, or else the others, are the same but for blank lines and comments."""
    return _lines(left, is_test) == _lines(right, is_test)


def _lines(pieces: Sequence[Piece], is_test: bool) -> list[str]:
    lines = [line for piece in pieces if piece.is_test == is_test for line in piece.text.splitlines()]
    return [line for line in lines if line.strip() and not line.startswith("#")]


def grafted(code: Sequence[Piece], tests: Sequence[Piece]) -> str:
    """The test pieces of one version among the other pieces of another."""
    kept = []
    for from_code, from_tests in aligned(code, tests):
        if from_code and not from_code.is_test:
            kept.append(from_code.text)
        if from_tests and from_tests.is_test:
            kept.append(from_tests.text)
    return "".join(text.removesuffix("\n") + "\n" for text in kept)
