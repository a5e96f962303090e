"""How far a role has come: its parts, what each was shown, and the items that never passed."""

from collections.abc import Iterable

from pydantic import BaseModel

from launcher.review.records.checked import Search
from launcher.review.spans import Span, merged, overlaps

ENOUGH_FILES = 20
"""Nobody opens a whole archive. Once a part has seen this many, a search of all covers the rest."""


class Blank(BaseModel):
    """An item that has not passed. Its status and evidence are not kept, so none can pass for a verdict."""

    kind: str
    subject: str
    faults: list[str]
    tries: int
    part: int = 1

    @property
    def lost(self) -> bool:
        """Whether its content is gone. A faulty answer, ruling or aside is only asked for again."""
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
        searched = any(search.source is None for search in self.searches)
        return searched and len(self.excerpts) - len(self.unseen) >= ENOUGH_FILES

    def read_up_to(self, excerpt: Excerpt) -> int:
        position = excerpt.span[0]
        for start, end in merged(self.read.get(excerpt.source, [])):
            if start <= position < end:
                position = end
        return position

    def _has_seen(self, excerpt: Excerpt) -> bool:
        for trace in (self.read, self.glimpsed):
            spans = trace.get(excerpt.source)
            if spans == []:  # format 1 recorded the name alone
                return True
            if spans and overlaps(excerpt.span, spans):
                return True
        return False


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
        """Those of these materials that the role has yet to open."""
        sampled = {excerpt.source for part in self.parts if part.has_sampled for excerpt in part.excerpts}
        return [name for name in self.unseen(names) if name not in sampled]
