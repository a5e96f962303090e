"""The signer: a ruling on each challenge, a severity and a wording for each finding, and the summary."""

from launcher.errors import suggestion
from launcher.review import handoff_text, shares
from launcher.review.case import Case
from launcher.review.findings import Findings
from launcher.review.handoff import Kind
from launcher.review.proof import Faulty
from launcher.review.records import Finding, Part, Review
from launcher.review.shapes import Rating, Ruling, SignerHandoff
from launcher.review.stages.informed import Informed, bounded
from launcher.review.stages.stage import naming
from launcher.review.text import brief


class Signer(Informed):
    role = "signer"
    shape = SignerHandoff
    handoffs = ("baseline", "claims", "findings", "authorities")

    @classmethod
    def share_out(cls, case: Case, review: Review) -> list[Part]:
        """None for a few findings, which the closing part takes by itself."""
        keys = shares.of_items([finding.key for finding in _open(review, Findings(review))])
        return [Part(items=share) for share in keys] if len(keys) > 1 else []

    @classmethod
    def close(cls, review: Review) -> list[Part]:
        return [] if review.summary and not review.unruled else [Part(across=True)]

    @classmethod
    def missing(cls, review: Review) -> str | None:
        return None if review.summary else "there is no summary"

    def task(self) -> list[str]:
        findings = Findings(self.review)
        items = [handoff_text.finding(each, findings, self.review) for each in self._own(findings)]
        paragraphs = [brief("signer", findings=bounded(items) or "There are none.")]
        if edits := self.edits():
            paragraphs += [*edits, brief("signer-edits")]
        if self.review.earlier and self.review.earlier.reopened:
            paragraphs.append(brief("signer-omissions"))
        if self.part.across:
            paragraphs.append(brief("signer-across", claims=len(self.review.claims), count=len(findings.all)))
        return paragraphs

    def take(self, handed: SignerHandoff) -> str:
        findings = self.challenge_kind("finding", self.review.findings)
        rulings = Kind("ruling", Ruling, self._check_ruling, self.review.rulings, "challenge", "reason")
        ratings = Kind("rating", Rating, self._check_rating, self.review.ratings, "finding", "wording")
        answer = self.handoff.take(
            (findings, handed.findings), (rulings, handed.rulings), (ratings, handed.ratings)
        )
        if not (handed.summary and self.part.across):
            return answer
        self.review.summary = handed.summary
        return f"{answer}\nThe summary is accepted."

    def duties(self) -> list[str]:
        findings = Findings(self.review)
        own = self._own(findings)
        unruled = [id for finding in own for id in _unruled(finding, findings, self.review)]
        unrated = [finding.key for finding in own if _is_unrated(finding)]
        summary = ["So far, there is no summary."] if self.part.across and not self.review.summary else []
        return naming("unruled", unruled) + naming("unrated", unrated) + summary

    def _own(self, findings: Findings) -> list[Finding]:
        left = _open(self.review, findings)
        return left if self.part.across else [each for each in left if each.key in self.part.items]

    def _check_ruling(self, ruling: Ruling) -> Ruling:
        id, known = ruling.challenge, [*self.review.challenges, *self.review.findings]
        if id not in known:
            raise Faulty(f"there is no challenge `{id}`.{suggestion(id, known)}")
        return ruling

    def _check_rating(self, rating: Rating) -> Rating:
        keys = [finding.key for finding in Findings(self.review).all]
        if rating.finding not in keys:
            about = "is not the id of a claim with a finding, nor of an omission."
            raise Faulty(f"`{rating.finding}` {about}{suggestion(rating.finding, keys)}")
        return rating


def _open(review: Review, findings: Findings) -> list[Finding]:
    """Those that lack a ruling or a rating."""
    return [each for each in findings.all if _unruled(each, findings, review) or _is_unrated(each)]


def _is_unrated(finding: Finding) -> bool:
    return finding.upheld and not finding.severity


def _unruled(finding: Finding, findings: Findings, review: Review) -> list[str]:
    ids = [each.id for each in findings.challenges[finding.claim]] if finding.claim else [finding.key]
    return [id for id in review.unruled if id in ids]
