"""Turn what a role says it found into proof, or into the exact reason why it is none."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from launcher.evidence import Materials, Passage, Reason, Verdict, verify
from launcher.review.authorities.entries import Entry, same_article, same_title
from launcher.review.records import Part, Proof, Search
from launcher.review.shapes import Evidence
from launcher.review.text import surroundings
from launcher.wording import cut

_CONTEXT = 600


class Faulty(Exception):
    """An item does not pass. Each argument is one reason."""


@dataclass(frozen=True)
class Sources:
    """What one role may quote. A reason is made only of these, so it cannot tell the role anything else."""

    materials: Materials
    entries: Sequence[Entry] = ()
    cited_as: dict[str, str] = field(default_factory=dict)
    """The work's own name for an entry, by the entry's title."""

    def prove(self, evidence: Sequence[Evidence]) -> list[Proof]:
        proofs, faults = [], []
        for number, each in enumerate(evidence, 1):
            try:
                proofs.append(self._prove(each))
            except Faulty as fault:
                faults.append(f"evidence {number}: {fault}")
        if faults:
            raise Faulty(*faults)
        return proofs

    def _prove(self, evidence: Evidence) -> Proof:
        titled = [entry for entry in self.entries if self._is_called(entry, evidence.source)]
        if titled and evidence.source not in self.materials.names:
            return self._from_entry(evidence, titled)
        verdict = self.materials.verify(evidence.source, evidence.quote)
        if verdict.passage:
            return _proof(verdict.passage)
        if verdict.reason is Reason.NO_SOURCE:
            raise Faulty(
                f"{reason(verdict)} Only the materials, and authorities that a look-up returned, are sources."
            )
        raise Faulty(reason(verdict))

    def _is_called(self, entry: Entry, name: str) -> bool:
        short_title = self.cited_as.get(entry.title)
        return same_title(name, entry.title) or bool(short_title and same_title(name, short_title))

    def _from_entry(self, evidence: Evidence, titled: list[Entry]) -> Proof:
        named = [
            entry
            for entry in titled
            if same_article(evidence.article, entry.article) and evidence.version in entry.version
        ]
        named.sort(key=lambda entry: entry.repealed)
        verdicts = [(entry, verify(entry.document, evidence.quote)) for entry in named]
        for entry, verdict in verdicts:
            if verdict.passage:
                proof = _proof(verdict.passage)
                proof.source, proof.place, proof.entry = entry.title, entry.article, entry
                proof.cited_as, proof.recognised = self.cited_as.get(entry.title, ""), entry.recognised
                return proof
        fault = reason(verdicts[0][1]) if verdicts else "no look-up returned that article and version."
        holder = next((entry for entry in self.entries if verify(entry.document, evidence.quote).ok), None)
        elsewhere = f" These words stand in another entry: {holder.label}." if holder else ""
        raise Faulty(f"{fault}{elsewhere} Title, article and text must lie in one entry.")


def really_run(queries: Sequence[str], part: Part) -> list[Search]:
    """The launcher's own record of each of these searches."""
    ran = {_spelling(search.query) for search in part.searches}
    if invented := [query for query in queries if _spelling(query) not in ran]:
        raise Faulty(*(f"you never ran the search `{cut(query, 100)}`" for query in invented))
    named = set(map(_spelling, queries))
    return [search for search in part.searches if _spelling(search.query) in named]


def require_wide_search(searches: Sequence[Search], what: str) -> None:
    if not any(search.source is None for search in searches):
        raise Faulty(f"{what} needs `searches`, with at least one that you ran over all the materials")


def reason(verdict: Verdict) -> str:
    nearest = f" The nearest passage reads: {cut(verdict.nearest.sentence, 400)}" if verdict.nearest else ""
    return f"{verdict.message.removesuffix('.')}.{nearest}"


def _proof(passage: Passage) -> Proof:
    before, after = surroundings(passage, _CONTEXT)
    return Proof(
        source=passage.source,
        place=passage.place,
        quote=passage.original,
        before=before,
        after=after,
        start=passage.start,
        row=passage.row,
        page=passage.page,
        recognised=passage.recognised,
    )


def _spelling(query: str) -> str:
    return " ".join(query.casefold().split())
