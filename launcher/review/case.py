"""The inputs of a review: the work, the materials less whatever gives it away, and their hashes."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from launcher.errors import LaunchError
from launcher.evidence import Document, EvidenceError, Materials, read_document
from launcher.review.copies import Likeness
from launcher.review.records import Exclusion, Inputs, digest

MAX_WORK_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Case:
    path: Path
    work: Document
    materials: Materials
    excluded: dict[str, Exclusion]
    statutes: Materials | None
    """The folder of authorities."""

    @classmethod
    def open(cls, path: Path, materials: Path, authorities: Path | None) -> "Case":
        work = _read_work(path)
        try:
            sources = Materials(materials)
            statutes = Materials(authorities) if authorities else None
        except EvidenceError as error:
            raise LaunchError(str(error)) from error
        if statutes and sources.folder.is_relative_to(statutes.folder):
            raise LaunchError(
                f"The materials lie within the authorities, {authorities}. Give each a folder of its own."
            )
        likeness = Likeness(work)
        excluded = _screen(sources, likeness, path, statutes)
        if statutes:
            planted = {
                name: why for name, why in _screen(statutes, likeness, path, None).items() if why.total
            }
            statutes = statutes.without(planted)
            excluded |= {f"(authorities) {name}": why for name, why in planted.items()}
        path = path.parent.resolve() / path.name  # a link keeps the name by which it was read
        return cls(path, work, sources.without(_unseen(excluded)), excluded, statutes)

    @cached_property
    def blind(self) -> Materials:
        """The materials as the baseline knows them. The others do not exist here, even to be refused."""
        return self.materials.without(self.excluded)

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(
            work=file_hash(self.path),
            materials=_hashes(self.materials),
            authorities=_hashes(self.statutes) if self.statutes else {},
        )

    def require_sources(self) -> None:
        if not readable(self.materials):
            why = dict.fromkeys(_unseen(self.excluded), "it is the work, a copy or a review")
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


def _screen(
    files: Materials, likeness: Likeness, work: Path, statutes: Materials | None
) -> dict[str, Exclusion]:
    excluded = {}
    for name in files.names:
        path = files.folder / name
        if path.exists() and path.samefile(work):
            excluded[name] = Exclusion(reason="work")
        elif statutes and path.is_relative_to(statutes.folder):
            # As a material, a repealed law would lose its status.
            excluded[name] = Exclusion(reason="authority")
        elif exclusion := likeness.exclusion(files.document(name)):
            excluded[name] = exclusion
    return excluded


def _unseen(excluded: dict[str, Exclusion]) -> Iterable[str]:
    return (name for name, exclusion in excluded.items() if exclusion.total)


def _hashes(files: Materials) -> dict[str, str]:
    def of(document: Document) -> str:
        path = files.folder / document.name
        if path.is_file() and path.resolve().is_relative_to(files.folder):
            try:
                return file_hash(path)
            except PermissionError:
                pass
        return digest(document.text)  # a name that is not Unicode, or nothing that may be opened

    return {document.name: of(document) for document in files}
