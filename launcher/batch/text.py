"""The words around a unit: what its session is told, and what its commit says."""

import re
import textwrap
from functools import cache
from pathlib import Path

from launcher.ledger.records import SessionRecord, UnitRecord
from launcher.wording import cut

_FIRST_BREAK = re.compile(r"\.?[ \r]*(?:\n|$)|\. +(?=[A-Z])|。")


@cache
def _template(name: str) -> str:
    return (Path(__file__).with_name("briefs") / f"{name}.md").read_text(encoding="utf-8")


def brief(name: str, /, **values: object) -> str:
    return _template(name).format(**values).strip()


def unit_brief(unit: UnitRecord, *, writes: bool, calls: int | None, report_lines: int) -> str:
    terms = [brief("writing" if writes else "reading")]
    if writes and unit.paths:
        terms.append(brief("paths", paths=", ".join(unit.paths)))
    if unit.check_command:
        terms.append(brief("check", command=unit.check_command))
    return brief("unit", id=unit.id, task=unit.task, terms="\n".join(terms), calls=calls, lines=report_lines)


def commit_message(unit: UnitRecord, session: SessionRecord, prefix: str = "") -> str:
    task = unit.task.strip()
    opening, *rest = _FIRST_BREAK.split(task.lstrip("# "), maxsplit=1)  # git takes `#` for a comment
    whole = prefix + (" ".join(opening.split()) or unit.id)
    subject = cut(whole, 72, "...")
    told = "".join(rest).strip() if subject == whole else task
    # Indented, so that no line of the task can pass for a trailer or a patch.
    body = textwrap.indent(cut(told, 2000), "  ") + "\n\n" if told else ""
    trailers = {
        "Launch-Unit": f"{unit.batch}/{unit.id}",
        "Launch-Role": session.role,
        "Launch-Model": session.model or session.pinned_model,
        "Launch-Protocol": session.protocol_version,
    }
    return f"{subject}\n\n{body}" + "\n".join(f"{name}: {value}" for name, value in trailers.items())
