"""The templates' filters, which put a record into the report's language. `t` holds its words."""

from collections.abc import Callable, Iterator
from math import floor

import jinja2
from jinja2.runtime import Context

from launcher.review.authorities.entries import Entry
from launcher.review.records import Proof
from launcher.review.report.gaps import Gap
from launcher.review.report.traces import ReportedStage
from launcher.wording import listing


@jinja2.pass_context
def _citation(context: Context, proof: Proof) -> str:
    parts = [proof.place, proof.entry.version] if proof.entry else [_place(context, proof.place)]
    return " · ".join(filter(None, [proof.source, *parts]))


@jinja2.pass_context
def _place(context: Context, place: str) -> str:
    """In the report's language: "sheet Sales, cell B4" has two parts, each a word and a number or a name."""
    words = context["t"]["place"]

    def translated(part: str) -> str:
        word, _, rest = part.partition(" ")
        if part in words:
            return str(words[part])
        return str(words[word].format(rest)) if word in words else part

    return ", ".join(map(translated, place.split(", ")))


@jinja2.pass_context
def _status(context: Context, entry: Entry) -> str:
    words = context["t"]["status"]
    status, _, day = entry.status.partition(" on ")
    if day and f"{status} on" in words:
        return str(words[f"{status} on"].format(day))
    return str(words.get(entry.status, entry.status))


@jinja2.pass_context
def _remarks(context: Context, proof: Proof) -> Iterator[str]:
    """What a reader must know before relying on a quote."""
    words = context["t"]
    if proof.cited_as:
        yield words["cited_as"].format(proof.cited_as)
    if proof.recognised:
        yield words["recognised"]
    exclusion = context["report"].excluded.get(proof.source)
    if exclusion and exclusion.reason == "overlap":
        yield words["shares"]


@jinja2.pass_context
def _coverage(context: Context, stage: ReportedStage) -> str:
    words = context["t"]["coverage"]
    parts = [words["read"].format(len(stage.read), stage.materials)]
    if stage.share_read:
        parts[0] += words["share"].format(f"{floor(stage.share_read * 100) or '<1'}%")
    if only_hits := set(stage.glimpsed) - set(stage.read):
        parts.append(words["glimpsed"].format(len(only_hits)))
    if stage.searches:
        parts.append(words["searches"].format(len(stage.searches)))
    return " · ".join(parts)


@jinja2.pass_context
def _gap_lines(context: Context, gap: Gap) -> Iterator[str]:
    """The items, with the role or the place that opens one in the report's language."""
    for item in gap.items:
        head, colon, rest = item.partition(": ")
        if gap.kind == "role":
            head = context["t"]["role"][head]
        elif gap.kind in ("work", "unchecked", "aside"):
            head = _place(context, head)
        yield head + colon + rest


FILTERS: dict[str, Callable[..., object]] = {
    "citation": _citation,
    "listing": listing,
    "place": _place,
    "lines": _gap_lines,
    "status": _status,
    "remarks": _remarks,
    "coverage": _coverage,
}
