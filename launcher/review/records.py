"""What a review has established so far. This is `state.json`: only what passed validation gets in."""

import hashlib
import re
import shlex
from collections.abc import Iterable
from datetime import date
from typing import Final, Literal

from pydantic import BaseModel, Field

from launcher.evidence import Row
from launcher.review.authorities.entries import Entry
from launcher.review.shapes import Answer, ChallengeFields, ClaimFields, NoteFields, Rating, Ruling
from launcher.review.spans import Span, merged, overlaps
from launcher.wording import cut

FORMAT: Final = 2
"""Of `state.json`. `migration` reads format 1."""
ROLES = ("baseline", "checker", "adversary", "signer")
ENOUGH = 20
STAMP = re.compile(r"launch-review:\d+:[0-9a-f]{12}")
"""In every file that a review writes, so that no later review takes it for a material."""


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()


class Options(BaseModel):
    """What the person has said about the matter. It holds for later runs in the same folder."""

    brief: str = ""
    as_of: date | None = None
    screen: dict[str, Literal["hide", "show"]] = {}
    """By glob. Of those that match a file, the last decides."""
    of_code: bool = False
    """The work is a batch's reports."""

    def as_flags(self) -> str:
        words = [word for glob, wish in self.screen.items() for word in (f"--{wish}", glob)]
        if self.as_of:
            words += ["--as-of", self.as_of.isoformat()]
        if self.brief:
            words += ["--brief", cut(self.brief, 60)]
        return shlex.join(words)


class Exclusion(BaseModel):
    reason: Literal["work", "copy", "review", "authority", "hidden", "overlap", "name", "instructions"]

    @property
    def total(self) -> bool:
        """No role sees the file. Otherwise it may be a true source, and only the baseline goes without."""
        return self.reason not in ("overlap", "name", "instructions")


class Inputs(BaseModel):
    """The SHA-256 of everything that the review rests on."""

    work: str
    materials: dict[str, str]
    authorities: dict[str, str]


class Places(BaseModel):
    """Where the inputs are, from the review's folder, so that all can be moved together."""

    work: str
    materials: str
    authorities: str | None


class Proof(BaseModel):
    """A quote that code has found in its source, in the source's own characters."""

    source: str
    place: str
    quote: str
    before: str
    after: str
    start: int = 0
    row: Row | None = None
    page: int | None = None
    """Set if the page can be shown as a picture."""
    recognised: bool = False
    entry: Entry | None = None
    """For an authority: the entry as it was returned."""
    cited_as: str = ""
    """The work's name for that authority, where it is a role that says that they are the same."""


class Search(BaseModel):
    query: str
    source: str | None
    hits: int


class Lookup(BaseModel):
    role: str
    purpose: str
    asked: str
    title: str = ""
    cited_as: str = ""
    entries: list[Entry] = []
    error: str = ""
    answered: bool = True


class CheckedCalculation(BaseModel):
    formula: str
    figure: str
    """As the work states it."""
    result: str
    agrees: bool
    conversions: list[str]
    """The numbers, such as 12 or 100, that no quote holds."""


class CheckedNote(NoteFields):
    evidence: list[Proof]
    searches: list[Search]


class CheckedClaim(ClaimFields):
    span: Span
    place: str
    evidence: list[Proof]
    searches: list[Search]
    calculation: CheckedCalculation | None = None


class CheckedChallenge(ChallengeFields):
    evidence: list[Proof]
    calculation: CheckedCalculation | None = None


class Blank(BaseModel):
    """An item that has not passed. Its status and evidence are not kept, so none can pass for a verdict."""

    kind: str
    subject: str
    faults: list[str]
    tries: int
    part: int = 1

    @property
    def lost(self) -> bool:
        """A faulty answer, ruling or aside loses nothing: what it was meant for is simply still owed."""
        return self.kind in ("note", "claim", "challenge", "finding")


class Excerpt(BaseModel):
    """A material, or a stretch of a long one."""

    source: str
    span: Span


class Part(BaseModel):
    """One share of a stage: what it was given, and the launcher's trace of what it did."""

    number: int = 1
    prefix: str = ""
    """Of the ids that it gives, so that parts which run side by side cannot give the same."""
    excerpts: list[Excerpt] = []
    passages: list[Span] = []
    """Of the work."""
    items: list[str] = []
    """The ids of claims or findings."""
    across: bool = False
    """It looks at the stage as a whole."""
    finished: bool = False
    sessions: int = 0
    searches: list[Search] = []
    read: dict[str, list[Span]] = {}
    """What it was shown of each material. Format 1 kept only the names."""
    glimpsed: dict[str, list[Span]] = {}
    """The hits that its searches showed."""
    fetched: bool = False
    """A look-up showed it an entry."""

    @property
    def has_seen_a_source(self) -> bool:
        return bool(self.read or self.glimpsed or self.fetched)

    @property
    def unseen(self) -> list[Excerpt]:
        return [excerpt for excerpt in self.excerpts if not self._has_seen(excerpt)]

    @property
    def has_sampled(self) -> bool:
        """Nobody opens a whole archive, so past ENOUGH files a search of all will do."""
        searched = any(search.source is None for search in self.searches)
        return searched and len(self.excerpts) - len(self.unseen) >= ENOUGH

    def read_up_to(self, excerpt: Excerpt) -> int:
        position = excerpt.span[0]
        for start, end in merged(self.read.get(excerpt.source, [])):
            if start <= position < end:
                position = end
        return position

    def _has_seen(self, excerpt: Excerpt) -> bool:
        shown = (trace[excerpt.source] for trace in (self.read, self.glimpsed) if excerpt.source in trace)
        return any(not spans or overlaps(excerpt.span, spans) for spans in shown)


class Progress(BaseModel):
    """One role's stage."""

    finished: bool = False
    cause: str = ""
    """Why it stopped short."""
    cached: bool = False
    model: str = ""
    cost_usd: float = 0
    sent_back: int = 0
    blanks: dict[str, Blank] = {}
    parts: list[Part] = []

    def add(self, parts: list[Part]) -> list[Part]:
        """Number these parts, and keep them."""
        first = max((part.number for part in self.parts), default=0) + 1
        for number, part in enumerate(parts, first):
            part.number = number
            part.prefix = f"{number}." if len(parts) > 1 else ""
        known = {part.number for part in self.parts}
        for blank in self.blanks.values():
            if blank.part not in known:  # its part did not outlive an upgrade or a new draft
                blank.part = first
        self.parts += parts
        return parts

    def reused(self) -> "Progress":
        return self.model_copy(update={"cached": True, "cost_usd": 0}, deep=True)

    def unseen(self, names: Iterable[str]) -> list[str]:
        """Those of these materials of which no part was shown anything."""
        seen = {name for part in self.parts for name in (*part.read, *part.glimpsed)}
        return [name for name in names if name not in seen]

    def unopened(self, names: Iterable[str]) -> list[str]:
        """Those that the role still owes."""
        sampled = {excerpt.source for part in self.parts if part.has_sampled for excerpt in part.excerpts}
        return [name for name in self.unseen(names) if name not in sampled]


class Decision(BaseModel):
    """A person's ruling on a finding."""

    decision: Literal["keep", "dismiss"]
    reason: str
    by: str
    time: str


class Edit(BaseModel):
    before: str
    after: str


class FindingFields(BaseModel):
    """A fault that some role has alleged, whether or not it still stands."""

    id: str = ""
    """Such as F3. A person's ruling never changes it."""
    verdict: str
    text: str
    reason: str
    upheld: bool
    """By the roles."""
    decision: Decision | None = None

    @property
    def stands(self) -> bool:
        return self.decision.decision == "keep" if self.decision else self.upheld


class EarlierFinding(FindingFields):
    span: Span | None
    """Where its passage is in this draft, or what took its place. None for an omission."""
    reworded: bool
    """Its passage has changed; for an omission, any of the work has."""
    quotes: list[str]
    """An omission's evidence, by which it is known again."""


class EarlierDraft(BaseModel):
    """What the review of the draft before this one leaves to it."""

    findings: list[EarlierFinding]
    edits: list[Edit] = []
    kept: list[str] = []
    """The claims that were not checked again."""
    reopened: list[str] = []
    """The omissions, which any edit may have made good."""


class Review(BaseModel):
    format: Literal[2] = FORMAT
    stamp: str
    places: Places
    inputs: Inputs
    rules: str | None
    """A digest of the roles and the protocol. None if an earlier launch, with other roles, began it."""
    options: Options = Field(default_factory=Options)
    work_text: str = ""
    excluded: dict[str, Exclusion]
    earlier: EarlierDraft | None = None
    stages: dict[str, Progress] = Field(default_factory=lambda: {role: Progress() for role in ROLES})
    notes: dict[str, CheckedNote] = {}
    claims: dict[str, CheckedClaim] = {}
    set_aside: dict[str, list[Span]] = {}
    answers: dict[str, Answer] = {}
    challenges: dict[str, CheckedChallenge] = {}
    rulings: dict[str, Ruling] = {}
    findings: dict[str, CheckedChallenge] = {}
    """The signer's own. No claim, challenge or finding has the id of another."""
    ratings: dict[str, Rating] = {}
    summary: str = ""
    lookups: list[Lookup] = []
    decisions: dict[str, Decision] = {}
    """By the id of the claim or the omission."""
    published: dict[str, str] = {}
    """The SHA-256 of each file of the report, as it was last written."""

    @property
    def finished(self) -> bool:
        return all(stage.finished for stage in self.stages.values())

    @property
    def covered(self) -> list[Span]:
        aside = [span for spans in self.set_aside.values() for span in spans]
        return [claim.span for claim in self.claims.values()] + aside

    @property
    def in_order(self) -> list[CheckedClaim]:
        return sorted(self.claims.values(), key=lambda claim: claim.span)

    @property
    def edits(self) -> list[Edit]:
        return self.earlier.edits if self.earlier else []

    @property
    def unanswered(self) -> list[str]:
        """The supported claims that the adversary has neither challenged nor answered for."""
        met = {*self.answers, *(challenge.claim for challenge in self.challenges.values())}
        return [claim.id for claim in self.in_order if claim.status == "supported" and claim.id not in met]

    @property
    def unruled(self) -> list[str]:
        reopened = [id for id in self.findings if self.earlier and id in self.earlier.reopened]
        return [id for id in (*self.challenges, *reopened) if id not in self.rulings]

    @property
    def entries(self) -> list[Entry]:
        return list(dict.fromkeys(entry for lookup in self.lookups for entry in lookup.entries))

    def uncited(self, names: list[str]) -> list[str]:
        cited = {proof.source for claim in self.claims.values() for proof in claim.evidence}
        return [name for name in names if name not in cited]
