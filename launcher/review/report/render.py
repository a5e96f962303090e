"""Write a report in its three forms. Whatever a document or a model said stays text in each."""

import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import jinja2
from jinja2.runtime import Context
from pydantic import BaseModel

from launcher.evidence import Document
from launcher.review.authorities.entries import Entry
from launcher.review.records import Proof
from launcher.review.report.model import VERDICTS, Gap, Report, ReportedClaim
from launcher.terminal import plain
from launcher.wording import cut, listing

_HERE = Path(__file__).parent
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&$]|:(?=//)|(?<=www)\.|^[-+=]")


class Signer(BaseModel):
    name: str
    email: str
    time: str


@dataclass(frozen=True)
class Piece:
    """A stretch of the work that has one colour."""

    text: str
    kind: str
    claim: ReportedClaim | None
    """The worst of the claims that cover it."""
    ending: list[ReportedClaim]


def render(report: Report, work: Document, signer: Signer | None) -> dict[str, str]:
    counts = Counter(claim.verdict for claim in report.claims)
    words = tomllib.loads((_HERE / f"{report.language}.toml").read_text(encoding="utf-8"))
    values = {
        "report": report,
        "signer": signer,
        "t": words,
        "claims": {claim.id: claim for claim in report.claims},
        "counts": {verdict: counts[verdict] for verdict in VERDICTS if counts[verdict]},
        "overlapping": [name for name, each in report.excluded.items() if each.reason == "overlap"],
        "pieces": list(_pieces(report, work.text)),
    }
    page = _environment(autoescape=True, finalize=None).get_template("report.html")
    markdown = _environment(autoescape=False, finalize=_as_markdown).get_template("report.md")
    return {
        "report.json": report.model_dump_json(indent=2) + "\n",
        "report.md": plain(re.sub(r"\n{3,}", "\n\n", markdown.render(values))),
        "report.html": plain(page.render(values).replace("\f", "\n")),
    }


def in_brief(report: Report) -> str:
    """The findings and gaps in a few lines, for a terminal."""
    claims = {claim.id: claim for claim in report.claims}
    lines = []
    for finding in report.findings:
        place = f"{claims[finding.claim].place}: " if finding.claim else ""
        lines.append(f"{finding.verdict:<17}{place}{_line(finding.text)}")
    for gap in report.gaps:
        more = f" (and {len(gap.items) - 1} more)" * (len(gap.items) > 1)
        lines.append(f"{'not reviewed':<17}{gap.kind}: {_line(gap.items[0])}{more}")
    totals = f"Findings: {len(report.findings)}. Claims: {len(report.claims)}. Cost: ${report.cost_usd:.2f}."
    return plain("\n".join([*lines, "Incomplete. " * bool(report.gaps) + totals]))


def _line(text: str) -> str:
    return cut(" ".join(text.split()), 200)


def _environment(*, autoescape: bool, finalize: Callable[[object], object] | None) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE),
        autoescape=autoescape,
        finalize=finalize,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "citation": _citation,
        "listing": listing,
        "place": _place,
        "lines": _gap_lines,
        "status": _status,
    }
    return environment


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
        return str(words.get(part) or (words[word].format(rest) if word in words else part))

    return ", ".join(map(translated, place.split(", ")))


@jinja2.pass_context
def _status(context: Context, entry: Entry) -> str:
    return str(context["t"]["status"].get(entry.status, entry.status))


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


def _as_markdown(value: object) -> str:
    """Every value in the template passes through this, so none can be forgotten."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))


def _pieces(report: Report, text: str) -> Iterator[Piece]:
    others = {each.span: "aside" for each in report.set_aside}
    others |= {each.span: "unchecked" for each in report.unchecked}
    spans = [*others, *(claim.span for claim in report.claims)]
    worst_first = sorted(report.claims, key=lambda claim: VERDICTS.index(claim.verdict))
    for start, end in pairwise(sorted({0, len(text), *(edge for span in spans for edge in span)})):
        if over := [claim for claim in worst_first if claim.span[0] <= start < claim.span[1]]:
            yield Piece(
                text[start:end], over[0].verdict, over[0], [each for each in over if each.span[1] == end]
            )
        else:
            kind = next((kind for span, kind in others.items() if span[0] <= start < span[1]), "")
            yield Piece(text[start:end], kind, None, [])
