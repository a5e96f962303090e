"""The adversary: a challenge or an answer for every supported claim, and a search for omissions."""

from itertools import zip_longest

from launcher.review import handoff_text, shares
from launcher.review.case import Case
from launcher.review.handoff import Kind
from launcher.review.proof import Faulty
from launcher.review.records import Part, Review
from launcher.review.shapes import AdversaryHandoff, Answer, Status
from launcher.review.stages.informed import Informed, bounded
from launcher.review.stages.stage import naming
from launcher.review.text import brief
from launcher.session.tools import AnyTool


class Adversary(Informed):
    role = "adversary"
    shape = AdversaryHandoff
    handoffs = ("baseline", "claims", "findings", "authorities")

    @classmethod
    def share_out(cls, case: Case, review: Review) -> list[Part]:
        """It looks across the checker's parts while it attacks them, since both need only the claims."""
        names = review.stages[cls.role].unopened(review.uncited(case.to_read(case.materials)))
        claims = shares.of_items(_unexamined(review))
        materials = shares.of_materials(case.materials, names, readers=len(claims), beside=1)
        parts = [Part(items=ids or [], excerpts=share or []) for ids, share in zip_longest(claims, materials)]
        if len(parts) == 1:
            parts[0].across = True
        elif parts or review.edits:
            parts.append(Part(across=True))
        return parts

    @property
    def tools(self) -> list[AnyTool]:
        return super().tools + ([self.lookups.for_adversary] if self.lookups else [])

    def task(self) -> list[str]:
        left = set(_unexamined(self.review))
        claims = [self.review.claims[id] for id in self.part.items if id in left]
        paragraphs = ["# Challenges"]
        if claims:
            paragraphs.append(brief("adversary", claims=bounded(map(handoff_text.claim, claims))))
            paragraphs += self.earlier_findings([claim.span for claim in claims])
        if self.part.excerpts:
            paragraphs.append(brief("uncited", materials=self.reading_list()))
        if self.part.across:
            looked_before = any(part.across and part.finished for part in self.review.stages[self.role].parts)
            paragraphs += [*self.edits(), brief("adversary-edits" if looked_before else "adversary-across")]
        return paragraphs

    def take(self, handed: AdversaryHandoff) -> str:
        answers = Kind("answer", Answer, self._check, self.review.answers, "claim", "tried")
        challenges = self.challenge_kind("challenge", self.review.challenges)
        return self.handoff.take((challenges, handed.challenges), (answers, handed.answers))

    def duties(self) -> list[str]:
        unanswered = [id for id in self.review.unanswered if id in self.part.items]
        return naming("unanswered", unanswered) + self.unopened()

    def _check(self, answer: Answer) -> Answer:
        self.require_claim(answer.claim)
        if not self.part.has_seen_a_source:
            raise Faulty("you have been shown nothing of any source yet; try first, then answer")
        return answer


def _unexamined(review: Review) -> list[str]:
    """The supported claims that it owes, and the checker's new findings, in case one is itself wrong."""
    settled = {*review.answers, *(challenge.claim for challenge in review.challenges.values())}
    kept = set(review.earlier.kept if review.earlier else ())
    return [
        claim.id
        for claim in review.in_order
        if claim.id not in settled and (claim.status is Status.SUPPORTED or claim.id not in kept)
    ]
