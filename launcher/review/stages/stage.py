"""What the four stages have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from launcher.errors import suggestion
from launcher.evidence import Materials
from launcher.review import papers
from launcher.review.authorities.desk import Desk
from launcher.review.case import Case
from launcher.review.handoff import Handoff, Kind
from launcher.review.proof import Faulty, Sources
from launcher.review.records import CheckedChallenge, Review
from launcher.review.room import Room
from launcher.review.shapes import Challenge, Shape
from launcher.review.text import brief
from launcher.session.tools import AnyTool, Tool
from launcher.wording import listing

_NAMES = 200


class Stage(ABC):
    role: ClassVar[str]
    shape: ClassVar[type[Shape]]
    reads: ClassVar[tuple[str, ...]]
    """The papers in its room."""

    def __init__(self, case: Case, review: Review, desk: Desk | None, on_handoff: Callable[[], None]) -> None:
        self.case = case
        self.review = review
        self.desk = desk
        self.progress = review.stages[self.role]
        self.handoff = Handoff(self.progress)
        self._on_handoff = on_handoff

    @property
    def materials(self) -> Materials:
        return self.case.materials

    @property
    def sources(self) -> Sources:
        return Sources(self.materials, self.review.entries)

    @property
    def tools(self) -> list[AnyTool]:
        review, work = self.review, self.case.work
        every: dict[str, Callable[[], str]] = {
            "work": lambda: work.text,
            "baseline": lambda: papers.baseline(review),
            "claims": lambda: papers.claims(review, work),
            "challenges": lambda: papers.challenges(review),
            "authorities": lambda: papers.authorities(review),
        }
        doubtful = [name for name, each in self.case.excluded.items() if each.reason == "overlap"]
        room = Room(self.materials, {name: every[name] for name in self.reads}, self.progress, doubtful)
        about = "Hand over some items. Call it as often as you need."
        return [*room.tools, Tool("hand_over", about, self.shape, self._hand_over)]

    @property
    def missing(self) -> str | None:
        """What the role has yet to hand over for its stage to count at all."""
        return None

    @abstractmethod
    def brief(self) -> str: ...

    @abstractmethod
    def take(self, handed: Any) -> str: ...

    @abstractmethod
    def owed(self) -> list[str]:
        """What to tell a role that has ended its turn too soon."""

    def challenge_kind(self, name: str, kept: dict[str, CheckedChallenge]) -> Kind[Any, Any]:
        def check(challenge: Challenge) -> CheckedChallenge:
            if challenge.claim:
                self.require_claim(challenge.claim)
            evidence = self.sources.prove(challenge.evidence)
            return CheckedChallenge.model_validate(dict(challenge, evidence=evidence))

        return Kind(name, Challenge, check, kept, key="id", subject="what")

    def require_claim(self, id: str) -> None:
        if id not in self.review.claims:
            raise Faulty(f"there is no claim `{id}`.{suggestion(id, self.review.claims)}")

    async def _hand_over(self, handed: Shape) -> str:
        answer = self.take(handed)
        self._on_handoff()
        return answer


def naming(template: str, names: Sequence[str]) -> list[str]:
    """A paragraph about these names, if there are any."""
    return [brief(template, names=listing(names, _NAMES))] if names else []
