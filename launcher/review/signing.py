"""A person's signature on a report. It holds for as long as the work, materials and report are unchanged."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from launcher.errors import LaunchError
from launcher.evidence import verify
from launcher.review.authorities.entries import Entry
from launcher.review.authorities.statutes import Statutes
from launcher.review.case import Case
from launcher.review.folder import REPORTS, SIGNATURE, Folder
from launcher.review.migration import realign
from launcher.review.person import person
from launcher.review.publishing import write_report
from launcher.review.records import Proof, Review
from launcher.review.report.model import Report, build_report
from launcher.review.signature import Signature, changes, report_hashes


class Refused(Exception):
    """Why there is no valid signature, or can be none. Each argument is one reason."""


def sign(folder: Folder, name: str | None = None) -> Signature:
    review = folder.require_review()
    case, signer = _case_of(folder, review), person(folder.path, name)
    _refuse(changes(review.inputs, case))
    _refuse(f"the {role} has not finished" for role, stage in review.stages.items() if not stage.finished)
    _refuse(_false_quotes(case, review))
    realign(review, case.work)
    _refuse(
        f"{file} was changed or removed; the same `launch review` writes it again, at no cost"
        for file in _not_as_written(folder, review, build_report(case, review))
    )
    report = write_report(folder, case, review, signer).report
    signature = Signature(
        stamp=review.stamp,
        signer=signer,
        outcome=report.outcome,
        inputs=review.inputs,
        report=report_hashes(folder),
    )
    folder.write(SIGNATURE, signature.model_dump_json(indent=2))
    return signature


def check(folder: Folder) -> Signature:
    review = folder.require_review()
    signature = folder.read(SIGNATURE, Signature)
    if not signature:
        raise Refused("nobody has signed it")
    _refuse(signature.voided_by(folder, _case_of(folder, review)))
    return signature


def _case_of(folder: Folder, review: Review) -> Case:
    try:
        return folder.case_of(review)
    except LaunchError as error:
        raise Refused(str(error)) from error


def _not_as_written(folder: Folder, review: Review, report: Report) -> list[str]:
    """The person signs what they have read, so the files must be the ones that the state gives."""
    found = report_hashes(folder)
    written = review.published or found  # format 1 kept no hashes
    changed = [name for name in REPORTS if name not in found or found[name] != written.get(name)]
    if changed:
        return changed
    with suppress(ValueError, KeyError, TypeError):
        if _gist(json.loads((folder.path / "report.json").read_bytes())) == _gist(report.model_dump()):
            return []
    return ["report.json"]


def _gist(report: dict[str, Any]) -> tuple[str, str, list[tuple[str, str]]]:
    findings = sorted((finding["verdict"], finding["text"]) for finding in report["findings"])
    return report["outcome"], report["summary"], findings


def _false_quotes(case: Case, review: Review) -> Iterator[str]:
    for id, claim in review.claims.items():
        if not verify(case.work, claim.quote).ok:
            yield f"claim `{id}` is not in the work"
    fetched = set(review.entries)
    if case.statutes:  # a server's entries can be held only against the record
        texts = {(each.title, each.article, each.text) for each in Statutes(case.statutes).entries}
        fetched = {each for each in fetched if (each.title, each.article, each.text) in texts}
    for items in (review.notes, review.claims, review.challenges, review.findings):
        for id, item in items.items():
            for proof in item.evidence:
                if not _is_genuine(proof, case, fetched):
                    yield f"a quote of `{id}` is not in {proof.source}"


def _is_genuine(proof: Proof, case: Case, fetched: set[Entry]) -> bool:
    if proof.entry:
        return proof.entry in fetched and verify(proof.entry.document, proof.quote).ok
    return case.files.verify(proof.source, proof.quote).ok


def _refuse(reasons: Iterable[str]) -> None:
    if found := list(reasons):
        raise Refused(*found)
