"""The user's own permission rules, moved from their checkout to a worktree."""

import glob
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from launcher.client.user_settings import SettingsFile

_FILE_RULE = re.compile(r"(Read|Edit|Write)\((.+)\)", re.DOTALL)
_FETCH_RULE = re.compile(r"WebFetch\(domain:(.+)\)")
_MAGIC = re.compile(r"[*?[]")


@dataclass(frozen=True)
class FileRule:
    tool: str
    """Read or Edit."""
    base: Path | None
    """None stands for the root of the worktree."""
    pattern: str

    def text(self, worktree: Path) -> str:
        base = re.sub(r"([*?[\]\\])", r"\\\1", str(self.base or worktree))
        return f"{self.tool}(/{Path(base, self.pattern)})"

    def matches(self, worktree: Path) -> list[Path]:
        if self.base is None:
            return _matches(worktree, self.pattern)
        if self.base == Path("/") and self.pattern.startswith("**"):  # too much to search whole
            return _matches(worktree, self.pattern) + _lasting_matches(Path.home(), self.pattern)
        return _lasting_matches(self.base, self.pattern)


@dataclass(frozen=True)
class UserRules:
    files: tuple[FileRule, ...]
    others: tuple[str, ...]
    """The deny rules that name no file, as written."""
    variables: tuple[str, ...]
    denied_hosts: tuple[str, ...]
    fetchable_hosts: tuple[str, ...]

    @classmethod
    def of(cls, settings: Sequence[SettingsFile], checkout: Path) -> "UserRules":
        files: list[FileRule] = []
        others, variables, denied, fetchable = [], [], [], []
        for file in settings:
            for rule in file.strings("permissions.deny"):
                if found := _FILE_RULE.fullmatch(rule):
                    tool = "Read" if found[1] == "Read" else "Edit"
                    files += _located(tool, _from_rule(found[2], file.anchor), checkout)
                else:
                    others.append(rule)
            hidden = file.strings("sandbox.filesystem.denyRead") + _field(file, "files", "path")
            for tool, paths in (("Read", hidden), ("Edit", file.strings("sandbox.filesystem.denyWrite"))):
                for path in paths:
                    files += _located(tool, _from_sandbox(path, file.anchor), checkout)
            variables += _field(file, "envVars", "name")
            denied += _hosts(file.strings("permissions.deny")) + file.strings("sandbox.network.deniedDomains")
            if file.own:
                fetchable += _hosts(file.strings("permissions.allow"))
        return cls(tuple(files), tuple(others), tuple(variables), tuple(denied), tuple(fetchable))

    def deny(self, worktree: Path) -> list[str]:
        return [*self.others, *(rule.text(worktree) for rule in self.files)]

    def paths(self, tool: str, worktree: Path) -> list[Path]:
        return [path for rule in self.files if rule.tool == tool for path in rule.matches(worktree)]


Located = tuple[Path | None, str]


def _from_rule(pattern: str, anchor: Path) -> Located:
    for prefix, base in (("//", Path("/")), ("~/", Path.home()), ("/", anchor)):
        if pattern.startswith(prefix):
            return base, pattern.removeprefix(prefix)
    pattern = pattern.removeprefix("./")
    # As in .gitignore, a bare name matches at any depth. In a deny rule, so does `name/**`.
    return None, pattern if "/" in pattern.removesuffix("/**").rstrip("/") else f"**/{pattern}"


def _from_sandbox(path: str, anchor: Path) -> Located:
    if path == "~" or path.startswith("~/"):
        return Path.home(), path[2:]
    return (Path("/"), path.lstrip("/")) if path.startswith("/") else (anchor, path)


def _located(tool: str, located: Located, checkout: Path) -> Iterator[FileRule]:
    """A rule about the checkout, which is hidden, becomes the same rule about the worktree."""
    base, pattern = located
    parts = list(Path(pattern).parts)
    while base and parts and not _MAGIC.search(parts[0]):
        base /= parts.pop(0)
    rest = "/".join(parts)
    if base and base.resolve().is_relative_to(checkout):
        yield FileRule(tool, None, str(Path(glob.escape(str(base.resolve().relative_to(checkout))), rest)))
        return
    yield FileRule(tool, base, rest)
    if base and checkout.is_relative_to(base.resolve()) and rest.startswith("**/"):
        yield FileRule(tool, None, rest)


def _matches(base: Path, pattern: str) -> list[Path]:
    pattern = re.sub(r"\\(.)", lambda found: glob.escape(found[1]), pattern)
    parts = [part if part == "**" else re.sub(r"\*+", "*", part) for part in Path(pattern).parts]
    while parts and parts[-1] == "**":
        parts.pop()
    return list(base.glob("/".join(parts))) if parts else [base]


_lasting_matches = cache(_matches)
"""No worker writes outside its worktree, so one search there serves them all."""


def _hosts(rules: Sequence[str]) -> list[str]:
    found = [_FETCH_RULE.fullmatch(rule) for rule in rules]
    return [match[1] for match in found if match]


def _field(file: SettingsFile, kind: str, field: str) -> list[str]:
    entries = file.get(f"sandbox.credentials.{kind}", list)
    return [str(entry[field]) for entry in entries if isinstance(entry, dict) and field in entry]
