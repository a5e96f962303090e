"""What the session of a unit is told. The words are in briefs/."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from launcher.ledger.records import UnitRecord


@cache
def _template(name: str) -> str:
    return (Path(__file__).with_name("briefs") / f"{name}.md").read_text(encoding="utf-8")


def brief(name: str, /, **values: object) -> str:
    return _template(name).format(**values).strip()


def unit_brief(
    unit: UnitRecord, *, writes: bool, passing_checks: Sequence[str], calls: int | None, report_lines: int
) -> str:
    terms = [brief("writing" if writes else "reading")]
    if writes and unit.paths:
        terms.append(brief("paths", paths=", ".join(unit.paths)))
    if unit.tests:
        terms.append(brief("given-tests", paths=", ".join(unit.tests)))
    if unit.check_command:
        terms.append(brief("check", command=unit.check_command))
    if writes and unit.refactor:
        terms.append(brief("refactor"))
    elif writes and passing_checks:
        terms.append(brief("already-passes", command=passing_checks[0]))
    return brief("unit", id=unit.id, task=unit.task, terms="\n".join(terms), calls=calls, lines=report_lines)
