"""The look-up tool. One database, and a direction for each role: the checker inwards, the adversary out."""

from collections.abc import Awaitable
from dataclasses import dataclass

from pydantic import Field

from launcher.errors import LaunchError
from launcher.evidence import Document, verify
from launcher.review.authorities.entries import Authorities, Entry, Unreachable, cites_article, names_title
from launcher.review.records import Lookup, Review
from launcher.review.shapes import Shape, Text
from launcher.review.text import page
from launcher.session.tools import AnyTool, Tool


class Citation(Shape):
    citation: Text = Field(description="The words of the work that cite it, copied exactly.")
    title: Text = Field(description="The authority's title, as the work gives it.")
    article: str = Field("", max_length=30, description="The article or section that those words name.")
    offset: int = Field(0, ge=0)


class Attack(Shape):
    claim: str = Field("", description="The id of the claim that you attack.")
    omission: str = Field("", description="Or else: what you suspect that the work left out.")
    query: str = Field("", description="Words to search for, with spaces between them.")
    title: str = Field("", description="Or else: the title of an authority, with `article`.")
    article: str = ""
    offset: int = Field(0, ge=0)


@dataclass(frozen=True)
class Desk:
    authorities: Authorities
    review: Review

    def for_checker(self, work: Document) -> AnyTool:
        async def look_up(asked: Citation) -> str:
            if not (verdict := verify(work, asked.citation)).ok:
                raise LaunchError(f"You may look up only what the work cites, and {verdict.message}.")
            if not names_title(work.text, asked.title):
                raise LaunchError(f"You may look up only what the work cites. It never names {asked.title}.")
            if asked.article and not cites_article(asked.citation, asked.article):
                raise LaunchError(
                    f"You may look up only what the work cites. `citation` has no {asked.article}."
                )
            lookup = Lookup(role="checker", purpose=asked.citation, asked=f"{asked.title} {asked.article}")
            return await self._record(
                lookup, self.authorities.article(asked.title, asked.article), asked.offset
            )

        return Tool("look_up", "Fetch an authority that the work cites.", Citation, look_up)

    def for_adversary(self) -> AnyTool:
        async def look_up(asked: Attack) -> str:
            claim = self.review.claims.get(asked.claim)
            if not claim and (asked.claim or not asked.omission.strip()):
                raise LaunchError(
                    "Give the id of the `claim` that you attack, or the `omission` you suspect."
                )
            if bool(asked.query.strip()) == bool(asked.title.strip()):
                raise LaunchError("Give either `query`, or `title` with `article`.")
            sought = asked.query.strip() or f"{asked.title} {asked.article}"
            lookup = Lookup(role="adversary", purpose=claim.quote if claim else asked.omission, asked=sought)
            if asked.query.strip():
                return await self._record(lookup, self.authorities.search(asked.query), asked.offset)
            return await self._record(
                lookup, self.authorities.article(asked.title, asked.article), asked.offset
            )

        return Tool("look_up", "Look in the authorities for what tells against the work.", Attack, look_up)

    async def _record(self, lookup: Lookup, answer: Awaitable[list[Entry]], offset: int) -> str:
        try:
            lookup.entries = await answer
        except LaunchError as error:
            lookup.error, lookup.answered = str(error), not isinstance(error, Unreachable)
        if lookup not in self.review.lookups:
            self.review.lookups.append(lookup)
        if lookup.error:
            raise LaunchError(lookup.error)
        return page("\n\n".join(entry.shown for entry in lookup.entries) or "No entry was found.", offset)
