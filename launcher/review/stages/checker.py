"""The checker: every claim of the work, with a status."""

import re

from launcher.evidence import Passage, Reason, occurrences, verify
from launcher.review import shares
from launcher.review.case import Case
from launcher.review.coverage import uncovered
from launcher.review.handoff import Kind, NotYours
from launcher.review.proof import Faulty, really_run, reason, require_wide_search
from launcher.review.records import CheckedClaim, Part, Review
from launcher.review.shapes import LONGEST_ASIDE, LONGEST_CLAIM, CheckerHandoff, Claim, SetAside, Status
from launcher.review.spans import Span, overlaps
from launcher.review.stages.informed import Informed
from launcher.review.text import brief, page_end
from launcher.session.tools import AnyTool
from launcher.wording import cut


class Checker(Informed):
    role = "checker"
    shape = CheckerHandoff
    handoffs = ("baseline", "claims")

    @classmethod
    def share_out(cls, case: Case, review: Review) -> list[Part]:
        return [Part(passages=share) for share in shares.of_items(uncovered(case.work, review.covered))]

    @classmethod
    def missing(cls, review: Review) -> str | None:
        return None if review.claims else "no claim has passed"

    @property
    def tools(self) -> list[AnyTool]:
        return super().tools + ([self.lookups.for_checker] if self.lookups else [])

    def task(self) -> list[str]:
        passages = "\n\n".join(map(self._shown, self._stretches()))
        task = brief("checker", passages=passages or "None is left.")
        return [task, *self.earlier_findings(self.part.passages)]

    def take(self, handed: CheckerHandoff) -> str:
        review = self.review
        reserved = {*review.challenges, *review.findings}
        claims = Kind("claim", Claim, self._check, review.claims, "id", "quote", reserved)
        aside = Kind("set_aside", SetAside, self._aside, review.set_aside, "quote", "quote")
        known = set(review.claims)
        answer = self.handoff.take((claims, handed.claims), (aside, handed.set_aside))
        if new := [claim.span for id, claim in review.claims.items() if id not in known]:
            self.handoff.forget(
                lambda blank: blank.kind == "claim" and self._has_come_in_pieces(blank.subject, new)
            )
        return answer

    def duties(self) -> list[str]:
        work = self.case.work
        lines = [f"- {work.place(start)}: {cut(work.text[start:end], 300)}" for start, end in self._left()]
        return [brief("uncovered", passages="\n".join(lines))] if lines else []

    def _left(self) -> list[Span]:
        spans = uncovered(self.case.work, self.review.covered)
        return [span for span in spans if overlaps(span, self.part.passages)]

    def _stretches(self) -> list[Span]:
        """The sentences that are left, joined where only space or numbering parts them."""
        stretches: list[Span] = []
        covered = self.review.covered
        for start, end in self._left():
            if stretches and not overlaps((stretches[-1][1], start), covered):
                start = stretches.pop()[0]
            stretches.append((start, end))
        return stretches

    def _shown(self, span: Span) -> str:
        work, (start, end) = self.case.work, span
        shown_to = min(end, page_end(work.text, start))
        more = f"\n[It goes on to offset {end}; use `read_work`.]" if shown_to < end else ""
        return f"=== {work.place(start)} (offset {start})\n{work.text[start:shown_to]}{more}"

    def _has_come_in_pieces(self, quote: str, new: list[Span]) -> bool:
        """Whether smaller claims now cover one that was sent back. A wider one would only bury its fault."""
        work = self.case.work
        spans = [claim.span for claim in self.review.claims.values()]
        for whole in occurrences(work, quote):
            pieces = [(start, end) for start, end in spans if whole.start <= start and end <= whole.end + 1]
            outside = [(0, whole.start), (whole.end, len(work.text))]
            if set(pieces) & set(new) and not uncovered(work, pieces + outside):
                return True
        return False

    def _check(self, claim: Claim) -> CheckedClaim:
        passage = self._locate(claim)
        evidence = self.sources.prove(claim.evidence)
        searches = really_run(claim.searches, self.part)
        if claim.status is Status.UNSUPPORTED:
            require_wide_search(searches, "`unsupported`")
        elif claim.status is not Status.UNVERIFIABLE and not evidence:
            raise Faulty(f"`{claim.status}` needs evidence")
        self.require_good_law(claim, evidence)
        found = {
            "span": (passage.start, passage.end),
            "place": passage.place,
            "evidence": evidence,
            "searches": searches,
            "calculation": self.calculated(claim, claim.quote, evidence),
        }
        return CheckedClaim.model_validate(dict(claim) | found)

    def _locate(self, claim: Claim) -> Passage:
        """Words that the work repeats are a claim each time, so take the first that has none yet."""
        passages = self._in_work(claim.quote, LONGEST_CLAIM)
        own = [each for each in passages if overlaps((each.start, each.end), self.part.passages)]
        if not own:
            raise NotYours
        taken = [other.span for id, other in self.review.claims.items() if id != claim.id]
        free = [each for each in own if not overlaps((each.start, each.start + 1), taken)]
        return free[0] if free else own[0]

    def _aside(self, aside: SetAside) -> list[Span]:
        work = self.case.work
        if verify(work, aside.quote).reason is Reason.TRIVIAL:  # too short to verify, as "Facts" is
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
