"""One role's handoff, written out for the next to read."""

from collections.abc import Iterable

from launcher.evidence import Document
from launcher.review.coverage import uncovered
from launcher.review.records import Proof, Review, Search


def baseline(review: Review) -> str:
    return "\n\n".join(
        _item(f"[{id}] {note.kind}: {note.statement}", note.evidence, note.searches)
        for id, note in review.notes.items()
    )


def claims(review: Review, work: Document) -> str:
    items = [
        _item(f"[{id}] {claim.status}: {claim.quote}\nreason: {claim.reason}", claim.evidence, claim.searches)
        for id, claim in review.claims.items()
    ]
    items += [f"Set aside as no claim: {quote}" for quote in review.set_aside]
    items += [f"Not checked: {work.text[start:end]}" for start, end in uncovered(work, review.covered)]
    return "\n\n".join(items)


def challenges(review: Review) -> str:
    items = [
        _item(
            f"[{id}] {f'against claim {each.claim}' if each.claim else 'an omission'}: {each.what}\n"
            f"why: {each.why}\nfix: {each.fix}",
            each.evidence,
        )
        for id, each in review.challenges.items()
    ]
    return "\n\n".join(items + [f"Claim {id} stood: {each.tried}" for id, each in review.answers.items()])


def authorities(review: Review) -> str:
    return "\n\n".join(entry.shown for entry in review.entries)


def _item(head: str, evidence: Iterable[Proof], searches: Iterable[Search] = ()) -> str:
    lines = [head]
    for proof in evidence:
        where = proof.entry.label if proof.entry else f"{proof.source}, {proof.place}"
        lines.append(f"evidence ({where}): {proof.quote}")
    return "\n".join(lines + [f"searched: {search.query} (hits: {search.hits})" for search in searches])
