"""Pair findings with those of the draft before, and pass on the person's rulings that still apply."""

from launcher.review.records import EarlierDraft, EarlierFinding, Finding
from launcher.review.spans import Span, length, overlaps

_SAME_PASSAGE = 0.7
"""Of two quotes together, the share that both must cover. A new checker may cut a claim otherwise."""


def pair_with_earlier(findings: list[Finding], draft: EarlierDraft) -> list[EarlierFinding]:
    """Sets `was` and the rulings of `findings`. Returns the earlier ones that have no successor."""
    gone, unpaired = list(draft.findings), list(findings)
    for matches in (_is_repeat, _is_about_the_same):
        for finding in list(unpaired):
            earlier = next((each for each in gone if matches(finding, each)), None)
            if earlier is None:
                continue
            unpaired.remove(finding)
            finding.was = earlier.id if earlier.stands else None
            _pass_ruling_on(finding, earlier, was_kept=finding.key in draft.kept)
            if finding.stands or finding.decision:
                gone.remove(earlier)
    return gone


def _is_repeat(finding: Finding, earlier: EarlierFinding) -> bool:
    return finding.text == earlier.text and _is_about_the_same(finding, earlier)


def _is_about_the_same(finding: Finding, earlier: EarlierFinding) -> bool:
    """A claim is known by its place, and an omission by its evidence."""
    if finding.span and earlier.span:
        return overlaps(earlier.span, [finding.span])
    if finding.span or earlier.span:
        return False
    return any(proof.quote in earlier.quotes for proof in finding.evidence)


def _pass_ruling_on(finding: Finding, earlier: EarlierFinding, *, was_kept: bool) -> None:
    if finding.decision or not earlier.decision:
        return
    if _ruling_holds(finding, earlier, was_kept=was_kept):
        finding.decision = earlier.decision
    elif finding.upheld:
        finding.earlier_decision = earlier.decision


def _ruling_holds(finding: Finding, earlier: EarlierFinding, *, was_kept: bool) -> bool:
    """A ruling is on these words and this fault. It says nothing of new words, or of another fault."""
    if finding.verdict != earlier.verdict or not _has_same_words(finding, earlier):
        return False
    if earlier.stands:
        is_mended = earlier.upheld and not finding.upheld
        return not is_mended
    return not _has_new_grounds(finding, earlier, was_kept=was_kept)


def _has_same_words(finding: Finding, earlier: EarlierFinding) -> bool:
    if finding.text == earlier.text:
        return True
    if not (finding.span and earlier.span) or earlier.reworded:
        return False
    return _shared(finding.span, earlier.span) >= _SAME_PASSAGE


def _shared(one: Span, other: Span) -> float:
    both = min(one[1], other[1]) - max(one[0], other[0])
    return both / length([one, other])


def _has_new_grounds(finding: Finding, earlier: EarlierFinding, *, was_kept: bool) -> bool:
    """Whether it rests on something that the person had no chance to weigh."""
    new = [proof for proof in finding.evidence if proof.quote not in earlier.quotes]
    if was_kept:  # nobody checked the claim again, so a new quote belongs to a new challenge
        return bool(new)
    return any(proof.entry or proof.source in earlier.changed_materials for proof in new)
