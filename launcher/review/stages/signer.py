"""The signer: a ruling on each challenge, findings of its own, and the summary."""

from launcher.errors import suggestion
from launcher.review.handoff import Kind
from launcher.review.proof import Faulty
from launcher.review.shapes import Ruling, SignerHandoff
from launcher.review.stages.stage import Stage, naming
from launcher.review.text import brief


class Signer(Stage):
    role = "signer"
    shape = SignerHandoff
    reads = ("work", "baseline", "claims", "challenges", "authorities")

    @property
    def missing(self) -> str | None:
        return None if self.review.summary else "there is no summary"

    def brief(self) -> str:
        return brief("signer", work=self.case.work.name, challenges=", ".join(self.review.unruled) or "none")

    def take(self, handed: SignerHandoff) -> str:
        rulings = Kind("ruling", Ruling, self._check, self.review.rulings, key="challenge", subject="reason")
        findings = self.challenge_kind("finding", self.review.findings)
        answer = self.handoff.take((rulings, handed.rulings), (findings, handed.findings))
        self.review.summary = handed.summary or self.review.summary
        return answer + "\nThe summary is accepted." * bool(handed.summary)

    def owed(self) -> list[str]:
        return naming("unruled", self.review.unruled)

    def _check(self, ruling: Ruling) -> Ruling:
        id, known = ruling.challenge, self.review.challenges
        if id not in known:
            raise Faulty(f"there is no challenge `{id}`.{suggestion(id, known)}")
        return ruling
