"""What a unit's commit says."""

import os
import re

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
    """The task stays in the ledger. Commits are published, and no search finds every secret in a task."""
    trailers = {"Launch-Unit": f"{unit.batch}/{unit.id}", "Launch-Role": unit.role}
    if session := ledger.get(SessionRecord, id=unit.session):
        trailers["Launch-Role"] = session.role
        trailers["Launch-Model"] = str(session.model or session.pinned_model)
        trailers["Launch-Protocol"] = str(session.protocol_version)
    lines = [f"{name}: {value}" for name, value in trailers.items()]
    return "\n".join([prefix + subject_of(unit), "", *lines])


def subject_of(unit: UnitRecord) -> str:
    """Its title, or else the first sentence that says what is to be done."""
    if unit.title:
        return publishable(unit.title)
    task = publishable(unit.task)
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


def publishable(text: str) -> str:
    """Without the environment's secrets, or those that the text gives away, as `password=…` does."""
    return Redactor({**os.environ, "TEXT": text})(text)
