"""All the roles that a repository can use, and which file wins a name."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

from launcher.errors import LaunchError, suggestion
from launcher.rules.files import Problem, line_of, loose_text
from launcher.rules.role_files import parse_role
from launcher.rules.roles import Role

LEADS = ("coordinator", "manager")
DEFAULT_ROLE = "sonnet-worker"

_NAME_LINE = re.compile(rb"""(?=name["']?\s*:[\s"'|>+-]*([\w-]+))""")


class Folder:
    """The agent files of one folder. Each is parsed when first needed, to keep a launch quick."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = files
        self._parsed: dict[str, Role | Problem] = {}

    def parse(self, path: str) -> Role | Problem:
        if path not in self._parsed:
            try:
                self._parsed[path] = parse_role(path, self.files[path])
            except Problem as problem:
                self._parsed[path] = problem
        return self._parsed[path]

    def text(self, path: str) -> str:
        return loose_text(_legible(self.files[path]))

    def name(self, path: str) -> str:
        """The role that a file defines or, if it is broken, was meant to."""
        if isinstance(role := self.parse(path), Role):
            return role.name
        return self.written_name(path) or PurePosixPath(path).stem

    def written_name(self, path: str) -> str | None:
        found = re.search(r"""(?m)^name:[ \t"']*([^\n"']*[^\s"'])""", self.text(path))
        return found[1] if found else None

    def find(self, name: str) -> Role | Problem | None:
        """The role called `name`, or what is wrong with the file that should define it."""
        is_plain = re.fullmatch(r"[\w-]+", name, re.ASCII)
        index = self._by_written_name if is_plain else self._by_parsed_name
        candidates = index.get(name, [])
        defining = [self.parse(path) for path in candidates if self.name(path) == name]
        if roles := [each for each in defining if isinstance(each, Role)]:
            return self._winner(name, roles)
        if defining:
            return defining[0]
        # A file named after the role counts as its broken definition, or a fallback would hide the fault.
        namesakes = [self.parse(path) for path in candidates if PurePosixPath(path).stem == name]
        return next((each for each in namesakes if isinstance(each, Problem)), None)

    def _winner(self, name: str, roles: list[Role]) -> Role | Problem:
        """Of several files that define one name, that which is named after it."""
        roles = [role for role in roles if PurePosixPath(role.path).stem == name] or roles
        if len({self.files[role.path] for role in roles}) > 1:
            return self.name_taken(roles[1], by=roles[0])
        return roles[0]

    @cached_property
    def _by_written_name(self) -> dict[str, list[str]]:
        """The files that may define each plain name. This spares most of them the YAML parser."""

        def written_names(path: str) -> list[str]:
            return [name.decode() for name in _NAME_LINE.findall(_legible(self.files[path]))]

        return self._index(written_names)

    @cached_property
    def _by_parsed_name(self) -> dict[str, list[str]]:
        return self._index(lambda path: [self.name(path)])

    def _index(self, names_in: Callable[[str], Iterable[str]]) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in self.files:
            for name in {PurePosixPath(path).stem, *names_in(path)}:
                index.setdefault(name, []).append(path)
        return index

    def name_taken(self, role: Role, by: Role) -> Problem:
        line = line_of(self.text(role.path), "name")
        return Problem(role.path, line, f"the name `{role.name}` is taken by {by.path}. Rename this role.")


@dataclass(frozen=True)
class Catalog:
    own: Folder
    client: Folder
    """`.claude/agents/`, whose files were written for the client and may know nothing of launch."""
    packaged: Folder
    leads_folder: str | None
    """Where the lead roles must be, in a repository with rules of its own."""

    def role(self, name: str) -> Role:
        found = self.find(name)
        if found is None:
            advice = suggestion(name, self.names) or " `launch roles` lists them."
            raise LaunchError(f"there is no role `{name}`.{advice}")
        if isinstance(found, Problem):
            raise found
        return found

    def find(self, name: str) -> Role | Problem | None:
        found = self._as_written(name)
        if not isinstance(found, Role) or (found.model and found.effort):
            return found
        default = self.packaged.find(name) if name == DEFAULT_ROLE else self.find(DEFAULT_ROLE)
        if not isinstance(default, Role):
            return default
        return replace(found, model=found.model or default.model, effort=found.effort or default.effort)

    @cached_property
    def names(self) -> list[str]:
        folders = (self.packaged, self.own, self.client)
        names = {folder.name(path) for folder in folders for path in folder.files}
        return sorted(names, key=lambda name: (name not in LEADS, name))

    def _as_written(self, name: str) -> Role | Problem | None:
        if own := self.own.find(name):
            return own
        if self.leads_folder and name in LEADS:
            return Problem(
                f"{self.leads_folder}/{name}.md",
                1,
                f"no role here has `name: {name}`, so `launch {name}` cannot carry the protocol. "
                "Restore it; `launch init` writes any file that is missing.",
            )
        packaged = self.packaged.find(name)
        # Someone's unrelated `manager` or `checker` agent must not stand in for a protocol's own role.
        if isinstance(packaged, Role) and packaged.protocol:
            return packaged
        return self.client.find(name) or packaged


def _legible(content: bytes) -> bytes:
    """A file saved as UTF-16 is refused. Its `name` must still be found, or another role would stand in."""
    return content.replace(b"\0", b"")
