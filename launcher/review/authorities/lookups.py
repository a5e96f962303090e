"""The look-up tool. One database, and a direction for each role: the checker inwards, the adversary out."""

from dataclasses import dataclass

from pydantic import Field

from launcher.errors import LaunchError
from launcher.evidence import Document, verify
from launcher.review.authorities.entries import (
    Authorities,
    Unreachable,
    cites_article,
    names_title,
    same_title,
)
from launcher.review.records import Lookup, Part, Review
from launcher.review.shapes import Shape, Text
from launcher.review.text import page
from launcher.session.tools import AnyTool, Tool

_ONLY_CITED = "You may look up only what the work cites"


class Asking(Shape):
    title: str = Field("", description="The authority's title.")
    cited_as: str = Field("", description="The work's own name for it, if that is another, such as `GDPR`.")
    article: str = Field("", max_length=30, description="An article or section, or a range such as `12-15`.")
    offset: int = Field(0, ge=0)


class Citation(Asking):
    citation: Text = Field(description="The words of the work that cite it, copied exactly.")


class Attack(Asking):
    claim: str = Field("", description="The id of the claim that you attack.")
    omission: str = Field("", description="Or else: what you suspect that the work left out.")
    query: str = Field("", description="Words to search for, in all authorities or in `title`.")


@dataclass(frozen=True)
class Lookups:
    authorities: Authorities
    review: Review
    work: Document
    part: Part

    @property
    def for_checker(self) -> AnyTool:
        return Tool("look_up", "Fetch an authority that the work cites.", Citation, self._cited)

    @property
    def for_adversary(self) -> AnyTool:
        return Tool(
            "look_up", "Look in the authorities for what tells against the work.", Attack, self._attack
        )

    async def _cited(self, asked: Citation) -> str:
        if not (verdict := verify(self.work, asked.citation)).ok:
            raise LaunchError(f"{_ONLY_CITED}, and {verdict.message}.")
        if not asked.cited_as and not names_title(self.work.text, asked.title):
            raise LaunchError(
                f"{_ONLY_CITED}. It never names `{asked.title}`. "
                "If it has another name for it, give that as `cited_as`."
            )
        if asked.article and not cites_article(asked.citation, asked.article):
            raise LaunchError(f"{_ONLY_CITED}. `citation` cites no article {asked.article}.")
        # Without an article, the work's own words say which part of the law it means.
        return await self._ask("checker", asked.citation, asked, "" if asked.article else asked.citation)

    async def _attack(self, asked: Attack) -> str:
        claim = self.review.claims.get(asked.claim)
        if not claim and (asked.claim or not asked.omission.strip()):
            raise LaunchError("Give the id of the `claim` that you attack, or the `omission` you suspect.")
        if not (asked.query.strip() or asked.title.strip()):
            raise LaunchError("Give `query`, or `title` with `article`.")
        return await self._ask("adversary", claim.quote if claim else asked.omission, asked, asked.query)

    async def _ask(self, role: str, purpose: str, asked: Asking, query: str) -> str:
        title, article = asked.title.strip(), asked.article.strip()
        if asked.cited_as:
            self._require_short_title(asked.cited_as, title)
        by_number = bool(title and article)
        words = f"{title} {article if by_number else query}".strip()
        lookup = Lookup(role=role, purpose=purpose, asked=words, title=title, cited_as=asked.cited_as)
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
        if not lookup.entries:
            return "No entry was found."
        self.part.fetched = True
        return page("\n\n".join(entry.shown for entry in lookup.entries), asked.offset)

    def _require_short_title(self, cited_as: str, title: str) -> None:
        """A name that is one authority's own title cannot stand for another, such as a guide to it."""
        if not title or not names_title(self.work.text, cited_as):
            raise LaunchError("`cited_as` must be words of the work, and `title` the title that they mean.")
        known = [*self.authorities.titles, *(entry.title for entry in self.review.entries)]
        owners = [each for each in known if same_title(cited_as, each)]
        if owners and not any(same_title(title, each) for each in owners):
            raise LaunchError(
                f"`{cited_as}` is the title of {owners[0]}, so it cannot mean another authority."
            )


def short_titles(review: Review, work: Document) -> dict[str, str]:
    """By an entry's title, the name that the work gives it instead, as a role has said in a look-up."""
    titles = {entry.title for entry in review.entries}
    names: dict[str, str] = {}
    for lookup in review.lookups:
        if not lookup.cited_as or any(same_title(lookup.cited_as, title) for title in titles):
            continue
        meant = {entry.title for entry in lookup.entries if same_title(lookup.title, entry.title)}
        names |= dict.fromkeys(meant, lookup.cited_as)
    return {title: name for title, name in names.items() if names_title(work.text, name)}
