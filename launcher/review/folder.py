"""A review's folder: its state, its report, its signature, and the reviews that came before."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self, TypeVar

from pydantic import BaseModel

from launcher.errors import LaunchError
from launcher.locks import Lock
from launcher.repo.files import write_whole
from launcher.review.case import Case, file_hash
from launcher.review.migration import from_format_1
from launcher.review.records import STAMP, Places, Review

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

    def require_own_files(self) -> None:
        for path in (self.path / name for name in _FILES):
            if path.exists() and not STAMP.search(path.read_text(encoding="utf-8", errors="replace")):
                raise LaunchError(f"{path} is not a review's, and would be lost. Choose a folder with --out.")

    def load(self) -> Review | None:
        if not (self.path / STATE).exists():
            return None
        with self._reading(STATE):
            state = json.loads((self.path / STATE).read_bytes())
            return Review.model_validate(from_format_1(state) if state["format"] == 1 else state)

    def require_review(self) -> Review:
        if review := self.load():
            return review
        raise LaunchError(f"{self.path} holds no review. Name the folder that `launch review` wrote.")

    def read(self, name: str, model: type[M]) -> M | None:
        if not (self.path / name).exists():
            return None
        with self._reading(name):
            return model.model_validate_json((self.path / name).read_bytes())

    def save(self, review: Review) -> None:
        self.write(STATE, review.model_dump_json())

    def write(self, name: str, content: str | bytes) -> None:
        write_whole(self.path / name, content.encode() if isinstance(content, str) else content)

    def hash_of(self, name: str) -> str | None:
        return file_hash(self.path / name) if (self.path / name).is_file() else None

    def places_of(self, case: Case) -> Places:
        return Places(
            work=self._relative(case.path),
            materials=self._relative(case.materials.folder),
            authorities=self._relative(case.statutes.folder) if case.statutes else None,
        )

    def case_of(self, review: Review) -> Case:
        """The inputs as they are now."""
        places = review.places
        authorities = self.path / places.authorities if places.authorities else None
        return Case.open(self.path / places.work, self.path / places.materials, authorities, review.options)

    def archive(self) -> Path | None:
        """An earlier review was paid for and may be signed, so it is never overwritten.

        The state stays until the next one replaces it, so that a crash in between loses nothing.
        """
        present = [name for name in _FILES if (self.path / name).exists()]
        if not present:
            return None
        numbered = (self.path / "earlier" / str(number) for number in count(1))
        earlier = next(path for path in numbered if not path.exists())
        earlier.mkdir(parents=True)
        for name in present:
            if name == STATE:
                shutil.copy2(self.path / name, earlier / name)
            else:
                shutil.move(self.path / name, earlier / name)
        return earlier

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise LaunchError(
                f"{self.path / name} is damaged, or in a format that this launch does not read. "
                "`launch review --fresh` starts again."
            ) from error

    def _relative(self, path: Path) -> str:
        return os.path.relpath(path, self.path.resolve())
