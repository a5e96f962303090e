"""The answer to one quote."""

from dataclasses import dataclass
from enum import StrEnum

from launcher.evidence.passages import Passage


class Reason(StrEnum):
    FOUND = "found"
    EMPTY = "empty"
    TRIVIAL = "trivial"
    NOT_FOUND = "not_found"
    CUT_WORD = "cut_word"
    CUT_NUMBER = "cut_number"
    CUT_NEGATION = "cut_negation"
    CUT_CELL = "cut_cell"
    UNTICKED = "unticked"
    STRUCK_OUT = "struck_out"
    WRONG_SOURCE = "wrong_source"
    NO_SOURCE = "no_source"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Verdict:
    reason: Reason
    message: str
    """The reason in words, for a person or a model."""
    passage: Passage | None = None
    """Where the quote is. Set only if `ok`."""
    nearest: Passage | None = None
    """For a miss: the closest passage, or the quote itself in another source. Never evidence."""

    @property
    def ok(self) -> bool:
        return self.reason is Reason.FOUND
