"""The user's own permission rules, moved from their checkout to a worktree."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from launcher.client.user_settings import SettingsFile
from launcher.globs import remainders

_FILE_RULE = re.compile(r"(Read|Edit|Write)\((.+)\)", re.DOTALL)
_FETCH_RULE = re.compile(r"WebFetch\(domain:(.+)\)")
_INSTALLED = {"node_modules", "site-packages"}
_TEMPLATE = re.compile(r"\.env\b.*\b(example|sample|template|dist|defaults)|(example|sample)\.env")
_MAGIC = re.compile(r"[*?\[\\]")


@dataclass(frozen=True)
class FileRule:
    tool: str
    """Read or Edit."""
    base: Path | None
    """None stands for the root of the worktree."""
    pattern: str
    anywhere: bool = False
    """As in .gitignore, a bare name matches at any depth."""

    def texts(self, worktree: Path) -> list[str]:
        """The rule as the client reads it. One about a folder above the worktree was not meant for it."""
        if self.base and _covers(self.base, self.pattern, worktree):
            return []
        absolute = f"{self.tool}(/{Path(_escaped(self.base or worktree), self.pattern)})"
        # Not written with `**/`, which would have the client search the worktree before every command.
        return [absolute, f"{self.tool}({self.pattern})"] if self.anywhere else [absolute]

    def in_the_worktree(self, worktree: Path) -> list[Path]:
        if not self.anywhere:
            return _matches(worktree, self.pattern)
        # `Read(dist/**)` does not mean the `dist` of each installed package.
        found = _matches(worktree, f"**/{self.pattern}")
        return [path for path in found if _INSTALLED.isdisjoint(path.relative_to(worktree).parent.parts)]

    def elsewhere(self, base: Path, opened: Sequence[Path]) -> list[Path]:
        """A search at any depth is made only in the folders that the user has opened."""
        parts = Path(self.pattern).parts
        if "**" not in parts[:-1]:
            return _lasting_matches(base, self.pattern)
        found = []
        for folder in opened:
            if base.is_relative_to(folder):
                found += _lasting_matches(base, self.pattern)
            elif folder.is_relative_to(base):
                for rest in remainders(parts, folder.relative_to(base).parts):
                    found += _lasting_matches(folder, "/".join(rest))
        return found


@dataclass(frozen=True)
class DenyRules:
    files: tuple[FileRule, ...]
    others: tuple[str, ...]
    """The deny rules that name no file, as written."""
    variables: tuple[str, ...]
    denied_hosts: tuple[str, ...]
    fetchable_hosts: tuple[str, ...]

    @classmethod
    def of(cls, settings: Sequence[SettingsFile], checkout: Path) -> "DenyRules":
        files: list[FileRule] = []
        others, variables, denied, fetchable = [], [], [], []
        for file in settings:
            for rule in file.strings("permissions.deny"):
                if found := _FILE_RULE.fullmatch(rule):
                    tool = "Read" if found[1] == "Read" else "Edit"
                    files += _moved(_from_permission(tool, found[2], file.anchor, checkout), checkout)
                else:
                    others.append(rule)
            hidden = file.strings("sandbox.filesystem.denyRead") + _field(file, "files", "path")
            for tool, paths in (("Read", hidden), ("Edit", file.strings("sandbox.filesystem.denyWrite"))):
                for path in paths:
                    files += _moved(_from_sandbox(tool, path, file.anchor), checkout)
            variables += _field(file, "envVars", "name")
            denied += _hosts(file.strings("permissions.deny")) + file.strings("sandbox.network.deniedDomains")
            if file.own:
                fetchable += _hosts(file.strings("permissions.allow"))
        return cls(tuple(files), tuple(others), tuple(variables), tuple(denied), tuple(fetchable))

    def rules(self, worktree: Path) -> list[str]:
        return [*self.others, *(text for rule in self.files for text in rule.texts(worktree))]

    def in_the_worktree(self, tool: str, worktree: Path) -> list[Path]:
        """What commands must not read or edit there. A template holds no secret, and tests load it."""
        rules = [rule for rule in self.files if rule.tool == tool and rule.base is None]
        found = [path for rule in rules for path in rule.in_the_worktree(worktree)]
        return [path for path in found if tool == "Edit" or not _TEMPLATE.fullmatch(path.name)]

    def elsewhere(self, tool: str, opened: Sequence[Path]) -> list[Path]:
        rules = [rule for rule in self.files if rule.tool == tool]
        return [path for rule in rules if rule.base for path in rule.elsewhere(rule.base, opened)]


def rule_about(tool: str, path: Path) -> str:
    """A permission rule for this file, or for this folder and all in it."""
    return f"{tool}(/{_escaped(path)})"


def _escaped(path: Path) -> str:
    # The client reads no escape for `?`, but a wildcard matches itself anyway.
    return re.sub(r"([\[\]\\])", r"\\\1", str(path))


def _covers(base: Path, pattern: str, folder: Path) -> bool:
    """Whether the pattern names `folder`, or one above it."""
    if not folder.is_relative_to(base):
        return False
    return () in remainders([*Path(pattern).parts, "**"], folder.relative_to(base).parts)


def _from_permission(tool: str, pattern: str, anchor: Path, checkout: Path) -> FileRule:
    for prefix, base in (("//", Path("/")), ("~/", Path.home()), ("/", anchor)):
        if pattern.startswith(prefix):
            return FileRule(tool, base, pattern.removeprefix(prefix).lstrip("/"))
    if ".." in Path(pattern).parts:
        return FileRule(tool, checkout, pattern)
    pattern = pattern.removeprefix("./").lstrip("/")
    return FileRule(tool, None, pattern, anywhere="/" not in pattern.removesuffix("/**").rstrip("/"))


def _from_sandbox(tool: str, path: str, anchor: Path) -> FileRule:
    """These paths are written as a shell would take them."""
    if path == "~" or path.startswith("~/"):
        return FileRule(tool, Path.home(), path[1:].lstrip("/"))
    return FileRule(tool, Path("/") if path.startswith("/") else anchor, path.lstrip("/"))


def _moved(rule: FileRule, checkout: Path) -> Iterator[FileRule]:
    """A rule about the checkout, which is hidden, becomes the same rule about the worktree."""
    if rule.base is None:
        yield rule
        return
    tool, base, parts = rule.tool, rule.base, list(Path(rule.pattern).parts)
    while parts and not _MAGIC.search(parts[0]):
        base /= parts.pop(0)
    base = Path(os.path.normpath(base))
    real, rest = Path(os.path.realpath(base)), "/".join(parts)
    if real.is_relative_to(checkout):
        yield FileRule(tool, None, str(Path(glob.escape(str(real.relative_to(checkout))), rest)))
        return
    yield FileRule(tool, base, rest)
    # `Read(../**)` means what is around the project, though to the letter it covers the project too.
    if checkout.is_relative_to(real) and not _covers(real, rest, checkout):
        left = remainders(parts, checkout.relative_to(real).parts)
        yield from (FileRule(tool, None, "/".join(pattern)) for pattern in sorted(left) if pattern)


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
