"""The baseline: notes on the materials, by a role that has never seen the work."""

from launcher.evidence import Materials
from launcher.review.case import readable
from launcher.review.handoff import Kind
from launcher.review.proof import Faulty, Sources, really_run, require_wide_search
from launcher.review.records import CheckedNote
from launcher.review.shapes import BaselineHandoff, Note
from launcher.review.stages.stage import Stage, naming
from launcher.review.text import brief


class Baseline(Stage):
    role = "baseline"
    shape = BaselineHandoff
    reads = ()

    @property
    def materials(self) -> Materials:
        return self.case.blind

    @property
    def missing(self) -> str | None:
        return None if self.review.notes else "no note has passed"

    def brief(self) -> str:
        return brief("baseline", materials=len(self.materials.names))

    def take(self, handed: BaselineHandoff) -> str:
        notes = Kind("note", Note, self._check, self.review.notes, key="id", subject="statement")
        return self.handoff.take((notes, handed.notes))

    def owed(self) -> list[str]:
        return naming("unopened", self.progress.unopened(readable(self.materials)))

    def _check(self, note: Note) -> CheckedNote:
        evidence = Sources(self.materials).prove(note.evidence)
        searches = really_run(note.searches, self.progress)
        passages = {(proof.source, proof.place, proof.quote) for proof in evidence}
        if note.kind == "silence":
            require_wide_search(searches, "a silence")
        elif note.kind == "contradiction" and len(passages) < 2:
            raise Faulty("a contradiction needs evidence for both sides")
        elif not evidence:
            raise Faulty(f"a {note.kind} needs evidence")
        return CheckedNote.model_validate(dict(note, evidence=evidence, searches=searches))
