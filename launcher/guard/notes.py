"""What is wrong with agent files that stop no launch. The client would pass over all of it in silence."""

import re
from collections.abc import Container, Iterator
from pathlib import PurePosixPath

from launcher.rules import Role, Rules
from launcher.rules.catalog import Folder
from launcher.rules.files import Problem, line_of
from launcher.rules.role_files import COMMON_TOOLS

_COMMON_TOOLS = {name.lower(): name for name in COMMON_TOOLS}


def role_notes(rules: Rules, only: Container[str] | None = None) -> list[str]:
    """Warnings about every agent file, or about those in `only`."""
    notes: list[Problem] = []
    for folder in (rules.catalog.own, rules.catalog.client):
        for path in folder.files:
            if only is None or path in only:
                notes += _notes(rules, folder, path)
    return list(dict.fromkeys(map(str, notes)))


def _notes(rules: Rules, folder: Folder, path: str) -> Iterator[Problem]:
    role, text = folder.parse(path), folder.text(path)
    if isinstance(role, Problem):
        if PurePosixPath(path).stem.lower() != "readme":
            yield role
        return
    winner = rules.catalog.find(role.name)
    if isinstance(winner, Problem):
        yield winner
    elif isinstance(winner, Role) and winner.path != path and winner.body != role.body:
        yield folder.name_taken(role, by=winner)
    if role.tools is None and (key := re.search(r"(?m)^(allowed-?[tT]ools):", text)):
        yield Problem(
            path, line_of(text, key[1]), f"`{key[1]}` limits nothing in a role. Did you mean `tools`?"
        )
    for tool in role.tools or ():
        meant = _COMMON_TOOLS.get(tool.lower(), tool)
        if meant != tool:
            yield Problem(path, line_of(text, "tools"), f"there is no tool `{tool}`. Did you mean `{meant}`?")
