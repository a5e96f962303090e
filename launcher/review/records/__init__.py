"""What a review has established so far. Only what passed validation gets in."""

from launcher.review.records.checked import (
    CheckedCalculation,
    CheckedChallenge,
    CheckedClaim,
    CheckedNote,
    Lookup,
    Proof,
    Search,
)
from launcher.review.records.findings import (
    Decision,
    EarlierDraft,
    EarlierFinding,
    Edit,
    Finding,
    FindingFields,
)
from launcher.review.records.inputs import STAMP, Exclusion, Inputs, Options, Places, digest
from launcher.review.records.progress import Blank, Excerpt, Part, Progress
from launcher.review.records.state import FORMAT, ROLES, Review

__all__ = [
    "FORMAT",
    "ROLES",
    "STAMP",
    "Blank",
    "CheckedCalculation",
    "CheckedChallenge",
    "CheckedClaim",
    "CheckedNote",
    "Decision",
    "EarlierDraft",
    "EarlierFinding",
    "Edit",
    "Excerpt",
    "Exclusion",
    "Finding",
    "FindingFields",
    "Inputs",
    "Lookup",
    "Options",
    "Part",
    "Places",
    "Progress",
    "Proof",
    "Review",
    "Search",
    "digest",
]
