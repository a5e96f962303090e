"""The adversary: a challenge or an answer for every supported claim, and a search for omissions."""

from launcher.review.case import readable
from launcher.review.handoff import Kind
from launcher.review.proof import Faulty
from launcher.review.shapes import AdversaryHandoff, Answer
from launcher.review.stages.stage import Stage, naming
from launcher.review.text import brief
from launcher.session.tools import AnyTool
from launcher.wording import listing


class Adversary(Stage):
    role = "adversary"
    shape = AdversaryHandoff
    reads = ("work", "baseline", "claims", "challenges", "authorities")

    @property
    def tools(self) -> list[AnyTool]:
        return super().tools + ([self.desk.for_adversary()] if self.desk else [])

    def brief(self) -> str:
        claims, uncited = ", ".join(self.review.unanswered), listing(self._uncited, 200)
        return brief(
            "adversary", work=self.case.work.name, claims=claims or "none", uncited=uncited or "none"
        )

    def take(self, handed: AdversaryHandoff) -> str:
        answers = Kind("answer", Answer, self._check, self.review.answers, key="claim", subject="tried")
        challenges = self.challenge_kind("challenge", self.review.challenges)
        return self.handoff.take((challenges, handed.challenges), (answers, handed.answers))

    def owed(self) -> list[str]:
        unopened = self.progress.unopened(self._uncited)
        return naming("unanswered", self.review.unanswered) + naming("unopened", unopened)

    @property
    def _uncited(self) -> list[str]:
        return self.review.uncited(readable(self.materials))

    def _check(self, answer: Answer) -> Answer:
        self.require_claim(answer.claim)
        looked_up = any(lookup.role == self.role for lookup in self.review.lookups)
        if not (self.progress.read or self.progress.searches or looked_up):
            raise Faulty("you have not read, searched or looked up any source yet; try first, then answer")
        return answer
