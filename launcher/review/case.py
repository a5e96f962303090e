"""The inputs of a review: the work, the materials less whatever gives it away, and their hashes."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from launcher.errors import LaunchError
from launcher.evidence import Document, EvidenceError, Materials, read_document
from launcher.review.copies import Likeness
from launcher.review.records import Exclusion, Inputs, Options, digest
from launcher.review.screen import screen

MAX_WORK_CHARACTERS = 1_000_000
TREE = "tree/"


@dataclass(frozen=True)
class Case:
    path: Path
    work: Document
    options: Options
    files: Materials
    """All that the folder of materials holds. No role is given this."""
    excluded: dict[str, Exclusion]
    statutes: Materials | None
    """The folder of authorities."""

    @classmethod
    def open(cls, path: Path, materials: Path, authorities: Path | None, options: Options) -> "Case":
        work = _read_work(path)
        try:
            files = Materials(materials)
            statutes = Materials(authorities) if authorities else None
        except EvidenceError as error:
            raise LaunchError(str(error)) from error
        if statutes and files.folder.is_relative_to(statutes.folder):
            raise LaunchError(
                f"The materials lie within the authorities, {authorities}. Give each a folder of its own."
            )
        likeness = Likeness(work)
        excluded = screen(files, likeness, path, statutes, options)
        if statutes:  # a copy of the work may have strayed among them
            screened = screen(statutes, likeness, path, None, Options())
            strays = {name: why for name, why in screened.items() if why.is_from_every_role}
            statutes = statutes.without(strays)
            excluded |= {f"(authorities) {name}": why for name, why in strays.items()}
        path = path.parent.resolve() / path.name  # a link keeps the name by which it was read
        return cls(path, work, options, files, excluded, statutes)

    @cached_property
    def materials(self) -> Materials:
        return self.files.without(_hidden_from_all(self.excluded))

    @cached_property
    def blind(self) -> Materials:
        """The materials as the baseline knows them. The others do not exist here, even to be refused."""
        return self.materials.without(self.excluded)

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(
            work=file_hash(self.path),
            materials=_hashes(self.materials, self.materials.names),
            authorities=_hashes(self.statutes, self.statutes.names) if self.statutes else {},
        )

    @property
    def unreadable(self) -> dict[str, str]:
        return self.materials.problems() | (self.statutes.problems() if self.statutes else {})

    def inputs_beside(self, then: Inputs) -> Inputs:
        """The inputs, to compare with `then`. A file of those that is now excluded is not gone."""
        screened = [name for name in _hidden_from_all(self.excluded) if name in then.materials]
        materials = self.inputs.materials | _hashes(self.files, screened)
        return self.inputs.model_copy(update={"materials": materials})

    def to_read(self, materials: Materials) -> list[str]:
        """Those that a role must see. The rest of a batch's tree is there to be searched."""
        names = readable(materials)
        return [name for name in names if not name.startswith(TREE)] if self.options.of_code else names

    def require_sources(self) -> None:
        if not readable(self.materials):
            why = dict.fromkeys(
                _hidden_from_all(self.excluded), "it is the work, a copy, a review, or hidden"
            )
            lines = [f"\n  {name}: {cause}" for name, cause in (why | self.materials.problems()).items()]
            raise LaunchError(
                f"{self.materials.folder} holds nothing to check the work against. "
                f"Put its sources there.{''.join(lines[:10])}"
            )


def readable(materials: Materials) -> list[str]:
    return [document.name for document in materials if not document.unreadable]


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_work(path: Path) -> Document:
    work = read_document(path)
    if work.unreadable or not work.text.strip():
        raise LaunchError(f"The work, {path}, cannot be reviewed: {work.unreadable or 'it is empty'}.")
    if len(work.text) > MAX_WORK_CHARACTERS:
        raise LaunchError(f"{path} has more than {MAX_WORK_CHARACTERS:,} characters. Review it in parts.")
    return work


def _hidden_from_all(excluded: dict[str, Exclusion]) -> Iterable[str]:
    return (name for name, exclusion in excluded.items() if exclusion.is_from_every_role)


def _hashes(files: Materials, names: Iterable[str]) -> dict[str, str]:
    def hash_of(name: str) -> str:
        path = files.folder / name
        if path.is_file() and path.resolve().is_relative_to(files.folder):
            with suppress(PermissionError):
                return file_hash(path)
        return digest(files.document(name).text)  # a name that is not Unicode, or nothing that may be opened

    return {name: hash_of(name) for name in names}
