"""The look-up tool. One database, and a direction for each role: the checker inwards, the adversary out."""

from dataclasses import dataclass

from pydantic import Field

from launcher.errors import LaunchError
from launcher.evidence import Document, verify
from launcher.review.authorities.entries import Authorities, Unreachable, cites_article, names_title
from launcher.review.records import Lookup, Review
from launcher.review.shapes import Shape, Text
from launcher.review.text import page
from launcher.session.tools import AnyTool, Tool


class Citation(Shape):
    citation: Text = Field(description="The words of the work that cite it, copied exactly.")
    title: Text = Field(description="The authority's title: in full, if the work gives it so anywhere.")
    article: str = Field(
        "", max_length=30, description="The article or section that those words name, if any."
    )
    offset: int = Field(0, ge=0)


class Attack(Shape):
    claim: str = Field("", description="The id of the claim that you attack.")
    omission: str = Field("", description="Or else: what you suspect that the work left out.")
    query: str = Field("", description="Words to search for.")
    title: str = Field("", description="The authority to search in, or to fetch `article` of.")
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
                    f"You may look up only what the work cites. `citation` cites no article {asked.article}."
                )
            # Without an article, the work's own words say which part of the law it means.
            query = "" if asked.article else asked.citation
            return await self._ask("checker", asked.citation, asked, query)

        return Tool("look_up", "Fetch an authority that the work cites.", Citation, look_up)

    def for_adversary(self) -> AnyTool:
        async def look_up(asked: Attack) -> str:
            claim = self.review.claims.get(asked.claim)
            if not claim and (asked.claim or not asked.omission.strip()):
                raise LaunchError(
                    "Give the id of the `claim` that you attack, or the `omission` you suspect."
                )
            if not (asked.query.strip() or asked.title.strip()):
                raise LaunchError("Give `query`, or `title` with `article`.")
            return await self._ask("adversary", claim.quote if claim else asked.omission, asked, asked.query)

        return Tool("look_up", "Look in the authorities for what tells against the work.", Attack, look_up)

    async def _ask(self, role: str, purpose: str, asked: Citation | Attack, query: str) -> str:
        title, article = asked.title.strip(), asked.article.strip()
        by_number = bool(title and article)
        lookup = Lookup(
            role=role, purpose=purpose, asked=f"{title} {article if by_number else query}".strip()
        )
        try:
            if by_number:
                lookup.entries = await self.authorities.article(title, article)
            else:
                lookup.entries = await self.authorities.search(query, title)
        except LaunchError as error:
            lookup.error, lookup.answered = str(error), not isinstance(error, Unreachable)
        if lookup not in self.review.lookups:
            self.review.lookups.append(lookup)
        if lookup.error:
            raise LaunchError(lookup.error)
        return page(
            "\n\n".join(entry.shown for entry in lookup.entries) or "No entry was found.", asked.offset
        )
