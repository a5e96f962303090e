"""Write a report in its three forms. Whatever a document or a model said stays text in each."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import jinja2

from launcher.columns import aligned
from launcher.review.case import Case
from launcher.review.findings import VERDICTS
from launcher.review.person import Signer
from launcher.review.records import Finding
from launcher.review.report.exhibits import Exhibits
from launcher.review.report.filters import FILTERS
from launcher.review.report.model import Report, ReportedClaim
from launcher.review.report.words import words_in
from launcher.terminal import plain
from launcher.wording import cut

_HERE = Path(__file__).parent
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&$]|:(?=//)|(?<=www)\.|^[-+=]")


@dataclass(frozen=True)
class Piece:
    """A stretch of the work that has one colour."""

    text: str
    kind: str
    claim: ReportedClaim | None
    """The worst of the claims that cover it."""
    ending: list[ReportedClaim]


def render(report: Report, case: Case, signer: Signer | None) -> dict[str, str]:
    counts = Counter(claim.verdict for claim in report.claims)
    values = {
        "report": report,
        "signer": signer,
        "t": words_in(report.language),
        "counts": {verdict: counts[verdict] for verdict in VERDICTS if counts[verdict]},
        "pieces": list(_pieces(report, case.work.text)),
        "exhibits": Exhibits(case.materials),
    }
    page = _environment(autoescape=True, finalize=None).get_template("report.html")
    markdown = _environment(autoescape=False, finalize=_as_markdown).get_template("report.md")
    return {
        "report.json": report.model_dump_json(indent=2) + "\n",
        "report.md": plain(re.sub(r"\n{3,}", "\n\n", markdown.render(values))),
        "report.html": plain(page.render(values).replace("\f", "\n")),
    }


def as_comment(report: Report, finding: Finding) -> str:
    """A finding in plain text, for the margin of the work."""
    template = _environment(autoescape=False, finalize=_on_one_line).get_template("comment.txt")
    return template.render(report=report, finding=finding, t=words_in(report.language))


def in_brief(report: Report) -> str:
    """The findings and gaps in a few lines, for a terminal."""
    rows = []
    for finding in report.findings:
        claim = report.claim_of(finding)
        text = f"{claim.place}: {finding.text}" if claim else finding.text
        rows.append((finding.id, finding.severity or "", finding.verdict, _line(text)))
    for gap in report.gaps:
        more = f" (and {len(gap.items) - 1} more)" if len(gap.items) > 1 else ""
        rows.append(("", "", "not reviewed", f"{gap.kind}: {_line(gap.items[0])}{more}"))
    totals = ["Incomplete."] if report.gaps else []
    totals.append(f"Findings: {len(report.findings)}.")
    if report.comparison:
        still_open = sum(1 for finding in report.findings if finding.was)
        new = len(report.findings) - still_open
        totals.append(f"Fixed: {len(report.comparison.fixed)}. Still open: {still_open}. New: {new}.")
    totals.append(f"Claims: {len(report.claims)}. Cost: ${report.cost_usd:.2f}.")
    return "\n".join([*aligned(rows), " ".join(totals)])


def _on_one_line(value: object) -> str:
    return " ".join(str(value).split())


def _line(text: str) -> str:
    return cut(_on_one_line(text), 200)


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
    environment.filters |= FILTERS
    return environment


def _as_markdown(value: object) -> str:
    """Every value in the template passes through this, so none can be forgotten."""
    return _MARKUP.sub(r"\\\g<0>", _on_one_line(value))


def _pieces(report: Report, text: str) -> Iterator[Piece]:
    others = {each.span: "aside" for each in report.set_aside}
    others |= {each.span: "unchecked" for each in report.unchecked}
    spans = [*others, *(claim.span for claim in report.claims)]
    worst_first = sorted(report.claims, key=lambda claim: VERDICTS.index(claim.verdict))
    edges = {0, len(text)}.union(*spans)
    for start, end in pairwise(sorted(edges)):
        covering = [claim for claim in worst_first if claim.span[0] <= start < claim.span[1]]
        if covering:
            worst = covering[0]
            ending_here = [claim for claim in covering if claim.span[1] == end]
            yield Piece(text[start:end], worst.verdict, worst, ending_here)
        else:
            kind = next((kind for span, kind in others.items() if span[0] <= start < span[1]), "")
            yield Piece(text[start:end], kind, None, [])
