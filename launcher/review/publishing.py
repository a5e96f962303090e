"""Write a review's report, and for a Word document its copy with comments."""

from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from launcher.review.case import Case, file_hash
from launcher.review.folder import SIGNATURE, Folder
from launcher.review.person import Signer
from launcher.review.records import Review
from launcher.review.report.model import Report, build_report
from launcher.review.report.render import render
from launcher.review.signature import Signature


@dataclass(frozen=True)
class Published:
    report: Report
    notes: list[str]
    """What to tell the person of the files."""


def publish(folder: Folder, case: Case, review: Review) -> Published:
    """Write the report as a draft, unless a signature holds for the one that is there."""
    signature = folder.read(SIGNATURE, Signature)
    if signature and not signature.voided_by(folder, case):
        return Published(build_report(case, review), [f"Report: {folder.path / 'report.html'}"])
    return write_report(folder, case, review, None)


def write_report(folder: Folder, case: Case, review: Review, signer: Signer | None) -> Published:
    report = build_report(case, review)
    for name, text in render(report, case, signer).items():
        folder.write(name, text)
        review.published[name] = file_hash(folder.path / name)
    notes = [f"Report: {folder.path / 'report.html'}"]
    if case.path.suffix.lower() == ".docx":
        notes.append(_write_comments(folder, case, review, report))
    folder.save(review)
    return Published(report, notes)


def _write_comments(folder: Folder, case: Case, review: Review, report: Report) -> str:
    from launcher.review.report.word import NoCopy, with_comments  # its library is slow to load

    if folder.hash_of(review.places.work) != review.inputs.work:
        return "No copy with comments: the work has changed since it was read."
    try:
        content = with_comments(case.path, case.work, report)
    except NoCopy as error:
        return f"No copy with comments: {error}"
    path = _free_path(folder, case.path.stem, review.published)
    folder.write(path.name, content)
    review.published[path.name] = file_hash(path)
    return f"Comments: {path}"


def _free_path(folder: Folder, stem: str, published: dict[str, str]) -> Path:
    """People work in the copy, so only one that is still as it was written is written again."""
    names = chain([f"{stem}-comments.docx"], (f"{stem}-comments-{number}.docx" for number in count(2)))
    return folder.path / next(name for name in names if folder.hash_of(name) in (None, published.get(name)))
