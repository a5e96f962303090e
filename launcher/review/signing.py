"""A person's signature on a report. It holds for as long as the work, materials and report are unchanged."""

import shutil
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel

from launcher.errors import LaunchError
from launcher.evidence import verify
from launcher.repo.git import Git
from launcher.review.authorities.statutes import Statutes
from launcher.review.case import Case, file_hash
from launcher.review.folder import REPORTS, SIGNATURE, STATE, Folder
from launcher.review.records import FORMAT, Inputs, Review, digest
from launcher.review.report.model import Outcome, Report, build_report
from launcher.review.report.render import Signer, render


class Signature(BaseModel):
    format: Literal[1] = FORMAT
    stamp: str
    signer: Signer
    outcome: Outcome
    inputs: Inputs
    report: dict[str, str]


class Refused(Exception):
    """Why there is no valid signature, or can be none. Each argument is one reason."""


def publish(folder: Folder, case: Case, review: Review) -> Report:
    """Write the report as a draft, unless a signature holds for the one that is there."""
    report = build_report(case, review)
    signature = folder.read(SIGNATURE, Signature)
    if not signature or any(_void(folder, case, signature)):
        for name, text in render(report, case.work, None).items():
            folder.write(name, text)
    return report


def sign(folder: Folder) -> Signature:
    review = _review_in(folder)
    case, signer = _case_of(folder, review), _identity(folder)
    _refuse(_changes(review.inputs, case.inputs))
    _refuse(f"the {role} has not finished" for role, stage in review.stages.items() if not stage.finished)
    _refuse(_false_quotes(case, review))
    report, earlier = build_report(case, review), folder.read(SIGNATURE, Signature)
    # The person signs what they have read, so the files must be the ones that the state gives.
    versions = [render(report, case.work, by) for by in (None, *([earlier.signer] if earlier else []))]
    _refuse(
        f"{name} was changed or removed; the same `launch review` writes it again, at no cost"
        for name, found in (dict.fromkeys(REPORTS) | _hashes(folder)).items()
        if found not in [digest(files[name]) for files in versions]
    )
    for name, text in render(report, case.work, signer).items():
        folder.write(name, text)
    signature = Signature(
        stamp=review.stamp, signer=signer, outcome=report.outcome, inputs=case.inputs, report=_hashes(folder)
    )
    folder.write(SIGNATURE, signature.model_dump_json(indent=2))
    return signature


def check(folder: Folder) -> Signature:
    review = _review_in(folder)
    signature = folder.read(SIGNATURE, Signature)
    if not signature:
        raise Refused("nobody has signed it")
    _refuse(_void(folder, _case_of(folder, review), signature))
    return signature


def _review_in(folder: Folder) -> Review:
    if review := folder.read(STATE, Review):
        return review
    raise LaunchError(f"{folder.path} holds no review. Name the folder that `launch review` wrote.")


def _case_of(folder: Folder, review: Review) -> Case:
    try:
        return folder.case_of(review)
    except LaunchError as error:
        raise Refused(str(error)) from error


def _identity(folder: Folder) -> Signer:
    if not shutil.which("git"):
        raise LaunchError("A signature records your git identity. Install git.")
    name, email = (Git(folder.path).text("config", f"user.{key}", ok=(0, 1)) for key in ("name", "email"))
    if not (name and email):
        raise LaunchError("A signature needs your name. Set user.name and user.email with `git config`.")
    return Signer(name=name, email=email, time=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"))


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
                if proof.entry:
                    found = proof.entry in fetched and verify(proof.entry.document, proof.quote).ok
                else:
                    found = case.materials.verify(proof.source, proof.quote).ok
                if not found:
                    yield f"a quote of `{id}` is not in {proof.source}"


def _void(folder: Folder, case: Case, signature: Signature) -> Iterator[str]:
    yield from _changes(signature.inputs, case.inputs)
    yield from _differences("", signature.report, _hashes(folder))


def _changes(then: Inputs, now: Inputs) -> Iterator[str]:
    if then.work != now.work:
        yield "the work has changed"
    yield from _differences("the material ", then.materials, now.materials)
    yield from _differences("the authority ", then.authorities, now.authorities)


def _differences(kind: str, then: dict[str, str], now: dict[str, str]) -> Iterator[str]:
    for name in sorted(then.keys() | now.keys()):
        if then.get(name) != now.get(name):
            yield f"{kind}{name} " + (
                "is new" if name not in then else "has changed" if name in now else "is gone"
            )


def _hashes(folder: Folder) -> dict[str, str]:
    return {name: file_hash(folder.path / name) for name in REPORTS if (folder.path / name).is_file()}


def _refuse(reasons: Iterator[str]) -> None:
    if found := list(reasons):
        raise Refused(*found)
