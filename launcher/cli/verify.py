"""`launch verify`: is each quote really in the source that it names?"""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from launcher.errors import LaunchError
from launcher.terminal import plain, say

if TYPE_CHECKING:
    from launcher.evidence import Verdict
    from launcher.evidence.quote_list import Citation


@click.command()
@click.argument("quotes", type=click.File("rb"), metavar="QUOTES.jsonl")
@click.option(
    "--materials",
    "folder",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The folder that holds the sources.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each quote.")
def verify(quotes: IO[bytes], folder: Path, as_json: bool) -> int:
    """Check that each quote is really in the source that it names. No model is involved.

    Each line of QUOTES.jsonl (or - for standard input) is {"source": "lease.pdf", "quote": "..."}, with
    the source's path relative to DIR. Exits 0 if every quote is found, 1 if any is not, 2 on bad input.
    """
    from launcher.evidence import EvidenceError, Materials
    from launcher.evidence.quote_list import read_citations

    try:
        citations = read_citations(quotes.read(), quotes.name)
        materials = Materials(folder)
    except EvidenceError as error:
        raise LaunchError(str(error)) from error
    materials = materials.without(_name_within(materials.folder, Path(quotes.name)))
    materials.read(citation.source for citation in citations)
    found, output = 0, sys.stdout.buffer  # UTF-8 in any locale
    for citation in citations:
        verdict = materials.verify(citation.source, citation.quote)
        found += verdict.ok
        output.write(f"{(_as_json if as_json else _as_text)(citation, verdict)}\n".encode())
    output.flush()
    say(f"{found} of {len(citations)} quotes found.")
    return 0 if found == len(citations) else 1


def _name_within(folder: Path, quotes: Path) -> list[str]:
    """The list holds every quote, so it is no source, even where it lies among them."""
    path = quotes.resolve()
    return [path.relative_to(folder).as_posix()] if path.is_relative_to(folder) else []


def _as_json(citation: "Citation", verdict: "Verdict") -> str:
    where = asdict(verdict.passage) if verdict.passage else {}
    nearest = verdict.nearest and asdict(verdict.nearest)
    result = {"ok": verdict.ok, "reason": verdict.reason, "message": verdict.message, **vars(citation)}
    result |= {
        key: where.get(key) for key in ("place", "start", "end", "original", "sentence", "row", "recognised")
    }
    result["nearest"] = nearest
    line = json.dumps(result, ensure_ascii=False)  # readable, unless it would carry control characters
    return line if line.isprintable() else json.dumps(result)


def _as_text(citation: "Citation", verdict: "Verdict") -> str:
    if passage := verdict.passage:
        lines = [f"ok, line {citation.line}: {passage.source}, {passage.place}", passage.sentence]
        if passage.recognised:
            lines.append(verdict.message)
    else:
        lines = [f"MISS, line {citation.line}: {verdict.message}", f"quote:  {citation.quote}"]
        if nearest := verdict.nearest:
            lines.append(f"{nearest.source}, {nearest.place}:  {nearest.sentence}")
    return "\n    ".join(plain(" ".join(line.split())) for line in lines)
