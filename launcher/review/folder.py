"""A review's folder: its state, its report, its signature, and the reviews that came before."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self, TypeVar

from pydantic import BaseModel, ValidationError

from launcher.errors import LaunchError
from launcher.locks import Lock
from launcher.repo.files import write_whole
from launcher.review.case import Case
from launcher.review.records import FORMAT, STAMP, Places, Review, digest

STATE, SIGNATURE = "state.json", "signature.json"
REPORTS = ("report.json", "report.md", "report.html")
_FILES = (*REPORTS, SIGNATURE, STATE)

M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True)
class Folder:
    path: Path

    @contextmanager
    def locked(self) -> Iterator[Self]:
        lock = Lock.if_free(self.path)
        if lock is None:
            raise LaunchError(f"A review is running in {self.path}. Wait for it to end.")
        with lock:
            yield self

    def begin(self, case: Case, rules: str, *, fresh: bool) -> Review:
        """The review that was under way here, if it is of the same inputs; else a new one."""
        for path in (self.path / name for name in _FILES):
            if path.exists() and not STAMP.search(path.read_text(encoding="utf-8", errors="replace")):
                raise LaunchError(f"{path} is not a review's, and would be lost. Choose a folder with --out.")
        places = Places(
            work=self._relative(case.path),
            materials=self._relative(case.materials.folder),
            authorities=self._relative(case.statutes.folder) if case.statutes else None,
        )
        review = None if fresh else self.read(STATE, Review)
        if review and (review.inputs, review.rules) == (case.inputs, rules):
            review.places = places
            return review
        self._archive()
        stamp = f"launch-review:{FORMAT}:{digest(case.inputs.model_dump_json())[:12]}"
        return Review(stamp=stamp, places=places, inputs=case.inputs, rules=rules, excluded=case.excluded)

    def case_of(self, review: Review) -> Case:
        """The inputs as they are now."""
        places = review.places
        authorities = self.path / places.authorities if places.authorities else None
        return Case.open(self.path / places.work, self.path / places.materials, authorities)

    def read(self, name: str, model: type[M]) -> M | None:
        try:
            return model.model_validate_json((self.path / name).read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError as error:
            raise LaunchError(
                f"{self.path / name} is damaged, or is not in format {FORMAT}, which this launch reads. "
                "`launch review --fresh` starts again."
            ) from error

    def save(self, review: Review) -> None:
        self.write(STATE, review.model_dump_json())

    def write(self, name: str, text: str) -> None:
        write_whole(self.path / name, text.encode())

    def _archive(self) -> None:
        """An earlier review was paid for and may be signed, so it is never overwritten."""
        if present := [name for name in _FILES if (self.path / name).exists()]:
            earlier = next(path for n in count(1) if not (path := self.path / "earlier" / str(n)).exists())
            earlier.mkdir(parents=True)
            for name in present:
                (self.path / name).rename(earlier / name)

    def _relative(self, path: Path) -> str:
        return os.path.relpath(path, self.path.resolve())
