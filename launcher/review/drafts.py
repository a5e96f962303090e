"""Begin the review of a new draft with all that the last review settled and the edits leave alone."""

from launcher.evidence import Document, occurrences
from launcher.review.edits import Edits
from launcher.review.findings import Finding, Findings
from launcher.review.records import EarlierDraft, EarlierFinding, FindingFields, Progress, Review
from launcher.review.spans import Span, overlaps

_SAME_WORK = 1 / 3
"""With less of it unchanged, a draft is another work, and the search for omissions must begin again."""


def carry_over(old: Review, new: Review, work: Document) -> None:
    same_rules = old.rules in (None, new.rules)
    same_baseline = same_rules and _blind(old) == _blind(new) and old.stages["baseline"].finished
    if same_baseline:
        new.notes, new.stages["baseline"] = old.notes, old.stages["baseline"].reused()

    edits = Edits(old.work_text, work.text) if old.work_text else None  # format 1 kept no text
    is_revision = edits is not None and edits.unchanged >= _SAME_WORK
    if not is_revision and old.places.work != new.places.work:
        return
    new.earlier = EarlierDraft(findings=_earlier_findings(old, new, edits, work))
    if not (edits and is_revision and same_baseline and _verdicts_hold(old, new)):
        return
    _keep_claims(old, new, edits, work)
    _keep_judgements(old, new)
    unreviewed = [] if old.finished else old.edits
    new.earlier.edits, new.earlier.kept = unreviewed + edits.changes, list(new.claims)
    if new.earlier.edits:
        new.earlier.reopened = _reopen_omissions(new)
    else:
        new.summary = old.summary


def _blind(review: Review) -> dict[str, str]:
    return {name: hash for name, hash in review.inputs.materials.items() if name not in review.excluded}


def _verdicts_hold(old: Review, new: Review) -> bool:
    """A review that was begun in format 1 does not say which of its claims are conclusions."""
    return _grounds(old) == _grounds(new) and not old.stamp.startswith("launch-review:1:")


def _grounds(review: Review) -> tuple[object, ...]:
    """All but the work on which a verdict rests."""
    return review.inputs.materials, review.inputs.authorities, review.options.brief, review.options.as_of


def _keep_claims(old: Review, new: Review, edits: Edits, work: Document) -> None:
    """The checker is then given whatever these leave uncovered."""
    conclusions = [claim.span for claim in old.claims.values() if claim.conclusion and edits.changes]
    again = [edits.sentences_of(span) for span in conclusions]
    # A claim that never passed must not stay buried under a wider one that did.
    blanks = [blank for blank in old.stages["checker"].blanks.values() if blank.lost]
    failed = [(each.start, each.end) for blank in blanks for each in occurrences(work, blank.subject)]
    for id, claim in old.claims.items():
        span = edits.moved(claim.span)
        if span and not overlaps(claim.span, again) and not overlaps(span, failed):
            new.claims[id] = claim.model_copy(update={"span": span, "place": work.place(span[0])})
    for quote, spans in old.set_aside.items():
        if moved := [span for span in map(edits.moved, spans) if span]:
            new.set_aside[quote] = moved


def _keep_judgements(old: Review, new: Review) -> None:
    """Those on the claims that were kept, and the omissions."""
    new.lookups = old.lookups
    new.answers = {id: each for id, each in old.answers.items() if id in new.claims}
    dropped = old.claims.keys() - new.claims.keys()
    new.challenges = {id: each for id, each in old.challenges.items() if each.claim not in dropped}
    new.findings = {id: each for id, each in old.findings.items() if each.claim not in dropped}
    kept = {*new.claims, *new.challenges, *new.findings}
    new.rulings = {id: each for id, each in old.rulings.items() if id in kept}
    new.ratings = {id: each for id, each in old.ratings.items() if id in kept}
    for role in ("checker", "adversary", "signer"):
        stage = old.stages[role]
        new.stages[role] = Progress(model=stage.model, parts=[part for part in stage.parts if part.finished])
        if role != "checker":
            new.stages[role].blanks = stage.blanks


def _reopen_omissions(review: Review) -> list[str]:
    standing = [omission.id for omission in Findings(review).omissions if omission.stands]
    for id in standing:
        review.rulings.pop(id, None)
    return standing


def _earlier_findings(old: Review, new: Review, edits: Edits | None, work: Document) -> list[EarlierFinding]:
    findings = Findings(old)
    earlier = [
        _as_earlier(each, findings, old, new.inputs.work)
        for each in findings.all
        if each.stands or each.decision
    ]
    if not old.finished:  # it had not come to all the findings of the draft before it
        earlier += [each.model_copy() for each in findings.gone]
    for finding in earlier:
        if finding.span:
            finding.span, finding.reworded = _located(finding.text, finding.span, edits, work)
    return earlier


def _as_earlier(finding: Finding, findings: Findings, old: Review, work_hash: str) -> EarlierFinding:
    evidence = [] if finding.omission is None else findings.omissions[finding.omission].evidence
    return EarlierFinding(
        **finding.model_dump(include=set(FindingFields.model_fields)),
        span=old.claims[finding.claim].span if finding.claim else None,
        reworded=old.inputs.work != work_hash,
        quotes=[proof.quote for proof in evidence],
    )


def _located(quote: str, was: Span, edits: Edits | None, work: Document) -> tuple[Span, bool]:
    """Where a passage is now, and whether its words have changed."""
    if edits and (moved := edits.moved(was)):
        return moved, False
    replacement = edits.replaced(was) if edits else (0, 0)
    spans = [(passage.start, passage.end) for passage in occurrences(work, quote)]
    nearest = min(spans, key=lambda span: abs(span[0] - replacement[0]), default=None)
    # Words that survive in an edited sentence may have been mended by those around them.
    return nearest or replacement, not nearest or overlaps(nearest, [replacement])
