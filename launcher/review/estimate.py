"""What the rest of a review will cost, from the size of what each role has to read."""

from dataclasses import dataclass
from math import ceil

from pydantic import BaseModel

from launcher.client.models import resolve_alias
from launcher.client.usage import Usage
from launcher.review import shares
from launcher.review.case import Case
from launcher.review.records import Part, Review
from launcher.review.stages.adversary import Adversary
from launcher.review.stages.baseline import Baseline
from launcher.review.stages.checker import Checker
from launcher.rules import Rules
from launcher.session.budget import charge_for

# Assumptions, in tokens. No real model's habits were measured, so the range is wide.
_OPENING = 6_000  # a role, the protocol, the tools and a brief
_READ_FOR_A_CLAIM = 1_500
_WRITTEN_FOR_A_CLAIM = 400
_WRITTEN_IN_A_SESSION = 2_000
_READ_IN_A_REQUEST = 6_000
_NOTES = 0.08  # of what was read
_FINDINGS = 0.2  # of the claims
SPREAD = 2


class Estimate(BaseModel):
    role: str
    model: str
    parts: int
    usd: float


@dataclass(frozen=True)
class _Load:
    parts: int
    claims: int = 0
    reading: int = 0
    """Tokens of the materials."""


def estimate(case: Case, review: Review, rules: Rules) -> list[Estimate]:
    baseline, checker = Baseline.share_out(case, review), Checker.share_out(case, review)
    adversary = Adversary.share_out(case, review)  # as if no claim cited anything
    claims = sum(len(part.passages) for part in checker) + len(review.unanswered)
    findings = ceil(claims * _FINDINGS) + len(review.unruled)
    looking_across = 1 if len(baseline) > 1 else 0
    loads = {
        "baseline": _Load(len(baseline) + looking_across, reading=_reading(case, baseline)),
        "checker": _Load(len(checker), claims),
        "adversary": _Load(max(len(adversary), len(checker)), claims, _reading(case, adversary)),
        "signer": _Load(0 if review.summary else 1 + findings // shares.ITEMS, findings),
    }
    estimates = []
    for role, load in loads.items():
        if load.parts and not review.stages[role].finished:
            model = rules.role(role).model
            estimates.append(Estimate(role=role, model=model, parts=load.parts, usd=_cost(load, model)))
    return estimates


def _reading(case: Case, parts: list[Part]) -> int:
    return sum(shares.size_of(excerpt, case.materials) for part in parts for excerpt in part.excerpts)


def _cost(load: _Load, model: str) -> float:
    """Each token is written to the cache once, and read from it by every later request of its session."""
    read = (load.reading + load.claims * _READ_FOR_A_CLAIM) // load.parts
    written = int(load.reading * _NOTES + load.claims * _WRITTEN_FOR_A_CLAIM) // load.parts
    written += _WRITTEN_IN_A_SESSION
    context, requests = _OPENING + read + written, 2 + read // _READ_IN_A_REQUEST
    usage = Usage(
        id="estimate",
        model=resolve_alias(model),
        output_tokens=written,
        cache_write_5m_tokens=context,
        cache_read_tokens=requests * min(context, 2 * shares.READING_TOKENS) // 2,
    )
    return load.parts * charge_for(usage)
