"""What the roles have handed over, written out for the next to read. None of it is a source."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from pydantic import Field

from launcher.errors import LaunchError
from launcher.review.findings import Findings, RuledChallenge
from launcher.review.records import CheckedCalculation, CheckedClaim, Finding, Proof, Review, Search
from launcher.review.shapes import Shape
from launcher.review.text import page
from launcher.session.tools import AnyTool, Tool
from launcher.wording import cut


class HandoffReading(Shape):
    handoff: str
    containing: str = Field(
        "", description="Show, with their evidence, the items that hold this id or phrase."
    )
    offset: int = Field(0, ge=0)


@dataclass(frozen=True)
class Item:
    headline: str
    details: Sequence[str] = ()

    def __str__(self) -> str:
        return "\n".join([self.headline, *self.details])


def reading_tool(review: Review, names: Sequence[str]) -> AnyTool:
    async def read(asked: HandoffReading) -> str:
        if asked.handoff not in names:
            raise LaunchError(f"`handoff` is one of: {', '.join(names)}.")
        items = _HANDOFFS[asked.handoff](review)
        if not asked.containing:
            return page("\n".join(item.headline for item in items), asked.offset)
        wanted = asked.containing.casefold()
        return page("\n\n".join(text for text in map(str, items) if wanted in text.casefold()), asked.offset)

    about = f"List the items of a handoff, a line each. `handoff` is one of: {', '.join(names)}."
    return Tool("read_handoff", about, HandoffReading, read)


def claim(each: CheckedClaim) -> Item:
    kind = ", a conclusion" if each.conclusion else ""
    details = [f"reason: {each.reason}", *_support(each.evidence, each.calculation, each.searches)]
    return Item(f"[{each.id}] {each.status}{kind}: {each.quote}", details)


def finding(each: Finding, findings: Findings, review: Review) -> Item:
    state = (each.severity or "not rated") if each.upheld else "dropped"
    headline = f"[{each.key}] {each.verdict}, {state}: {each.text} Because: {cut(each.reason, 300)}"
    if each.omission is not None:
        return Item(headline, _challenge(findings.omissions[each.omission]))
    details = [f"The checker: {claim(review.claims[each.key])}"]
    for challenge in findings.challenges[each.key]:
        details += _challenge(challenge)
    return Item(headline, details)


def _baseline(review: Review) -> Iterator[Item]:
    """First what is easiest to miss."""
    for note in sorted(review.notes.values(), key=lambda note: note.kind in ("fact", "rule")):
        sources = ", ".join(dict.fromkeys(proof.source for proof in note.evidence)) or "no source"
        headline = f"[{note.id}] {note.kind}: {note.statement} ({sources})"
        yield Item(headline, _support(note.evidence, None, note.searches))


def _claims(review: Review) -> Iterator[Item]:
    for each in review.in_order:
        item, answer = claim(each), review.answers.get(each.id)
        yield Item(item.headline, [*item.details, f"The adversary tried: {answer.tried}"]) if answer else item
    for quote in review.set_aside:
        yield Item(f"Set aside as no claim: {quote}")


def _findings(review: Review) -> Iterator[Item]:
    findings = Findings(review)
    return (finding(each, findings, review) for each in findings.all)


def _authorities(review: Review) -> Iterator[Item]:
    return (Item(entry.label, [entry.shown]) for entry in review.entries)


def _challenge(each: RuledChallenge) -> list[str]:
    lines = [f"The {each.by}, in challenge [{each.id}]: {each.what}", f"why: {each.why}", f"fix: {each.fix}"]
    if each.status:
        lines.append(f"if this is kept, the claim becomes: {each.status}")
    lines += _support(each.evidence, each.calculation)
    if each.ruling:
        lines.append(f"ruling: {each.ruling.decision}: {each.ruling.reason}")
    return lines


def _support(
    evidence: Iterable[Proof], calculation: CheckedCalculation | None, searches: Iterable[Search] = ()
) -> list[str]:
    lines = []
    for proof in evidence:
        where = proof.entry.label if proof.entry else f"{proof.source}, {proof.place}, offset {proof.start}"
        lines.append(f"evidence ({where}): {proof.quote}")
    if calculation:
        lines.append(f"worked out by the launcher: {calculation.formula} = {calculation.result}")
    return lines + [f"searched: {search.query} (hits: {search.hits})" for search in searches]


_HANDOFFS: dict[str, Callable[[Review], Iterator[Item]]] = {
    "baseline": _baseline,
    "claims": _claims,
    "findings": _findings,
    "authorities": _authorities,
}
