"""The checker: every claim of the work, with a status."""

import re

from launcher.evidence import Passage, Reason, occurrences, verify
from launcher.review.authorities.entries import names_title
from launcher.review.coverage import uncovered
from launcher.review.handoff import Kind
from launcher.review.proof import Faulty, really_run, reason, require_wide_search
from launcher.review.records import CheckedClaim, Proof, Span
from launcher.review.shapes import LONGEST_ASIDE, LONGEST_CLAIM, CheckerHandoff, Claim, SetAside, Status
from launcher.review.stages.stage import Stage
from launcher.review.text import brief
from launcher.session.tools import AnyTool
from launcher.wording import cut


class Checker(Stage):
    role = "checker"
    shape = CheckerHandoff
    reads = ("work", "baseline", "claims")
    _told_uncovered = False

    @property
    def tools(self) -> list[AnyTool]:
        return super().tools + ([self.desk.for_checker(self.case.work)] if self.desk else [])

    @property
    def missing(self) -> str | None:
        return None if self.review.claims else "no claim has passed"

    def brief(self) -> str:
        work = self.case.work
        return brief("checker", work=work.name, length=len(work.text), materials=len(self.materials.names))

    def take(self, handed: CheckerHandoff) -> str:
        claims = Kind("claim", Claim, self._check, self.review.claims, key="id", subject="quote")
        aside = Kind("set_aside", SetAside, self._aside, self.review.set_aside, key="quote", subject="quote")
        known = set(self.review.claims)
        answer = self.handoff.take((claims, handed.claims), (aside, handed.set_aside))
        if new := [claim.span for id, claim in self.review.claims.items() if id not in known]:
            self.handoff.forget(lambda blank: blank.kind == "claim" and self._cut_up(blank.subject, new))
        return answer

    def owed(self) -> list[str]:
        work = self.case.work
        spans = [] if self._told_uncovered else uncovered(work, self.review.covered)
        self._told_uncovered = True
        lines = [f"- {work.place(start)}: {cut(work.text[start:end], 300)}" for start, end in spans]
        return [brief("uncovered", passages="\n".join(lines))] if lines else []

    def _cut_up(self, quote: str, new: list[Span]) -> bool:
        """Has a claim that was sent back come again in parts? One claim around it would only bury it."""
        work = self.case.work
        for whole in occurrences(work, quote):
            spans = (claim.span for claim in self.review.claims.values())
            parts = [(start, end) for start, end in spans if whole.start <= start and end <= whole.end + 1]
            if set(parts) & set(new) and not uncovered(
                work, [(0, whole.start), *parts, (whole.end, len(work.text))]
            ):
                return True
        return False

    def _check(self, claim: Claim) -> CheckedClaim:
        passages = self._in_work(claim.quote, LONGEST_CLAIM)
        evidence = self.sources.prove(claim.evidence)
        searches = really_run(claim.searches, self.progress)
        if claim.status is Status.UNSUPPORTED:
            require_wide_search(searches, "`unsupported`")
        elif claim.status is not Status.UNVERIFIABLE and not evidence:
            raise Faulty(f"`{claim.status}` needs evidence")
        if claim.status in (Status.SUPPORTED, Status.PARTLY_SUPPORTED):
            for proof in evidence:
                self._require_good_law(proof)
        # Words that the work repeats are a claim each time, so take the first that has none yet.
        taken = [other.span for id, other in self.review.claims.items() if id != claim.id]
        free = (each for each in passages if not any(start <= each.start < end for start, end in taken))
        passage = next(free, passages[0])
        found = {"span": (passage.start, passage.end), "place": passage.place}
        return CheckedClaim.model_validate(dict(claim, **found, evidence=evidence, searches=searches))

    def _aside(self, aside: SetAside) -> list[Span]:
        work = self.case.work
        if verify(work, aside.quote).reason is Reason.TRIVIAL:  # "Facts" proves nothing, but is a heading
            line = rf"(?m)^[\W\d]{{0,20}}?({re.escape(aside.quote)})[^\w\n]*$"
            if spans := [found.span(1) for found in re.finditer(line, work.text)]:
                return spans
        return [(each.start, each.end) for each in self._in_work(aside.quote, LONGEST_ASIDE)]

    def _in_work(self, quote: str, longest: int) -> list[Passage]:
        if len(quote) > longest:
            raise Faulty(f"the quote is longer than {longest} characters; cut it into parts")
        if passages := occurrences(self.case.work, quote):
            return passages
        raise Faulty(f"`quote` must be copied from the work: {reason(verify(self.case.work, quote))}")

    def _require_good_law(self, proof: Proof) -> None:
        if proof.entry and proof.entry.repealed:
            raise Faulty(f"{proof.entry.label} is not in force, so it supports nothing. Is it `outdated`?")
        if proof.entry and not names_title(self.case.work.text, proof.entry.title):
            raise Faulty(
                f"the work does not cite {proof.entry.title}, which cannot stand in for what it cites"
            )
