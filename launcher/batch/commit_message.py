"""What a unit's commit says."""

import os
import re
import textwrap

from launcher.ledger.records import SessionRecord, UnitRecord
from launcher.ledger.store import Ledger
from launcher.redaction import Redactor
from launcher.wording import cut

_SUBJECT_CHARACTERS = 72
_FIRST_BREAK = re.compile(r"\.?[ \r]*(?:\n|$)|\. +(?=[A-Z])|。")
_MARKUP = "#*_>- \t\r\n"


def _label(names: str) -> re.Pattern[str]:
    """A heading or a label, as in `## Task`, `**Task:**` or `<task>`."""
    return re.compile(rf"^[#*_< \t]*(?:{names})[*_> \t]*(?:[:：][*_]*|\r?$)", re.IGNORECASE | re.MULTILINE)


_THE_TASK = _label(r"(?:your |the )?(?:task|goal|objective|job)|what to do|任务|目标")
_SETTING = _label(r"context|background|背景")
_ANY_LABEL = _label(r"context|background|overview|summary|description|problem|issue|instructions|背景")
_ADDRESS = re.compile(r"(?:You are|You're|You will be) ")


def commit_message(ledger: Ledger, unit: UnitRecord, prefix: str = "") -> str:
    subject, task = subject_of(unit), Redactor(os.environ)(unit.task).strip()
    opening, *rest = _FIRST_BREAK.split(task.lstrip(_MARKUP), maxsplit=1)
    told = "".join(rest).strip() if opening == subject else task
    # Indented, so that no line of the task can pass for a trailer or a patch.
    body = textwrap.indent(cut(told, 2000), "  ") + "\n\n" if told else ""
    trailers = {"Launch-Unit": f"{unit.batch}/{unit.id}", "Launch-Role": unit.role}
    if session := ledger.get(SessionRecord, id=unit.session):
        trailers["Launch-Role"] = session.role
        trailers["Launch-Model"] = str(session.model or session.pinned_model)
        trailers["Launch-Protocol"] = str(session.protocol_version)
    return f"{prefix}{subject}\n\n{body}" + "\n".join(f"{name}: {value}" for name, value in trailers.items())


def subject_of(unit: UnitRecord) -> str:
    """Its title, or else the first sentence that says what is to be done."""
    redact = Redactor(os.environ)
    if unit.title:
        return redact(unit.title)
    task = redact(unit.task)
    if label := _THE_TASK.search(task):
        task = task[label.end() :]
    elif label := _SETTING.match(task.lstrip()):
        _, _, after_setting = task.lstrip()[label.end() :].strip().partition("\n\n")
        task = after_setting or task
    for sentence in _FIRST_BREAK.split(_ANY_LABEL.sub("", task)):
        words = " ".join(sentence.lstrip(_MARKUP).split()).rstrip("*:")
        if words and not _ADDRESS.match(words):
            return cut(words, _SUBJECT_CHARACTERS, "...")
    return unit.id
