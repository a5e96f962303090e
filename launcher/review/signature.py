"""A signature as it is stored, and what voids it."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from launcher.review.case import Case
from launcher.review.folder import REPORTS, Folder
from launcher.review.person import Signer
from launcher.review.records import Inputs
from launcher.review.report.model import Outcome


class Signature(BaseModel):
    format: Literal[1] = 1
    stamp: str
    signer: Signer
    outcome: Outcome
    inputs: Inputs
    report: dict[str, str]

    def voided_by(self, folder: Folder, case: Case) -> list[str]:
        return [*changes(self.inputs, case), *_differences("", self.report, report_hashes(folder))]


def changes(then: Inputs, case: Case) -> list[str]:
    now = case.inputs_beside(then)
    return [
        *([] if then.work == now.work else ["the work has changed"]),
        *_differences("the material ", then.materials, now.materials),
        *_differences("the authority ", then.authorities, now.authorities),
    ]


def report_hashes(folder: Folder) -> dict[str, str]:
    return {name: hash for name in REPORTS if (hash := folder.hash_of(name))}


def _differences(kind: str, then: dict[str, str], now: dict[str, str]) -> Iterator[str]:
    for name in sorted(then.keys() | now.keys()):
        if name not in then:
            yield f"{kind}{name} is new"
        elif name not in now:
            yield f"{kind}{name} is gone"
        elif then[name] != now[name]:
            yield f"{kind}{name} has changed"
