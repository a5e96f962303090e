"""Finished baselines, by the hash of all that the role could see, so the next draft need not pay again."""

import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from launcher.client.models import resolve_alias
from launcher.places import cache_home
from launcher.review.case import Case
from launcher.review.records import FORMAT, CheckedNote, Progress, Review, digest
from launcher.rules import Rules


class _Stored(BaseModel):
    format: Literal[2] = FORMAT
    progress: Progress
    notes: dict[str, CheckedNote]


class BaselineCache:
    def __init__(self, case: Case, rules: Rules) -> None:
        # Only what this work leaves visible is in the key. A baseline that was made for another work, and
        # read this one as a material, has another.
        seen = (f"{name}\0{case.inputs.materials[name]}" for name in case.blind.names)
        role = rules.role("baseline")
        pins = (rules.prompt(role), resolve_alias(role.model), role.effort)
        key = digest(str(FORMAT), *pins, str(case.options.of_code), *seen)
        self._path: Path = cache_home() / "baselines" / f"{key}.json"

    def restore(self, review: Review) -> None:
        try:
            stored = _Stored.model_validate_json(self._path.read_bytes())
        except (OSError, ValidationError):
            return
        review.notes = stored.notes
        review.stages["baseline"] = stored.progress.reused()

    def store(self, review: Review) -> None:
        stored = _Stored(progress=review.stages["baseline"], notes=review.notes)
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = self._path.with_suffix(f".{os.getpid()}")  # two reviews may share the materials
        draft.write_text(stored.model_dump_json(), encoding="utf-8")
        draft.replace(self._path)
