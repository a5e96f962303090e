"""All the reasons why a review is incomplete."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from launcher.review.case import Case
from launcher.review.records import (
    Review,
)
from launcher.review.spans import Span

_FRONT_MATTER = 300
"""Characters of headings and greetings that any work may have."""


class Stretch(BaseModel):
    span: Span
    place: str
    text: str


class Gap(BaseModel):
    """A reason why the review is incomplete."""

    kind: Literal[
        "role", "blank", "unchecked", "unanswered", "unread", "unopened", "unruled", "work", "aside", "lookup"
    ]
    items: list[str]


def find_gaps(case: Case, review: Review, unchecked: list[Stretch], set_aside: list[Stretch]) -> list[Gap]:
    return [gap for gap in _possible_gaps(case, review, unchecked, set_aside) if gap.items]


def _possible_gaps(
    case: Case, review: Review, unchecked: list[Stretch], set_aside: list[Stretch]
) -> Iterator[Gap]:
    stages = review.stages
    yield Gap(kind="role", items=_unfinished_roles(review))
    yield Gap(kind="work", items=list(case.work.gaps))
    yield Gap(kind="blank", items=_lost_items(review))
    yield Gap(kind="lookup", items=_lost_lookups(review))
    # Headings and greetings never outweigh the claims, so this is a checker that has waved the work through.
    claimed = sum(len(claim.quote) for claim in review.claims.values())
    if sum(len(each.text) for each in set_aside) > max(claimed, _FRONT_MATTER):
        yield Gap(kind="aside", items=[f"{each.place}: {each.text}" for each in set_aside])
    if stages["baseline"].finished:
        yield Gap(kind="unread", items=stages["baseline"].unopened(case.to_read(case.blind)))
    if stages["checker"].finished:
        yield Gap(kind="unchecked", items=[f"{each.place}: {each.text}" for each in unchecked])
    if stages["adversary"].finished:
        yield Gap(kind="unanswered", items=[review.claims[id].quote for id in review.unanswered])
        uncited = review.uncited(case.to_read(case.materials))
        yield Gap(kind="unopened", items=stages["adversary"].unopened(uncited))
    if stages["signer"].finished:
        challenges = review.challenges | review.findings
        yield Gap(kind="unruled", items=[challenges[id].what for id in review.unruled])


def _unfinished_roles(review: Review) -> list[str]:
    causes = {role: stage.cause for role, stage in review.stages.items() if not stage.finished}
    return [f"{role}: {cause}" if cause else role for role, cause in causes.items()]


def _lost_items(review: Review) -> list[str]:
    """A note of the baseline's is only a guide, so the loss of one leaves nothing unreviewed."""
    stages = [review.stages[role] for role in ("checker", "adversary", "signer")]
    blanks = [blank for stage in stages for blank in stage.blanks.values()]
    return [f"{blank.subject} ({blank.faults[0]})" for blank in blanks if blank.lost]


def _lost_lookups(review: Review) -> list[str]:
    answered = {lookup.asked for lookup in review.lookups if lookup.answered}
    return [f"{lookup.asked} ({lookup.error})" for lookup in review.lookups if lookup.asked not in answered]
