"""Decide where a run starts: in the review that was under way, from the last draft's, or from nothing."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from launcher.errors import LaunchError
from launcher.review.cache import BaselineCache
from launcher.review.case import Case
from launcher.review.drafts import carry_over
from launcher.review.folder import Folder
from launcher.review.migration import realign
from launcher.review.records import FORMAT, ROLES, Options, Review, digest
from launcher.review.screen import glob_matches
from launcher.rules import Rules
from launcher.rules.protocol import REVIEW
from launcher.terminal import plain

LONGEST_BRIEF = 20_000


@dataclass(frozen=True)
class Flags:
    """What this command line says of the matter."""

    brief: str | None = None
    as_of: date | None = None
    hide: Sequence[str] = ()
    show: Sequence[str] = ()
    of_code: bool = False

    def over(self, folder: Folder) -> Options:
        """What was said before still holds: a forgotten --hide must not let a file through."""
        stored = None
        with suppress(LaunchError):  # a damaged state is refused later, unless the review is fresh
            stored = folder.load()
        options = stored.options if stored else Options()
        if self.brief is not None:
            options.brief = plain(self.brief.strip())
        if len(options.brief) > LONGEST_BRIEF:
            raise LaunchError(
                f"--brief has more than {LONGEST_BRIEF:,} characters. Put the rest among the materials."
            )
        options.as_of = self.as_of or options.as_of
        options.screen = {
            glob: wish for glob, wish in options.screen.items() if glob not in (*self.show, *self.hide)
        }
        options.screen |= dict.fromkeys(self.show, "show")
        options.screen |= dict.fromkeys(self.hide, "hide")
        options.of_code = self.of_code
        return options

    def require_matches(self, case: Case) -> None:
        for flag, globs in (("--hide", self.hide), ("--show", self.show)):
            for glob in globs:
                if not glob or not any(glob_matches(glob, name) for name in case.files.names):
                    raise LaunchError(
                        f"{flag} {glob} matches no file. Give a name or a path from {case.files.folder}."
                    )


@dataclass(frozen=True)
class Opening:
    review: Review
    resumed: bool


def open_review(case: Case, folder: Folder, rules: Rules, *, fresh: bool) -> Opening:
    """Writes nothing."""
    folder.require_own_files()
    rules_digest = digest_of(rules)
    stored = None if fresh else folder.load()
    if stored and _can_resume(stored, case, rules_digest):
        review = stored
        review.places, review.rules, review.excluded = folder.places_of(case), rules_digest, case.excluded
        review.options = case.options
        realign(review, case.work)
    else:
        review = Review(
            stamp=f"launch-review:{FORMAT}:{digest(case.inputs.model_dump_json())[:12]}",
            places=folder.places_of(case),
            inputs=case.inputs,
            rules=rules_digest,
            options=case.options,
            work_text=case.work.text,
            excluded=case.excluded,
        )
        if stored:
            review.published = stored.published  # so that a Word copy which nobody has edited is replaced
            carry_over(stored, review, case.work)
    if not (fresh or review.stages["baseline"].finished):
        BaselineCache(case, rules).restore(review)
    return Opening(review, resumed=review is stored)


def digest_of(rules: Rules) -> str:
    """A review that was begun under other rules cannot be resumed."""
    parts = [json.dumps(rules.config.authorities, sort_keys=True, default=str)]
    for role in map(rules.role, ROLES):
        if role.protocol != REVIEW:
            raise LaunchError(
                f"{role.path} takes the place of the review's {role.name}, but does not carry its "
                f"protocol. Rename the role, or write `protocol: {REVIEW}` in its frontmatter."
            )
        parts += [rules.prompt(role), role.model, role.effort]
    return digest(*parts)


def _can_resume(review: Review, case: Case, rules_digest: str) -> bool:
    return (
        review.inputs == case.inputs_beside(review.inputs)
        and review.rules in (None, rules_digest)
        and _wishes(review.options) == _wishes(case.options)
        and Path(review.places.work).name == case.path.name
    )


def _wishes(options: Options) -> tuple[object, ...]:
    """The order of the globs counts."""
    return options.brief, options.as_of, list(options.screen.items())
