"""The items of a handoff that have passed validation, with what code has found for each."""

from pydantic import BaseModel

from launcher.evidence import Row
from launcher.review.authorities.entries import Entry
from launcher.review.shapes import ChallengeFields, ClaimFields, NoteFields
from launcher.review.spans import Span


class Proof(BaseModel):
    """A quote that code has found in its source, in the source's own characters."""

    source: str
    place: str
    quote: str
    before: str
    after: str
    start: int = 0
    row: Row | None = None
    page: int | None = None
    """Set if the page can be shown as a picture."""
    recognised: bool = False
    entry: Entry | None = None
    """For an authority: the entry as it was returned."""
    cited_as: str = ""
    """The work's name for that authority, where it is a role that says that they are the same."""


class Search(BaseModel):
    query: str
    source: str | None
    hits: int


class Lookup(BaseModel):
    role: str
    purpose: str
    asked: str
    title: str = ""
    cited_as: str = ""
    entries: list[Entry] = []
    error: str = ""
    answered: bool = True


class CheckedCalculation(BaseModel):
    formula: str
    figure: str
    """As the work states it."""
    result: str
    agrees: bool
    conversions: list[str]
    """The numbers, such as 12 or 100, that no quote holds."""


class CheckedNote(NoteFields):
    evidence: list[Proof]
    searches: list[Search]


class CheckedClaim(ClaimFields):
    span: Span
    place: str
    evidence: list[Proof]
    searches: list[Search]
    calculation: CheckedCalculation | None = None


class CheckedChallenge(ChallengeFields):
    evidence: list[Proof]
    calculation: CheckedCalculation | None = None
