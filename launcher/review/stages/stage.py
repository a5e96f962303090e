"""What the four stages have in common. The class plans a stage, and an instance is one part of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from launcher.evidence import Materials
from launcher.review import handoff_text
from launcher.review.authorities.entries import Authorities
from launcher.review.case import Case
from launcher.review.handoff import Handoff
from launcher.review.records import Excerpt, Part, Review
from launcher.review.room import Room
from launcher.review.shapes import HandedOver
from launcher.review.text import brief
from launcher.session.tools import AnyTool, Tool
from launcher.wording import listing

_NAMES = 200


class Stage(ABC):
    role: ClassVar[str]
    shape: ClassVar[type[HandedOver]]
    handoffs: ClassVar[tuple[str, ...]]
    """Those that it can read."""

    def __init__(
        self,
        case: Case,
        review: Review,
        part: Part,
        authorities: Authorities | None,
        on_handoff: Callable[[], None],
    ) -> None:
        self.case = case
        self.review = review
        self.part = part
        self.authorities = authorities
        self.handoff = Handoff(review.stages[self.role], part)
        self.done = False
        """It has said that it has nothing more, and owes nothing."""
        self._on_handoff = on_handoff

    @classmethod
    @abstractmethod
    def share_out(cls, case: Case, review: Review) -> list[Part]:
        """Parts for all that is still to do, to run side by side."""

    @classmethod
    def close(cls, review: Review) -> list[Part]:
        """The part that follows them, if one does."""
        return []

    @classmethod
    def missing(cls, review: Review) -> str | None:
        """What the role has yet to do for its stage to count at all."""
        return None

    @abstractmethod
    def task(self) -> list[str]:
        """What is left of this part, in paragraphs."""

    @abstractmethod
    def take(self, handed: Any) -> str: ...

    @abstractmethod
    def duties(self) -> list[str]:
        """What to tell a part that would end too soon."""

    @property
    def materials(self) -> Materials:
        return self.case.materials

    @property
    def tools(self) -> list[AnyTool]:
        doubtful = [name for name, each in self.case.excluded.items() if each.reason == "overlap"]
        about = "Hand over some items. Call it as often as you need."
        return [
            *Room(self.materials, self.part, doubtful).tools,
            handoff_text.reading_tool(self.review, self.handoffs),
            Tool("hand_over", about, self.shape, self._hand_over),
        ]

    def brief(self) -> str:
        """The prompt of this part's next session."""
        paragraphs = self.task()
        if self.case.options.of_code:
            paragraphs.append(brief("code"))
        if self.part.sessions:
            paragraphs += [brief("continued"), *self.owed()]
        else:
            paragraphs += self._faults()
        return "\n\n".join(paragraphs)

    def owed(self) -> list[str]:
        return self._faults() + self.duties()

    def reading_list(self) -> str:
        """This part's share of the materials, less what it has read."""
        left = [each for each in self.part.excerpts if self.part.read_up_to(each) < each.span[1]]
        lines = [self._reading_line(excerpt) for excerpt in left[:_NAMES]]
        if len(left) > _NAMES:
            lines.append(f"- and {len(left) - _NAMES} more, up to {left[-1].source}")
        return "\n".join(lines) or "None is left."

    def unopened(self) -> list[str]:
        unseen = [] if self.part.has_sampled else self.part.unseen
        return naming("unopened", list(dict.fromkeys(excerpt.source for excerpt in unseen)))

    def _reading_line(self, excerpt: Excerpt) -> str:
        start, end = self.part.read_up_to(excerpt), excerpt.span[1]
        if (start, end) == (0, len(self.materials.document(excerpt.source).text)):
            return f"- {excerpt.source}"
        return f"- {excerpt.source} (from offset {start} to {end})"

    def _faults(self) -> list[str]:
        faults = self.handoff.open_faults
        return [brief("faults", faults="\n".join(faults))] if faults else []

    async def _hand_over(self, handed: HandedOver) -> str:
        answer = self.take(handed)
        self._on_handoff()
        if not handed.last:
            return answer
        self.done = not self.owed()
        return "\n\n".join([answer, *self.duties()])


def naming(template: str, names: Sequence[str]) -> list[str]:
    """A paragraph about these names, if there are any."""
    return [brief(template, names=listing(names, _NAMES))] if names else []
