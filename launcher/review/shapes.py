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
Searches = Annotated[list[str], Field(description="Queries that you ran with `search`, as you typed them.")]


class Status(StrEnum):
    """From worst to best."""

    CONTRADICTED = "contradicted"
    OUTDATED = "outdated"
    UNSUPPORTED = "unsupported"
    PARTLY_SUPPORTED = "partly_supported"
    UNVERIFIABLE = "unverifiable"
    SUPPORTED = "supported"


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Evidence(Shape):
    source: Text = Field(description="A material's name, or the title of an authority that was looked up.")
    quote: Text = Field(description="Copied exactly from that source.")
    article: str = Field("", description="For an authority: the entry's article.")
    version: str = Field("", description="For an authority with several versions: the entry's version.")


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


class Claim(ClaimFields):
    evidence: list[Evidence] = []
    searches: Searches = []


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


class Challenge(ChallengeFields):
    evidence: list[Evidence] = Field(min_length=1)


class Answer(Shape):
    claim: Text = Field(description="The id of a claim that withstood you.")
    tried: Text = Field(description="How you tried to overturn it.")


class Ruling(Shape):
    challenge: Text = Field(description="The id of the challenge.")
    decision: Literal["keep", "strike"]
    reason: Text


# Items are validated one by one later, so that a malformed one does not take the others down with it.


class BaselineHandoff(Shape):
    notes: list[SkipValidation[Note]]


class CheckerHandoff(Shape):
    claims: list[SkipValidation[Claim]] = []
    set_aside: list[SkipValidation[SetAside]] = []


class AdversaryHandoff(Shape):
    challenges: list[SkipValidation[Challenge]] = []
    answers: list[SkipValidation[Answer]] = []


class SignerHandoff(Shape):
    rulings: list[SkipValidation[Ruling]] = []
    findings: list[SkipValidation[Challenge]] = []
    summary: Text | None = None
