"""Begin the review of a new draft with all that the last review settled and the edits leave alone."""

from launcher.evidence import Document, occurrences
from launcher.review.coverage import uncovered
from launcher.review.edits import Edits
from launcher.review.findings import Findings
from launcher.review.records import (
    EarlierDraft,
    EarlierFinding,
    Finding,
    FindingFields,
    Progress,
    Proof,
    Review,
)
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
    earlier = new.earlier = EarlierDraft(findings=_earlier_findings(old, new, edits, work))
    if edits and is_revision and same_baseline and _verdicts_hold(old, new):
        _go_on(old, new, earlier, edits, work)
    else:
        _keep_omissions(old, new)
        earlier.reopened = _reopen_omissions(new)
    _mark_mendable_omissions(earlier, new, has_work_changed=old.inputs.work != new.inputs.work)


def _go_on(old: Review, new: Review, earlier: EarlierDraft, edits: Edits, work: Document) -> None:
    """Only the work has changed, so all that its edits leave alone stays settled."""
    _keep_claims(old, new, edits, work)
    _keep_judgements(old, new)
    unreviewed = [] if old.finished else old.edits
    earlier.edits, earlier.kept = unreviewed + edits.changes, list(new.claims)
    if earlier.edits:
        earlier.reopened = _reopen_omissions(new)
    elif old.finished and not new.unanswered and not uncovered(work, new.covered):
        new.summary = old.summary
    elif old.earlier:  # the signer may not have come to them
        earlier.reopened = [id for id in old.earlier.reopened if id in old.unruled]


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
    conclusions = [claim for claim in old.claims.values() if claim.conclusion] if edits.changes else []
    again = [edits.sentences_of(claim.span) for claim in conclusions]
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
    new.lookups = [each for each in old.lookups if each.answered or not _was_cut(each.purpose, old, new)]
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


def _was_cut(words: str, old: Review, new: Review) -> bool:
    return words in old.work_text and words not in new.work_text


def _keep_omissions(old: Review, new: Review) -> None:
    """No passage leads a new reviewer back to an omission, so the signer is given each to rule on again."""
    findings = Findings(old)
    for finding in findings.all:
        if finding.claim or not (finding.stands or finding.decision):
            continue
        if not all(_is_still_a_source(proof, old, new) for proof in finding.evidence):
            continue
        id = finding.key
        if id in old.challenges:
            new.challenges[id] = old.challenges[id]
        else:
            new.findings[id] = old.findings[id]
        if id in old.rulings:
            new.rulings[id] = old.rulings[id]
    quoted = {proof.entry for each in (new.challenges | new.findings).values() for proof in each.evidence}
    new.lookups = [lookup for lookup in old.lookups if quoted.intersection(lookup.entries)]


def _is_still_a_source(proof: Proof, old: Review, new: Review) -> bool:
    if proof.entry:
        return (old.inputs.authorities, old.options.as_of) == (new.inputs.authorities, new.options.as_of)
    return proof.source in new.inputs.materials and proof.source not in _changed_materials(old, new)


def _changed_materials(old: Review, new: Review) -> set[str]:
    """With those that were added."""
    return {name for name, hash in new.inputs.materials.items() if old.inputs.materials.get(name) != hash}


def _reopen_omissions(review: Review) -> list[str]:
    standing = [omission.id for omission in Findings(review).omissions if omission.stands]
    for id in standing:
        review.rulings.pop(id, None)
    return standing


def _mark_mendable_omissions(earlier: EarlierDraft, new: Review, *, has_work_changed: bool) -> None:
    """Only the signer's new ruling can say that an edit has made an omission good."""
    challenges = new.challenges | new.findings
    asked_again = {challenges[id].what for id in earlier.reopened}
    for finding in earlier.findings:
        if finding.span is None:
            finding.reworded = finding.text in asked_again and (finding.reworded or has_work_changed)


def _earlier_findings(old: Review, new: Review, edits: Edits | None, work: Document) -> list[EarlierFinding]:
    findings = Findings(old)
    earlier = [_as_earlier(each) for each in findings.all if each.stands or each.decision]
    for finding in findings.gone:
        # A ruling waits for as long as its words stand, since a later review may raise the finding again.
        is_waiting = finding.decision and not finding.reworded
        if is_waiting or not old.finished:
            earlier.append(finding.model_copy())
    changed = _changed_materials(old, new)
    for finding in earlier:
        finding.changed_materials = sorted(changed.union(finding.changed_materials))
        if finding.span:
            finding.span, is_reworded = _located(finding.text, finding.span, edits, work)
            finding.reworded = is_reworded or (finding.reworded and finding.text not in work.text)
    return earlier


def _as_earlier(finding: Finding) -> EarlierFinding:
    return EarlierFinding(
        **finding.model_dump(include=set(FindingFields.model_fields)),
        span=finding.span,
        reworded=False,
        quotes=[proof.quote for proof in finding.evidence],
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
