"""What a review has established so far. This is `state.json`: only what passed validation gets in."""

import hashlib
import re
from typing import Final, Literal

from pydantic import BaseModel, Field

from launcher.review.authorities.entries import Entry
from launcher.review.shapes import Answer, ChallengeFields, ClaimFields, NoteFields, Ruling

FORMAT: Final = 1
ROLES = ("baseline", "checker", "adversary", "signer")
ENOUGH = 20
STAMP = re.compile(r"launch-review:\d+:[0-9a-f]{12}")
"""In every file that a review writes, so that no later review takes it for a material."""

Span = tuple[int, int]


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()


class Exclusion(BaseModel):
    reason: Literal["work", "copy", "review", "authority", "overlap", "name", "instructions"]

    @property
    def total(self) -> bool:
        """No role sees the file. Otherwise it may be a true source, and only the baseline goes without."""
        return self.reason in ("work", "copy", "review", "authority")


class Inputs(BaseModel):
    """The SHA-256 of everything that the review rests on."""

    work: str
    materials: dict[str, str]
    authorities: dict[str, str]


class Places(BaseModel):
    """Where the inputs are, from the review's folder, so that all can be moved together."""

    work: str
    materials: str
    authorities: str | None


class Proof(BaseModel):
    """A quote that code has found in its source, in the source's own characters."""

    source: str
    place: str
    quote: str
    before: str
    after: str
    entry: Entry | None = None
    """For an authority: the entry as it was returned."""


class Search(BaseModel):
    query: str
    source: str | None
    hits: int


class Lookup(BaseModel):
    role: str
    purpose: str
    asked: str
    entries: list[Entry] = []
    error: str = ""
    answered: bool = True


class CheckedNote(NoteFields):
    evidence: list[Proof]
    searches: list[Search]


class CheckedClaim(ClaimFields):
    span: Span
    place: str
    evidence: list[Proof]
    searches: list[Search]


class CheckedChallenge(ChallengeFields):
    evidence: list[Proof]


class Blank(BaseModel):
    """An item that has not passed. Its status and evidence are not kept, so none can pass for a verdict."""

    kind: str
    subject: str
    faults: list[str]
    tries: int

    @property
    def lost(self) -> bool:
        """A faulty answer, ruling or aside loses nothing: what it was meant for is simply still owed."""
        return self.kind in ("note", "claim", "challenge", "finding")


class Progress(BaseModel):
    """One role's stage."""

    finished: bool = False
    cause: str = ""
    """Why it stopped short."""
    cached: bool = False
    model: str = ""
    cost_usd: float = 0
    sent_back: int = 0
    searches: list[Search] = []
    read: list[str] = []
    glimpsed: list[str] = []
    """The materials of which a search showed a passage."""
    blanks: dict[str, Blank] = {}

    def unseen(self, names: list[str]) -> list[str]:
        """Those of these materials that the role has not read, searched by name, or been shown a hit in."""
        seen = {*self.read, *self.glimpsed, *(search.source for search in self.searches)}
        return [name for name in names if name not in seen]

    def unopened(self, names: list[str]) -> list[str]:
        """Those that it still owes. Nobody opens a whole archive, so past ENOUGH a search of all will do."""
        unseen = self.unseen(names)
        searched = any(search.source is None for search in self.searches)
        return [] if searched and len(names) - len(unseen) >= ENOUGH else unseen


class Review(BaseModel):
    format: Literal[1] = FORMAT
    stamp: str
    places: Places
    inputs: Inputs
    rules: str
    """A digest of the roles and the protocol."""
    excluded: dict[str, Exclusion]
    stages: dict[str, Progress] = Field(default_factory=lambda: {role: Progress() for role in ROLES})
    notes: dict[str, CheckedNote] = {}
    claims: dict[str, CheckedClaim] = {}
    set_aside: dict[str, list[Span]] = {}
    answers: dict[str, Answer] = {}
    challenges: dict[str, CheckedChallenge] = {}
    rulings: dict[str, Ruling] = {}
    findings: dict[str, CheckedChallenge] = {}
    summary: str = ""
    lookups: list[Lookup] = []

    @property
    def covered(self) -> list[Span]:
        aside = [span for spans in self.set_aside.values() for span in spans]
        return [claim.span for claim in self.claims.values()] + aside

    @property
    def unanswered(self) -> list[str]:
        """The supported claims that the adversary has neither challenged nor answered for."""
        met = {*self.answers, *(challenge.claim for challenge in self.challenges.values())}
        return [id for id, claim in self.claims.items() if claim.status == "supported" and id not in met]

    @property
    def unruled(self) -> list[str]:
        return [id for id in self.challenges if id not in self.rulings]

    @property
    def entries(self) -> list[Entry]:
        return list(dict.fromkeys(entry for lookup in self.lookups for entry in lookup.entries))

    def uncited(self, readable: list[str]) -> list[str]:
        cited = {proof.source for claim in self.claims.values() for proof in claim.evidence}
        return [name for name in readable if name not in cited]
