"""The report as `report.json` has it. It is worked out from the records; no model writes any status in it."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Literal

from pydantic import BaseModel

from launcher.evidence import Document
from launcher.review.case import Case
from launcher.review.coverage import uncovered
from launcher.review.findings import Findings, RuledChallenge
from launcher.review.records import (
    CheckedClaim,
    CheckedNote,
    EarlierFinding,
    Exclusion,
    Finding,
    Inputs,
    Lookup,
    Review,
)
from launcher.review.report.gaps import Gap, Stretch, find_gaps
from launcher.review.report.traces import ReportedStage, reported_stage
from launcher.review.shapes import Status
from launcher.review.spans import Span, overlaps

Outcome = Literal["no_findings", "findings", "incomplete"]
EXIT_CODES: dict[Outcome, int] = {"no_findings": 0, "findings": 1, "incomplete": 3}
_HAN = re.compile("[\u4e00-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")


class ReportedClaim(CheckedClaim):
    number: int
    verdict: str
    """The checker's status, as the adversary, the signer and the person have left it."""
    answer: str | None
    challenges: list[RuledChallenge]
    unreadable: list[str]
    """For a claim without evidence: the materials that no search could wholly cover."""


class Comparison(BaseModel):
    """With the review of the draft before. A finding that is still open says so itself, in `was`."""

    fixed: list[EarlierFinding]
    not_raised_again: list[EarlierFinding]
    """No role has seen it mended."""
    claims_kept: int
    """Those that were not checked again."""


class Report(BaseModel):
    format: Literal[1] = 1
    stamp: str
    work: str
    language: Literal["en", "zh"]
    brief: str
    as_of: date | None
    outcome: Outcome
    summary: str
    findings: list[Finding]
    dropped: list[Finding]
    """By the signer, or by the person."""
    comparison: Comparison | None
    gaps: list[Gap]
    claims: list[ReportedClaim]
    omissions: list[RuledChallenge]
    unchecked: list[Stretch]
    set_aside: list[Stretch]
    baseline: list[CheckedNote]
    lookups: list[Lookup]
    excluded: dict[str, Exclusion]
    unreadable: dict[str, str]
    only_searched: list[str]
    """Uncited materials of which the adversary saw nothing, though its searches covered them."""
    stages: dict[str, ReportedStage]
    cost_usd: float
    inputs: Inputs

    def claim_of(self, finding: Finding) -> ReportedClaim | None:
        return next((claim for claim in self.claims if claim.id == finding.claim), None)


def build_report(case: Case, review: Review) -> Report:
    work, findings = case.work, Findings(review)
    standing = [finding for finding in findings.all if finding.stands]
    claims = list(_claims(review, findings, list(case.materials.problems())))
    unchecked = _stretches(work, uncovered(work, review.covered))
    set_aside = _stretches(work, (span for spans in review.set_aside.values() for span in spans))
    gaps = find_gaps(case, review, unchecked, set_aside)
    return Report(
        stamp=review.stamp,
        work=work.name,
        language=_language(work.text),
        brief=review.options.brief,
        as_of=review.options.as_of,
        outcome=_outcome(gaps, standing),
        summary=review.summary,
        findings=standing,
        dropped=[finding for finding in findings.all if not finding.stands],
        comparison=_comparison(review, findings, claims, unchecked),
        gaps=gaps,
        claims=claims,
        omissions=findings.omissions,
        unchecked=unchecked,
        set_aside=set_aside,
        baseline=list(review.notes.values()),
        lookups=review.lookups,
        excluded=review.excluded,
        unreadable=case.unreadable,
        only_searched=_only_searched(case, review),
        stages={
            role: reported_stage(stage, case.blind if role == "baseline" else case.materials)
            for role, stage in review.stages.items()
        },
        cost_usd=sum(stage.cost_usd for stage in review.stages.values()),
        inputs=review.inputs,
    )


def _language(text: str) -> Literal["en", "zh"]:
    is_chinese = len(_HAN.findall(text)) > max(len(text) // 10, 4 * len(_KANA.findall(text)))
    return "zh" if is_chinese else "en"


def _outcome(gaps: list[Gap], findings: list[Finding]) -> Outcome:
    if gaps:
        return "incomplete"
    return "findings" if findings else "no_findings"


def _stretches(work: Document, spans: Iterable[Span]) -> list[Stretch]:
    return [
        Stretch(span=span, place=work.place(span[0]), text=work.text[slice(*span)])
        for span in sorted(set(spans))
    ]


def _claims(review: Review, findings: Findings, unreadable: list[str]) -> Iterator[ReportedClaim]:
    ruled = {}  # the verdicts that the person has settled
    for finding in findings.all:
        if finding.decision:
            ruled[finding.claim] = finding.verdict if finding.stands else "dismissed"
    for number, claim in enumerate(review.in_order, 1):
        answer = review.answers.get(claim.id)
        yield ReportedClaim(
            **dict(claim),
            number=number,
            verdict=ruled.get(claim.id) or findings.verdict(claim),
            answer=answer.tried if answer else None,
            challenges=findings.challenges[claim.id],
            unreadable=unreadable if claim.status in (Status.UNSUPPORTED, Status.UNVERIFIABLE) else [],
        )


def _comparison(
    review: Review, findings: Findings, claims: list[ReportedClaim], unchecked: list[Stretch]
) -> Comparison | None:
    """A fault counts as gone only where its passage has been reviewed again."""
    if not review.earlier:
        return None
    unreviewed = [each.span for each in unchecked]
    unreviewed += [claim.span for claim in claims if claim.verdict == "not_reviewed"]
    fixed, others = [], []
    for finding in findings.gone if review.finished else ():
        if not finding.stands or (finding.span and overlaps(finding.span, unreviewed)):
            continue
        if finding.reworded and not _is_only_set_aside(finding, review):
            fixed.append(finding)
        else:
            others.append(finding)
    return Comparison(fixed=fixed, not_raised_again=others, claims_kept=len(review.earlier.kept))


def _is_only_set_aside(finding: EarlierFinding, review: Review) -> bool:
    """Whether the checker has taken what stands in its place for no claim, and so not checked it."""
    if not finding.span or overlaps(finding.span, (claim.span for claim in review.claims.values())):
        return False
    return overlaps(finding.span, review.covered)


def _only_searched(case: Case, review: Review) -> list[str]:
    adversary, uncited = review.stages["adversary"], review.uncited(case.to_read(case.materials))
    return adversary.unseen(uncited) if adversary.finished and not adversary.unopened(uncited) else []
