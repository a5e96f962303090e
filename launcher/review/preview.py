"""`--dry-run`: who would see what, and at what cost. It asks no model and writes nothing."""

from pydantic import BaseModel

from launcher.review.authorities.statutes import Statutes
from launcher.review.case import Case, readable
from launcher.review.estimate import SPREAD, Estimate, estimate
from launcher.review.records import Exclusion, Options, Review
from launcher.review.report.words import words_in
from launcher.rules import Rules
from launcher.terminal import plain
from launcher.wording import counted, dollars


class Preview(BaseModel):
    work: str
    options: Options
    visible: list[str]
    """To every role."""
    excluded: dict[str, Exclusion]
    unreadable: dict[str, str]
    authorities: list[str]
    """Each version of each law in the folder, with its status."""
    estimates: list[Estimate]
    estimate_usd: float
    max_usd: float


def preview(case: Case, review: Review, rules: Rules) -> Preview:
    entries = Statutes(case.statutes, case.options.as_of).entries if case.statutes else []
    laws = dict.fromkeys((entry.title, entry.version, entry.status) for entry in entries)
    estimates = estimate(case, review, rules)
    return Preview(
        work=case.work.name,
        options=case.options,
        visible=readable(case.blind),
        excluded=case.excluded,
        unreadable=case.unreadable | ({case.work.name: case.work.problem} if case.work.problem else {}),
        authorities=[", ".join(filter(None, law)) for law in laws],
        estimates=estimates,
        estimate_usd=sum(each.usd for each in estimates),
        max_usd=rules.config.max_usd,
    )


def as_text(preview: Preview) -> str:
    why = words_in("en")["exclusion"]
    from_baseline: list[str] = []
    from_all: list[str] = []
    for name, exclusion in preview.excluded.items():
        section = from_all if exclusion.is_from_every_role else from_baseline
        section.append(f"{name}: {why[exclusion.reason]}")
    sections = {
        "Seen by every role": preview.visible,
        "Hidden from the baseline": from_baseline,
        "Hidden from every role": from_all,
        "Cannot be read, wholly or in part": [
            f"{name}: {cause}" for name, cause in preview.unreadable.items()
        ],
        "Authorities": preview.authorities,
    }
    lines = []
    for heading, items in sections.items():
        if items:
            lines += [f"{heading} ({len(items)}):", *(f"  {' '.join(item.split())}" for item in items)]
    return plain("\n".join([*lines, *_cost_lines(preview)]))


def _cost_lines(preview: Preview) -> list[str]:
    total = preview.estimate_usd
    if not total:
        return ["Estimate: nothing is left to pay for."]
    lines = [f"Estimate: about {dollars(total)} ({dollars(total / SPREAD)} to {dollars(total * SPREAD)}):"]
    for each in preview.estimates:
        lines.append(f"  {each.role}: {counted(each.parts, 'part')} on {each.model}, {dollars(each.usd)}")
    if total * SPREAD > preview.max_usd:
        lines.append(f"A run stops at {dollars(preview.max_usd)}. Raise --max-usd, or run it again to go on.")
    return lines
