"""The baseline: notes on the materials, by a role that has never seen the work."""

from launcher.evidence import Materials
from launcher.review import shares
from launcher.review.case import Case
from launcher.review.handoff import Kind
from launcher.review.proof import Faulty, Sources, really_run, require_wide_search
from launcher.review.records import CheckedNote, Part, Review
from launcher.review.shapes import BaselineHandoff, Note
from launcher.review.stages.stage import Stage
from launcher.review.text import brief


class Baseline(Stage):
    role = "baseline"
    shape = BaselineHandoff
    handoffs = ("baseline",)

    @classmethod
    def share_out(cls, case: Case, review: Review) -> list[Part]:
        names = review.stages[cls.role].unopened(case.to_read(case.blind))
        return [Part(excerpts=share) for share in shares.of_materials(case.blind, names)]

    @classmethod
    def close(cls, review: Review) -> list[Part]:
        parts = review.stages[cls.role].parts
        return [Part(across=True)] if len(parts) > 1 and not parts[-1].across else []

    @classmethod
    def missing(cls, review: Review) -> str | None:
        parts = review.stages[cls.role].parts
        return "no note has passed" if parts and not review.notes else None

    @property
    def materials(self) -> Materials:
        return self.case.blind

    def task(self) -> list[str]:
        if self.part.across:
            return [brief("baseline-across")]
        return [brief("baseline", count=len(self.materials.names), materials=self.reading_list())]

    def take(self, handed: BaselineHandoff) -> str:
        notes = Kind("note", Note, self._check, self.review.notes, "id", "statement")
        return self.handoff.take((notes, handed.notes))

    def duties(self) -> list[str]:
        return self.unopened() or ([] if self.review.notes else ["So far, no note has passed."])

    def _check(self, note: Note) -> CheckedNote:
        evidence = Sources(self.materials).prove(note.evidence)
        searches = really_run(note.searches, self.part)
        passages = {(proof.source, proof.place, proof.quote) for proof in evidence}
        if note.kind == "silence":
            require_wide_search(searches, "a silence")
        elif note.kind == "contradiction" and len(passages) < 2:
            raise Faulty("a contradiction needs evidence for both sides")
        elif not evidence:
            raise Faulty(f"a {note.kind} needs evidence")
        return CheckedNote.model_validate(dict(note, evidence=evidence, searches=searches))
