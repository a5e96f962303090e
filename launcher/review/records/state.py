"""A whole review, as `state.json` holds it."""

from typing import Final, Literal

from pydantic import BaseModel, Field

from launcher.review.authorities.entries import Entry
from launcher.review.records.checked import CheckedChallenge, CheckedClaim, CheckedNote, Lookup
from launcher.review.records.findings import Decision, EarlierDraft, Edit
from launcher.review.records.inputs import Exclusion, Inputs, Options, Places
from launcher.review.records.progress import Progress
from launcher.review.shapes import Answer, Rating, Ruling
from launcher.review.spans import Span

FORMAT: Final = 2
"""Of `state.json`. `migration` reads format 1."""
ROLES = ("baseline", "checker", "adversary", "signer")


class Review(BaseModel):
    format: Literal[2] = FORMAT
    stamp: str
    places: Places
    inputs: Inputs
    rules: str | None
    """A digest of the roles and the protocol. None if an earlier launch, with other roles, began it."""
    options: Options = Field(default_factory=Options)
    work_text: str = ""
    excluded: dict[str, Exclusion]
    earlier: EarlierDraft | None = None
    stages: dict[str, Progress] = Field(default_factory=lambda: {role: Progress() for role in ROLES})
    notes: dict[str, CheckedNote] = {}
    claims: dict[str, CheckedClaim] = {}
    set_aside: dict[str, list[Span]] = {}
    answers: dict[str, Answer] = {}
    challenges: dict[str, CheckedChallenge] = {}
    rulings: dict[str, Ruling] = {}
    findings: dict[str, CheckedChallenge] = {}
    """The signer's own. No claim, challenge or finding has the id of another."""
    ratings: dict[str, Rating] = {}
    summary: str = ""
    lookups: list[Lookup] = []
    decisions: dict[str, Decision] = {}
    """By the id of the claim or the omission."""
    published: dict[str, str] = {}
    """The SHA-256 of each file of the report, as it was last written."""

    @property
    def finished(self) -> bool:
        return all(stage.finished for stage in self.stages.values())

    @property
    def covered(self) -> list[Span]:
        aside = [span for spans in self.set_aside.values() for span in spans]
        return [claim.span for claim in self.claims.values()] + aside

    @property
    def in_order(self) -> list[CheckedClaim]:
        return sorted(self.claims.values(), key=lambda claim: claim.span)

    @property
    def edits(self) -> list[Edit]:
        return self.earlier.edits if self.earlier else []

    @property
    def unanswered(self) -> list[str]:
        """The supported claims that the adversary has neither challenged nor answered for."""
        met = {*self.answers, *(challenge.claim for challenge in self.challenges.values())}
        return [claim.id for claim in self.in_order if claim.status == "supported" and claim.id not in met]

    @property
    def unruled(self) -> list[str]:
        reopened = [id for id in self.findings if self.earlier and id in self.earlier.reopened]
        return [id for id in (*self.challenges, *reopened) if id not in self.rulings]

    @property
    def entries(self) -> list[Entry]:
        return list(dict.fromkeys(entry for lookup in self.lookups for entry in lookup.entries))

    def uncited(self, names: list[str]) -> list[str]:
        cited = {proof.source for claim in self.claims.values() for proof in claim.evidence}
        return [name for name in names if name not in cited]
