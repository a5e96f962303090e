"""What the roles hand over. These models are the tools' schemas, so the descriptions speak to a model."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, StringConstraints

# One status must not paint a whole page, nor one dismissal hide it.
LONGEST_CLAIM = 800
LONGEST_ASIDE = 300

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]
Id = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=40),
    Field(description="Short and your own, such as `a1`. Use it again only to correct this item."),
]
FormerLaw = Annotated[
    bool,
    Field(
        description="The claim is about the law of an earlier time, so an entry not in force can support it."
    ),
]
Searches = Annotated[list[str], Field(description="Queries that you ran with `search`, as you typed them.")]


class Status(StrEnum):
    """From worst to best."""

    CONTRADICTED = "contradicted"
    OUTDATED = "outdated"
    UNSUPPORTED = "unsupported"
    PARTLY_SUPPORTED = "partly_supported"
    UNVERIFIABLE = "unverifiable"
    SUPPORTED = "supported"


class Severity(StrEnum):
    """From worst to least."""

    DECISIVE = "decisive"
    MATERIAL = "material"
    MINOR = "minor"


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Evidence(Shape):
    source: Text = Field(description="A material's name, or the title of an authority that was looked up.")
    quote: Text = Field(description="Copied exactly from that source.")
    article: str = Field("", description="For an authority: the entry's article.")
    version: str = Field("", description="For an authority with several versions: the entry's version.")


class Calculation(Shape):
    formula: str = Field(max_length=500, description="Over figures that your evidence quotes: `4,800 * 12`.")
    figure: str = Field(max_length=50, description="The result as the claim states it: `57,600`.")


class NoteFields(Shape):
    id: Id
    kind: Literal["fact", "rule", "version", "contradiction", "silence"]
    statement: Text


class Note(NoteFields):
    evidence: list[Evidence] = []
    searches: Searches = []


class ClaimFields(Shape):
    id: Id
    quote: Text = Field(
        description=f"The claim, copied exactly from the work; {LONGEST_CLAIM} characters at most."
    )
    status: Status
    reason: Text = Field(description="Why it has this status; if it is wrong, what is right.")
    conclusion: bool = Field(False, description="It follows from other claims: an opinion, advice, a total.")
    former_law: FormerLaw = False


class Claim(ClaimFields):
    evidence: list[Evidence] = []
    searches: Searches = []
    calculation: Calculation | None = None


class SetAside(Shape):
    quote: Text = Field(
        description=f"A heading or the like, copied exactly; {LONGEST_ASIDE} characters at most."
    )


class ChallengeFields(Shape):
    id: Id
    claim: str | None = Field(None, description="The id of the claim. Leave it out for an omission.")
    what: Text = Field(description="What is wrong or missing.")
    why: Text = Field(description="Why it affects the conclusion.")
    fix: Text = Field(description="How to put it right.")
    status: Status | None = Field(None, description="The status that the claim should have, better or worse.")
    former_law: FormerLaw = False


class Challenge(ChallengeFields):
    evidence: list[Evidence] = Field(min_length=1)
    calculation: Calculation | None = None


class Answer(Shape):
    claim: Text = Field(description="The id of a claim that withstood you.")
    tried: Text = Field(description="How you tried to overturn it.")


class Ruling(Shape):
    challenge: Text = Field(description="The id of the challenge.")
    decision: Literal["keep", "strike"]
    reason: Text


class Rating(Shape):
    finding: Text = Field(description="The id of the claim, or of the omission.")
    severity: Severity
    wording: Text = Field(description="What the work should say instead, ready to be pasted in.")


class HandedOver(Shape):
    """Items are validated one by one later, so that a malformed one does not take the others down with it."""

    last: bool = Field(False, description="You have nothing more. Your session ends if nothing is owed.")


class BaselineHandoff(HandedOver):
    notes: list[SkipValidation[Note]] = []


class CheckerHandoff(HandedOver):
    claims: list[SkipValidation[Claim]] = []
    set_aside: list[SkipValidation[SetAside]] = []


class AdversaryHandoff(HandedOver):
    challenges: list[SkipValidation[Challenge]] = []
    answers: list[SkipValidation[Answer]] = []


class SignerHandoff(HandedOver):
    rulings: list[SkipValidation[Ruling]] = []
    findings: list[SkipValidation[Challenge]] = []
    ratings: list[SkipValidation[Rating]] = []
    summary: Text | None = None
