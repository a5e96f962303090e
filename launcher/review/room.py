"""A room: all that one role can read, and the tools that it reads with. Every call leaves a trace."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from launcher.errors import LaunchError
from launcher.evidence import Document, EvidenceError, Materials, Passage
from launcher.review.records import Progress, Search
from launcher.review.shapes import Shape, Text
from launcher.review.text import PAGE_BYTES, page, size
from launcher.session.tools import AnyTool, Tool
from launcher.wording import cut

_HITS = 20
_AROUND = 200


class Listing(Shape):
    offset: int = Field(0, ge=0)


class Reading(Shape):
    sources: list[str] = Field(min_length=1, max_length=100, description="One name, or many short files.")
    offset: int = Field(0, ge=0, description="The character of the first source to start from.")


class Searching(Shape):
    query: Text
    source: str | None = Field(None, description="Search only this material.")
    offset: int = Field(0, ge=0, description="How many hits to skip.")


class PaperReading(Shape):
    paper: Literal["work", "baseline", "claims", "challenges", "authorities"]
    offset: int = Field(0, ge=0)


@dataclass(frozen=True)
class Room:
    materials: Materials
    papers: Mapping[str, Callable[[], str]]
    """The work and the handoffs so far. They can be read, but they are not sources."""
    trace: Progress
    doubtful: Container[str]
    """The files that may be drafts of the work. None of them is in the baseline's room."""

    @property
    def tools(self) -> list[AnyTool]:
        tools: list[AnyTool] = [
            Tool("list_materials", "List the materials, with their lengths.", Listing, self._list),
            Tool("read", "Read materials, a page at a time.", Reading, self._read),
            Tool("search", "Find a literal phrase in the materials, in any case.", Searching, self._search),
        ]
        if self.papers:
            about = f"Read one of these papers, a page at a time: {', '.join(self.papers)}."
            tools.append(Tool("read_paper", about, PaperReading, self._read_paper))
        return tools

    async def _list(self, asked: Listing) -> str:
        return page("\n".join(map(self._heading, self.materials)), asked.offset)

    async def _read(self, asked: Reading) -> str:
        documents = [self._document(name) for name in asked.sources]
        parts: list[str] = []
        room, offset = PAGE_BYTES, asked.offset
        for index, document in enumerate(documents):
            if parts and size(document.text) > room:
                parts.append(f"[No room for `{document.name}` or the {len(documents) - index - 1} after it.]")
                break
            parts.append(f"=== {self._heading(document)}\n{page(document.text, offset)}")
            if offset < len(document.text) and document.name not in self.trace.read:
                self.trace.read.append(document.name)
            room, offset = room - size(parts[-1]), 0
        return "\n\n".join(parts)

    async def _search(self, asked: Searching) -> str:
        source = self._document(asked.source).name if asked.source else None
        try:
            hits = self.materials.search(asked.query, source=source, offset=asked.offset, limit=_HITS)
        except EvidenceError as error:
            raise LaunchError(str(error)) from error
        if (search := Search(query=asked.query, source=source, hits=hits.total)) not in self.trace.searches:
            self.trace.searches.append(search)
        self.trace.glimpsed = sorted({*self.trace.glimpsed, *(hit.source for hit in hits.passages)})
        lines = [f"Hits: {hits.total}", *map(_hit, hits.passages)]
        if (shown := asked.offset + len(hits.passages)) < hits.total:
            lines.append(f"[Go on with offset={shown}.]")
        if problems := self.materials.problems():
            lines.append(f"[All or part of {len(problems)} files cannot be searched; see `list_materials`.]")
        return "\n\n".join(lines)

    async def _read_paper(self, asked: PaperReading) -> str:
        if asked.paper not in self.papers:
            raise LaunchError(f"Your papers are: {', '.join(self.papers)}.")
        return page(self.papers[asked.paper](), asked.offset)

    def _heading(self, document: Document) -> str:
        about = [f"{len(document.text)} characters"]
        if document.problem:
            about.append(f"cannot be read: {cut(document.problem, 300)}")
        if document.name in self.doubtful:
            about.append("shares wording with the work, and is no evidence if it is a draft of it")
        return f"{document.name} ({'; '.join(about)})"

    def _document(self, name: str) -> Document:
        try:
            return self.materials.document(name)
        except EvidenceError as error:
            raise LaunchError(str(error)) from error


def context(passage: Passage, reach: int) -> tuple[str, str]:
    """The rest of the sentence on each side of a passage."""
    return cut(passage.before[::-1], reach, "…")[::-1], cut(passage.after, reach, "…")


def _hit(passage: Passage) -> str:
    before, after = context(passage, _AROUND)
    where = f"{passage.source}, {passage.place} (offset {passage.start})"
    return f"{where}:\n{before}{cut(passage.original, _AROUND // 2, '…')}{after}"
