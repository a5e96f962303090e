"""What a unit's commit says."""

import re
import textwrap

from launcher.ledger.records import SessionRecord, UnitRecord
from launcher.ledger.store import Ledger
from launcher.wording import cut

_FIRST_BREAK = re.compile(r"\.?[ \r]*(?:\n|$)|\. +(?=[A-Z])|。")
_SUBJECT_CHARACTERS = 72


def commit_message(ledger: Ledger, unit: UnitRecord, prefix: str = "") -> str:
    subject, told = _subject_and_rest(unit, prefix)
    # Indented, so that no line of the task can pass for a trailer or a patch.
    body = textwrap.indent(cut(told, 2000), "  ") + "\n\n" if told else ""
    trailers = {"Launch-Unit": f"{unit.batch}/{unit.id}", "Launch-Role": unit.role}
    if session := ledger.get(SessionRecord, id=unit.session):
        trailers["Launch-Role"] = session.role
        trailers["Launch-Model"] = str(session.model or session.pinned_model)
        trailers["Launch-Protocol"] = str(session.protocol_version)
    return f"{subject}\n\n{body}" + "\n".join(f"{name}: {value}" for name, value in trailers.items())


def _subject_and_rest(unit: UnitRecord, prefix: str) -> tuple[str, str]:
    task = unit.task.strip()
    if unit.title:
        return prefix + unit.title, task
    opening, *rest = _FIRST_BREAK.split(task.lstrip("# "), maxsplit=1)  # git takes `#` for a comment
    subject = prefix + (" ".join(opening.split()) or unit.id)
    if len(subject) > _SUBJECT_CHARACTERS:
        return cut(subject, _SUBJECT_CHARACTERS, "..."), task
    return subject, "".join(rest).strip()
