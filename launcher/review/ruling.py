"""A person's ruling on a finding, which overrides the roles'."""

from dataclasses import dataclass
from typing import Literal

from launcher.errors import LaunchError
from launcher.review.case import Case
from launcher.review.findings import Findings
from launcher.review.folder import SIGNATURE, Folder
from launcher.review.migration import realign
from launcher.review.person import person
from launcher.review.publishing import write_report
from launcher.review.records import Decision, Finding, Review
from launcher.review.signature import changes
from launcher.terminal import plain

LONGEST_REASON = 4000


@dataclass(frozen=True)
class Ruled:
    finding: Finding
    notes: list[str]
    """What to tell the person of the files."""


def rule(
    folder: Folder, id: str, decision: Literal["keep", "dismiss"], reason: str, name: str | None
) -> Ruled:
    review = folder.require_review()
    if not review.finished:
        raise LaunchError(
            "The review has not finished, so its findings may yet change. Run it to its end first."
        )
    if not 0 < len(reason.strip()) <= LONGEST_REASON:
        raise LaunchError(f"--reason must say why, in at most {LONGEST_REASON:,} characters.")
    finding, ruler = _find(review, id), person(folder.path, name)
    reason = plain(reason.strip())
    review.decisions[finding.key] = Decision(decision=decision, reason=reason, by=ruler.name, time=ruler.time)

    notes = []
    if (folder.path / SIGNATURE).exists():
        notes.append(f"The signed report is now in {folder.archive()}. Sign again when you have ruled.")
    folder.save(review)
    if case := _unchanged_case(folder, review):
        realign(review, case.work)
        notes += write_report(folder, case, review, None).notes
    else:
        notes.append("The work or its sources have changed, so the ruling will show in the next review.")
    return Ruled(finding, notes)


def _find(review: Review, id: str) -> Finding:
    findings = Findings(review).all
    for finding in findings:
        if id.upper() in (finding.id, finding.id.removeprefix("F")):
            return finding
    known = f"It has F1 to F{len(findings)}." if findings else "It has none."
    raise LaunchError(f"The report has no finding {id}. {known}")


def _unchanged_case(folder: Folder, review: Review) -> Case | None:
    try:
        case = folder.case_of(review)
    except LaunchError:
        return None
    return None if changes(review.inputs, case) else case
