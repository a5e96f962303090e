"""A room: the materials that one part can read, and the tools that it reads with. Each leaves a trace."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache

from pydantic import Field

from launcher.errors import LaunchError
from launcher.evidence import Document, EvidenceError, Hits, Materials, Passage
from launcher.review.records import Part, Search
from launcher.review.shapes import Shape, Text
from launcher.review.spans import Span, merged
from launcher.review.text import PAGE_BYTES, page, page_end, size, surroundings
from launcher.session.tools import Answer, AnyTool, Tool
from launcher.wording import cut

_HITS = 20
_AROUND = 200


class Listing(Shape):
    containing: str = Field("", description="List only names with this in them, such as a folder's.")
    offset: int = Field(0, ge=0)


class Reading(Shape):
    sources: list[str] = Field(min_length=1, max_length=100, description="One name, or many short files.")
    offset: int = Field(0, ge=0, description="The character of the first source to start from.")


class Searching(Shape):
    query: Text
    source: str | None = Field(None, description="Search only this material.")
    offset: int = Field(0, ge=0, description="How many hits to skip.")


class Viewing(Shape):
    source: Text
    page: int = Field(ge=1)


@dataclass(frozen=True)
class Room:
    materials: Materials
    trace: Part
    doubtful: Container[str]
    """The files that may be drafts of the work. None of them is in the baseline's room."""

    @property
    def tools(self) -> list[AnyTool]:
        tools: list[AnyTool] = [
            Tool("list_materials", "List the materials, with their lengths.", Listing, self._list),
            Tool("read", "Read materials, a page at a time.", Reading, self._read),
            Tool("search", "Find a literal phrase in the materials, in any case.", Searching, self._search),
        ]
        if any(document.pages for document in self.materials):
            about = "See one page of a PDF or an image as a picture: its layout, stamps and handwriting."
            tools.append(Tool("view_page", about, Viewing, self._view))
        return tools

    @cached_property
    def _unreadable(self) -> int:
        return len(self.materials.problems())

    async def _list(self, asked: Listing) -> str:
        documents = (document for document in self.materials if asked.containing in document.name)
        return page("\n".join(map(self._heading, documents)), asked.offset)

    async def _read(self, asked: Reading) -> str:
        with _told_to_the_role():
            documents = [self.materials.document(name) for name in asked.sources]
        parts: list[str] = []
        room, offset = PAGE_BYTES, asked.offset
        for index, document in enumerate(documents):
            if parts and size(document.text) > room:
                parts.append(f"[No room for `{document.name}` or the {len(documents) - index - 1} after it.]")
                break
            parts.append(f"=== {self._heading(document)}\n{page(document.text, offset)}")
            if offset < len(document.text):
                _note(self.trace.read, document.name, (offset, page_end(document.text, offset)))
            room, offset = room - size(parts[-1]), 0
        return "\n\n".join(parts)

    async def _search(self, asked: Searching) -> str:
        with _told_to_the_role():
            source = self.materials.document(asked.source).name if asked.source else None
            hits = _search(self.materials, asked.query, source, asked.offset)
        search = Search(query=asked.query, source=source, hits=hits.total)
        if search not in self.trace.searches:
            self.trace.searches.append(search)
        for hit in hits.passages:
            _note(self.trace.glimpsed, hit.source, (hit.start, hit.end))
        lines = [f"Hits: {hits.total}", *map(_hit, hits.passages)]
        shown = asked.offset + len(hits.passages)
        if shown < hits.total:
            lines.append(f"[Go on with offset={shown}.]")
        if self._unreadable:
            lines.append(
                f"[All or part of {self._unreadable} files cannot be searched; see `list_materials`.]"
            )
        return "\n\n".join(lines)

    async def _view(self, asked: Viewing) -> Answer:
        with _told_to_the_role():
            picture = self.materials.picture(asked.source, asked.page)
        return Answer(
            f"{asked.source}, page {asked.page}. Evidence must be quoted from its text.", png=picture
        )

    def _heading(self, document: Document) -> str:
        about = [f"{len(document.text)} characters"]
        if document.pages:
            about.append(f"pages: {document.pages}")
        if document.problem:
            about.append(f"cannot be read: {cut(document.problem, 300)}")
        if document.name in self.doubtful:
            about.append("shares wording with the work, and is no evidence if it is a draft of it")
        return f"{document.name} ({'; '.join(about)})"


@lru_cache(maxsize=256)
def _search(materials: Materials, query: str, source: str | None, offset: int) -> Hits:
    """Parts often ask the same, and a common word takes seconds in an archive. Each view has its own."""
    return materials.search(query, source=source, offset=offset, limit=_HITS)


@contextmanager
def _told_to_the_role() -> Iterator[None]:
    try:
        yield
    except EvidenceError as error:
        raise LaunchError(str(error)) from error


def _note(trace: dict[str, list[Span]], name: str, shown: Span) -> None:
    trace[name] = merged([*trace.get(name, []), shown])


def _hit(passage: Passage) -> str:
    lines = [f"{passage.source}, {passage.place} (offset {passage.start}):"]
    if passage.recognised:
        lines.append("[From text recognition, so it may be misread.]")
    if passage.row and passage.row.header:
        lines.append(cut(f"| {' | '.join(passage.row.header)} |", 2 * _AROUND, "…"))
    before, after = surroundings(passage, _AROUND)
    return "\n".join([*lines, f"{before}{cut(passage.original, _AROUND // 2, '…')}{after}"])
