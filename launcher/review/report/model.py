"""The report as `report.json` has it. It is worked out from the records; no model writes any status in it."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from pydantic import BaseModel

from launcher.evidence import Document
from launcher.review.case import Case, readable
from launcher.review.coverage import uncovered
from launcher.review.records import (
    FORMAT,
    CheckedChallenge,
    CheckedClaim,
    CheckedNote,
    Exclusion,
    Inputs,
    Lookup,
    Progress,
    Review,
    Span,
)
from launcher.review.shapes import Ruling, Status

Outcome = Literal["no_findings", "findings", "incomplete"]
EXIT_CODES: dict[Outcome, int] = {"no_findings": 0, "findings": 1, "incomplete": 3}
VERDICTS = (
    *("contradicted", "outdated", "challenged", "omission", "unsupported", "partly_supported"),
    *("unverifiable", "not_reviewed", "supported"),
)
"""From worst to best."""
_FRONT_MATTER = 300
_HAN = re.compile("[\u4e00-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")


class ReportedChallenge(CheckedChallenge):
    by: Literal["adversary", "signer"]
    ruling: Ruling | None = None

    @property
    def stands(self) -> bool:
        return not self.ruling or self.ruling.decision == "keep"


class ReportedClaim(CheckedClaim):
    number: int
    verdict: str
    """The checker's status, unless that is `supported` and the adversary has not let it stand."""
    answer: str | None
    challenges: list[ReportedChallenge]
    unreadable: list[str]
    """For a claim without evidence: the materials that no search could wholly cover."""


class Finding(BaseModel):
    verdict: str
    text: str
    claim: str | None = None
    omission: int | None = None
    """Its index in `omissions`."""


class Stretch(BaseModel):
    span: Span
    place: str
    text: str


class Gap(BaseModel):
    """A reason why the review is incomplete."""

    kind: Literal[
        "role", "blank", "unchecked", "unanswered", "unopened", "unruled", "work", "aside", "lookup"
    ]
    items: list[str]


class Report(BaseModel):
    format: Literal[1] = FORMAT
    stamp: str
    work: str
    language: Literal["en", "zh"]
    outcome: Outcome
    summary: str
    findings: list[Finding]
    gaps: list[Gap]
    claims: list[ReportedClaim]
    omissions: list[ReportedChallenge]
    unchecked: list[Stretch]
    set_aside: list[Stretch]
    baseline: list[CheckedNote]
    lookups: list[Lookup]
    excluded: dict[str, Exclusion]
    unreadable: dict[str, str]
    only_searched: list[str]
    """Uncited materials of which the adversary saw nothing, though its searches covered them."""
    stages: dict[str, Progress]
    cost_usd: float
    inputs: Inputs


def build_report(case: Case, review: Review) -> Report:
    work, unreadable = case.work, case.materials.problems()
    challenges = [
        ReportedChallenge(**dict(each), by="adversary", ruling=review.rulings.get(id))
        for id, each in review.challenges.items()
    ]
    challenges += [ReportedChallenge(**dict(each), by="signer") for each in review.findings.values()]
    in_order = sorted(review.claims.values(), key=lambda claim: claim.span)
    claims = [_claim(n, each, review, challenges, list(unreadable)) for n, each in enumerate(in_order, 1)]
    omissions = [each for each in challenges if not each.claim]
    findings = [
        Finding(verdict=claim.verdict, text=claim.quote, claim=claim.id)
        for claim in claims
        if claim.verdict not in ("supported", "not_reviewed")
    ]
    findings += [
        Finding(verdict="omission", text=each.what, omission=index)
        for index, each in enumerate(omissions)
        if each.stands
    ]
    unchecked = _stretches(work, uncovered(work, review.covered))
    set_aside = _stretches(work, (span for spans in review.set_aside.values() for span in spans))
    gaps = [gap for gap in _gaps(case, review, unchecked, set_aside) if gap.items]
    adversary, uncited = review.stages["adversary"], review.uncited(readable(case.materials))
    chinese = len(_HAN.findall(work.text)) > max(len(work.text) // 10, 4 * len(_KANA.findall(work.text)))
    return Report(
        stamp=review.stamp,
        work=work.name,
        language="zh" if chinese else "en",
        outcome="incomplete" if gaps else "findings" if findings else "no_findings",
        summary=review.summary,
        findings=sorted(findings, key=lambda finding: VERDICTS.index(finding.verdict)),
        gaps=gaps,
        claims=claims,
        omissions=omissions,
        unchecked=unchecked,
        set_aside=set_aside,
        baseline=list(review.notes.values()),
        lookups=review.lookups,
        excluded=review.excluded,
        unreadable=unreadable | (case.statutes.problems() if case.statutes else {}),
        only_searched=adversary.unseen(uncited)
        if adversary.finished and not adversary.unopened(uncited)
        else [],
        stages=review.stages,
        cost_usd=sum(stage.cost_usd for stage in review.stages.values()),
        inputs=review.inputs,
    )


def _stretches(work: Document, spans: Iterable[Span]) -> list[Stretch]:
    return [
        Stretch(span=span, place=work.place(span[0]), text=work.text[slice(*span)])
        for span in sorted(set(spans))
    ]


def _claim(
    number: int, claim: CheckedClaim, review: Review, every: list[ReportedChallenge], unreadable: list[str]
) -> ReportedClaim:
    challenges = [each for each in every if each.claim == claim.id]
    answer = review.answers.get(claim.id)
    verdict: str = claim.status
    if claim.status is Status.SUPPORTED and any(each.stands for each in challenges):
        verdict = "challenged"
    elif claim.status is Status.SUPPORTED and not (answer or challenges):
        verdict = "not_reviewed"
    return ReportedClaim(
        **dict(claim),
        number=number,
        verdict=verdict,
        answer=answer.tried if answer else None,
        challenges=challenges,
        unreadable=unreadable if claim.status in (Status.UNSUPPORTED, Status.UNVERIFIABLE) else [],
    )


def _gaps(case: Case, review: Review, unchecked: list[Stretch], set_aside: list[Stretch]) -> Iterator[Gap]:
    stages = review.stages
    unfinished = {role: stage.cause for role, stage in stages.items() if not stage.finished}
    yield Gap(
        kind="role", items=[f"{role}: {cause}" if cause else role for role, cause in unfinished.items()]
    )
    yield Gap(kind="work", items=list(case.work.gaps))
    # A note of the baseline's is only a guide, so the loss of one leaves nothing unreviewed.
    blanks = (blank for role in ("checker", "adversary", "signer") for blank in stages[role].blanks.values())
    yield Gap(kind="blank", items=[f"{blank.subject} ({blank.faults[0]})" for blank in blanks if blank.lost])
    answered = {lookup.asked for lookup in review.lookups if lookup.answered}
    lost = [lookup for lookup in review.lookups if lookup.asked not in answered]
    yield Gap(kind="lookup", items=[f"{lookup.asked} ({lookup.error})" for lookup in lost])
    # Headings and greetings never outweigh the claims, so this is a checker that has waved the work through.
    claimed = sum(len(claim.quote) for claim in review.claims.values())
    if sum(len(each.text) for each in set_aside) > max(claimed, _FRONT_MATTER):
        yield Gap(kind="aside", items=[f"{each.place}: {each.text}" for each in set_aside])
    if stages["checker"].finished:
        yield Gap(kind="unchecked", items=[f"{each.place}: {each.text}" for each in unchecked])
    if stages["adversary"].finished:
        yield Gap(kind="unanswered", items=[review.claims[id].quote for id in review.unanswered])
        yield Gap(
            kind="unopened", items=stages["adversary"].unopened(review.uncited(readable(case.materials)))
        )
    if stages["signer"].finished:
        yield Gap(kind="unruled", items=[review.challenges[id].what for id in review.unruled])
