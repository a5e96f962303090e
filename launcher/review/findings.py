"""What the records come to: each claim's verdict, and the findings in the order of their severity."""

from collections import defaultdict
from typing import Literal

from launcher.review.pairing import pair_with_earlier
from launcher.review.records import CheckedChallenge, CheckedClaim, Finding, Review
from launcher.review.shapes import Ruling, Severity, Status

VERDICTS = (
    *("contradicted", "outdated", "challenged", "omission", "unsupported", "partly_supported"),
    *("unverifiable", "not_reviewed", "dismissed", "supported"),
)
"""From worst to best."""
_SEVERITIES = (Severity.DECISIVE, None, Severity.MATERIAL, Severity.MINOR)
"""A finding that nobody has rated may be decisive."""


class RuledChallenge(CheckedChallenge):
    by: Literal["adversary", "signer"]
    ruling: Ruling | None = None

    @property
    def stands(self) -> bool:
        return not self.ruling or self.ruling.decision == "keep"

    @property
    def objects(self) -> bool:
        """It stands, and does not speak for the claim."""
        return self.stands and self.status is not Status.SUPPORTED

    @property
    def confirmed(self) -> bool:
        return self.stands and (self.by == "signer" or self.ruling is not None)


class Findings:
    def __init__(self, review: Review) -> None:
        self._review = review
        self.challenges: defaultdict[str | None, list[RuledChallenge]] = defaultdict(list)
        """By claim; under None are the omissions."""
        for by, items in (("adversary", review.challenges), ("signer", review.findings)):
            for id, each in items.items():
                ruled = RuledChallenge.model_validate(dict(each, by=by, ruling=review.rulings.get(id)))
                self.challenges[each.claim or None].append(ruled)
        self.all = self._alleged()
        self.gone = pair_with_earlier(self.all, review.earlier) if review.earlier else []
        """The earlier draft's findings that are none in this one."""
        self.all.sort(key=_rank)
        for number, finding in enumerate(self.all, 1):
            finding.id = f"F{number}"

    @property
    def omissions(self) -> list[RuledChallenge]:
        return self.challenges[None]

    def status(self, claim: CheckedClaim) -> Status:
        """The checker's, unless the signer has confirmed another."""
        proposed = [each.status for each in self.challenges[claim.id] if each.status and each.confirmed]
        return proposed[-1] if proposed else claim.status

    def verdict(self, claim: CheckedClaim) -> str:
        """That of the roles."""
        status, challenges = self.status(claim), self.challenges[claim.id]
        if status is not Status.SUPPORTED:
            return status
        if any(each.objects for each in challenges):
            return "challenged"
        return status if challenges or claim.id in self._review.answers else "not_reviewed"

    def _alleged(self) -> list[Finding]:
        alleged = [
            claim
            for claim in self._review.in_order
            if claim.status is not Status.SUPPORTED or self.challenges[claim.id]
        ]
        findings = [*map(self._of_claim, alleged), *map(self._of_omission, range(len(self.omissions)))]
        for finding in findings:
            if rating := self._review.ratings.get(finding.key):
                finding.severity, finding.wording = rating.severity, rating.wording
            finding.decision = self._review.decisions.get(finding.key)
        return findings

    def _of_claim(self, claim: CheckedClaim) -> Finding:
        verdict = self.verdict(claim)
        upheld = verdict != Status.SUPPORTED
        if not upheld:  # a dropped finding is listed under what was alleged
            verdict = "challenged" if claim.status is Status.SUPPORTED else claim.status
        objections = [each for each in self.challenges[claim.id] if each.objects]
        reasons = [claim.reason] if claim.status == verdict else []
        reasons += [f"{each.what} {each.why}" for each in objections]
        return Finding(
            key=claim.id,
            verdict=verdict,
            text=claim.quote,
            reason=" ".join(reasons or [each.what for each in self.challenges[claim.id]]),
            claim=claim.id,
            span=claim.span,
            evidence=claim.evidence
            + [proof for each in self.challenges[claim.id] for proof in each.evidence],
            upheld=upheld,
            wording=objections[0].fix if objections else "",
        )

    def _of_omission(self, index: int) -> Finding:
        omission = self.omissions[index]
        return Finding(
            key=omission.id,
            verdict="omission",
            text=omission.what,
            reason=omission.why,
            omission=index,
            evidence=omission.evidence,
            upheld=omission.stands,
            wording=omission.fix,
        )


def _rank(finding: Finding) -> tuple[bool, int, int]:
    return not finding.upheld, _SEVERITIES.index(finding.severity), VERDICTS.index(finding.verdict)
