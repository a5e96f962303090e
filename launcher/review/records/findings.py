"""Findings, the person's rulings on them, and what one draft's review leaves to the next."""

from typing import Literal

from pydantic import BaseModel, Field

from launcher.review.records.checked import Proof
from launcher.review.shapes import Severity
from launcher.review.spans import Span


class Decision(BaseModel):
    """A person's ruling on a finding."""

    decision: Literal["keep", "dismiss"]
    reason: str
    by: str
    time: str


class Edit(BaseModel):
    before: str
    after: str


class FindingFields(BaseModel):
    """A fault that some role has alleged, whether or not it still stands."""

    id: str = ""
    """Such as F3. A person's ruling never changes it."""
    verdict: str
    text: str
    reason: str
    upheld: bool
    """By the roles."""
    decision: Decision | None = None

    @property
    def stands(self) -> bool:
        return self.decision.decision == "keep" if self.decision else self.upheld


class Finding(FindingFields):
    key: str
    """The id of its claim, or of its omission."""
    claim: str | None = None
    omission: int | None = None
    """Its index in `omissions`."""
    severity: Severity | None = None
    wording: str = ""
    was: str | None = None
    """Its id in the review of the draft before, if it stood there."""
    earlier_decision: Decision | None = None
    """The person's ruling there, if it does not hold for this finding."""
    span: Span | None = Field(default=None, exclude=True)
    """Its passage of the work. None for an omission."""
    evidence: list[Proof] = Field(default=[], exclude=True)
    """All that the roles have quoted on it."""


class EarlierFinding(FindingFields):
    span: Span | None
    """Where its passage is in this draft, or what took its place. None for an omission."""
    reworded: bool
    """Its passage has changed; for an omission, the work has, and the signer is asked again."""
    quotes: list[str]
    """Its evidence. An omission is known again by it."""
    changed_materials: list[str] = []
    """Those that were added or changed since, and that a ruling on it cannot have weighed."""


class EarlierDraft(BaseModel):
    """What the review of the draft before this one leaves to it."""

    findings: list[EarlierFinding]
    edits: list[Edit] = []
    kept: list[str] = []
    """The claims that were not checked again."""
    reopened: list[str] = []
    """The omissions that the signer must rule on again."""
