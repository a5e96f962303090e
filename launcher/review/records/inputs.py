"""What a review rests on: its files, who may see them, and what the person has said of the matter."""

import hashlib
import re
import shlex
from datetime import date
from typing import Literal

from pydantic import BaseModel

from launcher.wording import cut

STAMP = re.compile(r"launch-review:\d+:[0-9a-f]{12}")
"""In every file that a review writes, so that no later review takes it for a material."""


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()


class Options(BaseModel):
    """What the person has said about the matter. It holds for later runs in the same folder."""

    brief: str = ""
    as_of: date | None = None
    screen: dict[str, Literal["hide", "show"]] = {}
    """By glob. Of those that match a file, the last decides."""
    of_code: bool = False
    """The work is a batch's reports."""

    def as_flags(self) -> str:
        words = [word for glob, wish in self.screen.items() for word in (f"--{wish}", glob)]
        if self.as_of:
            words += ["--as-of", self.as_of.isoformat()]
        if self.brief:
            words += ["--brief", cut(self.brief, 60)]
        return shlex.join(words)


class Exclusion(BaseModel):
    reason: Literal["work", "copy", "review", "authority", "hidden", "overlap", "name", "instructions"]

    @property
    def is_from_every_role(self) -> bool:
        """Otherwise the file may be a true source, and only the baseline goes without it."""
        return self.reason not in ("overlap", "name", "instructions")


class Inputs(BaseModel):
    """The SHA-256 of everything that the review rests on."""

    work: str
    materials: dict[str, str]
    authorities: dict[str, str]


class Places(BaseModel):
    """Where the inputs are, from the review's folder, so that all can be moved together."""

    work: str
    materials: str
    authorities: str | None
