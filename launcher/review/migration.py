"""Open a review that an earlier launch stored."""

from itertools import count
from typing import Any

from launcher.evidence import Document, occurrences
from launcher.review.records import FORMAT, Review
from launcher.review.spans import Span

Json = dict[str, Any]


def from_format_1(state: Json) -> Json:
    """Each stage was a single session, which was given all the materials."""
    for stage in state["stages"].values():
        part = {
            "finished": True,
            "sessions": 1,
            "excerpts": [{"source": name, "span": (0, 0)} for name in state["inputs"]["materials"]],
            "searches": stage["searches"],
            "read": {name: [] for name in stage["read"]},
            "glimpsed": {name: [] for name in stage["glimpsed"]},
        }
        stage["parts"] = [part] if stage["finished"] else []
    _make_ids_unique(state)
    return state | {"format": FORMAT, "rules": None}


def realign(review: Review, work: Document) -> None:
    """Find each passage again, since another version of launch may read the same file a little otherwise."""
    if review.work_text == work.text:
        return
    for claim in review.claims.values():
        claim.span = _nearest(work, claim.quote, claim.span)
    for quote, spans in review.set_aside.items():
        review.set_aside[quote] = [_nearest(work, quote, span) for span in spans]
    review.work_text = work.text


def _nearest(work: Document, quote: str, was: Span) -> Span:
    if work.text[was[0] : was[1]] == quote:
        return was
    spans = [(passage.start, passage.end) for passage in occurrences(work, quote)]
    if not spans and (start := work.text.find(quote)) >= 0:  # a heading too short to verify
        spans = [(start, start + len(quote))]
    return min(spans, key=lambda span: abs(span[0] - was[0]), default=(0, 0))


def _make_ids_unique(state: Json) -> None:
    """A challenge could bear the id of a claim, and a finding of the signer's that of either."""
    taken = set(state["claims"])
    for kind in ("challenges", "findings"):
        items = state[kind]
        for old in [id for id in items if id in taken]:
            candidates = (f"{old[:35]}-{number}" for number in count(2))
            new = next(id for id in candidates if id not in taken and id not in items)
            items[new] = items.pop(old) | {"id": new}
            if kind == "challenges" and old in state["rulings"]:
                state["rulings"][new] = state["rulings"].pop(old) | {"challenge": new}
        taken |= set(items)
