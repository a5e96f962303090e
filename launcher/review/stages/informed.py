"""What the three roles that see the work have, and the baseline has not."""

from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import Field

from launcher.errors import LaunchError, suggestion
from launcher.review import arithmetic
from launcher.review.authorities.entries import names_title
from launcher.review.authorities.lookups import Lookups, short_titles
from launcher.review.handoff import Kind
from launcher.review.proof import Faulty, Sources
from launcher.review.records import CheckedCalculation, CheckedChallenge, CheckedClaim, Proof
from launcher.review.shapes import Challenge, Claim, Shape, Status
from launcher.review.spans import Span, overlaps
from launcher.review.stages.stage import Stage
from launcher.review.text import PAGE_BYTES, brief, page
from launcher.session.tools import AnyTool, Tool
from launcher.wording import cut


class WorkReading(Shape):
    offset: int = Field(0, ge=0)


class Sum(Shape):
    formula: str = Field(max_length=500)


class Informed(Stage):
    @property
    def tools(self) -> list[AnyTool]:
        return [
            *super().tools,
            Tool("read_work", "Read the work, a page at a time.", WorkReading, self._read_work),
            Tool("calculate", "Work out a formula of numbers, brackets and + - * / ^.", Sum, _calculate),
        ]

    @property
    def lookups(self) -> Lookups | None:
        return Lookups(self.authorities, self.review, self.case.work, self.part) if self.authorities else None

    @property
    def sources(self) -> Sources:
        return Sources(self.materials, self.review.entries, short_titles(self.review, self.case.work))

    def brief(self) -> str:
        work, options = self.case.work, self.case.options
        paragraphs = [super().brief(), brief("work", work=work.name, length=len(work.text))]
        if options.of_code:
            paragraphs.append(brief("code-work"))
        if options.brief:
            paragraphs.append(brief("matter", brief=options.brief))
        if options.as_of:
            paragraphs.append(brief("as-of", date=options.as_of))
        return "\n\n".join(paragraphs)

    def edits(self) -> list[str]:
        edits = [brief("edit", before=each.before, after=each.after) for each in self.review.edits]
        return [brief("edits", edits=bounded(edits))] if edits else []

    def earlier_findings(self, passages: Sequence[Span]) -> list[str]:
        """So that a fault is not called fixed only because nobody found it again, nor a ruling lost."""
        findings = self.review.earlier.findings if self.review.earlier else []
        lines = [
            f"- {finding.verdict}: {finding.text} Because: {finding.reason}"
            for finding in findings
            if finding.span and overlaps(finding.span, passages)
        ]
        return [brief("earlier", findings=bounded(lines))] if lines else []

    def challenge_kind(self, name: str, kept: dict[str, CheckedChallenge]) -> Kind[Any, Any]:
        ids = {*self.review.claims, *self.review.challenges, *self.review.findings}
        return Kind(name, Challenge, self._check_challenge, kept, "id", "what", reserved=ids - kept.keys())

    def require_claim(self, id: str) -> CheckedClaim:
        if id not in self.review.claims:
            raise Faulty(f"there is no claim `{id}`.{suggestion(id, self.review.claims)}")
        return self.review.claims[id]

    def require_good_law(self, item: Claim | Challenge, evidence: Iterable[Proof]) -> None:
        if item.status not in (Status.SUPPORTED, Status.PARTLY_SUPPORTED):
            return
        for proof in evidence:
            if not proof.entry:
                continue
            if proof.entry.repealed and not item.former_law:
                raise Faulty(brief("not-in-force", entry=proof.entry.label))
            if not proof.cited_as and not names_title(self.case.work.text, proof.entry.title):
                raise Faulty(brief("not-cited", title=proof.entry.title))

    def calculated(
        self, item: Claim | Challenge, claim: str, evidence: list[Proof]
    ) -> CheckedCalculation | None:
        if not item.calculation:
            return None
        checked = arithmetic.check(item.calculation, claim, evidence)
        if item.status is Status.SUPPORTED and not checked.agrees:
            raise Faulty(
                f"{checked.formula} comes to {checked.result}, so it does not support {checked.figure}"
            )
        return checked

    def _check_challenge(self, challenge: Challenge) -> CheckedChallenge:
        if challenge.status and not challenge.claim:
            raise Faulty("only a claim has a `status`; name it in `claim`")
        words = self.require_claim(challenge.claim).quote if challenge.claim else self.case.work.text
        evidence = self.sources.prove(challenge.evidence)
        self.require_good_law(challenge, evidence)
        calculation = self.calculated(challenge, words, evidence)
        return CheckedChallenge.model_validate(dict(challenge, evidence=evidence, calculation=calculation))

    async def _read_work(self, asked: WorkReading) -> str:
        return page(self.case.work.text, asked.offset)


def bounded(items: Iterable[object]) -> str:
    """For a brief. The tools can show whatever is cut."""
    return cut("\n\n".join(map(str, items)), PAGE_BYTES)


async def _calculate(asked: Sum) -> str:
    try:
        return arithmetic.calculate(asked.formula)
    except Faulty as fault:
        raise LaunchError(str(fault)) from fault
