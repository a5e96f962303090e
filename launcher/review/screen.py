"""Decide which files each role goes without: by what they are, by the person's wish, or by likeness."""

from pathlib import Path

from launcher.evidence import Materials
from launcher.globs import matches
from launcher.review.copies import Likeness
from launcher.review.names import folded_name
from launcher.review.records import STAMP, Exclusion, Options


def screen(
    files: Materials, likeness: Likeness, work: Path, statutes: Materials | None, options: Options
) -> dict[str, Exclusion]:
    def exclusion_of(name: str) -> Exclusion | None:
        path = files.folder / name
        if path.exists() and path.samefile(work):
            return Exclusion(reason="work")
        if statutes and path.is_relative_to(statutes.folder):
            # As a material, a repealed law would lose its status.
            return Exclusion(reason="authority")
        if wishes[name] == "hide":
            return Exclusion(reason="hidden")
        if STAMP.search(files.document(name).text):
            return Exclusion(reason="review")
        if wishes[name] == "show":
            return None
        return likeness.exclusion(files.document(name))

    wishes = {name: _wish(options, name) for name in files.names}
    files.read(name for name, wish in wishes.items() if wish != "hide")
    return {name: exclusion for name in wishes if (exclusion := exclusion_of(name))}


def glob_matches(glob: str, name: str) -> bool:
    """As in .gitignore, a glob with no slash matches at any depth. Letter case is ignored."""
    glob, name = folded_name(glob), folded_name(name)
    if matches(glob, name):
        return True
    return "/" not in glob.rstrip("/") and matches(f"**/{glob}/**", name)


def _wish(options: Options, name: str) -> str | None:
    wishes = [wish for glob, wish in options.screen.items() if glob_matches(glob, name)]
    return wishes[-1] if wishes else None
