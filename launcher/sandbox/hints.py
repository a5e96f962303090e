"""Tell from a failure's output whether the sandbox caused it, and which line would open the way."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from launcher.repo.files import owner
from launcher.rules.stacks import path_dependencies
from launcher.sandbox.policy import Policy
from launcher.sandbox.sockets import listening_ports
from launcher.sandbox.view import Mode, View, existing
from launcher.wording import counted, listing
from launcher.worktrees.build_output import may_be_test_input
from launcher.worktrees.dependencies.installed import INCLUDE
from launcher.worktrees.layout import Layout

_MOST_HINTS = 3
_LONGEST_LINE = 1000
_MISSING = re.compile(
    r"no such file|not found|ENOENT|does not exist|not an existing|(cannot|can't|could not|couldn't|unable to"
    r"|failed to) (find|open|read|load|access|resolve|stat)|not permitted|FileNotFound|NoSuchFile",
    re.IGNORECASE,
)
_NOT_IMPORTED = re.compile(
    r"(?:No module named|cannot import name|Cannot find module|resolve|resolve import)"
    r""" ['"]([^'"]+)['"]"""
)
_READ_ONLY = re.compile(r"read-only file system|EROFS|not permitted", re.IGNORECASE)
_NO_NETWORK = re.compile(
    r"could(n't| not) resolve host|name resolution|name or service not known|EAI_AGAIN|\bENOTFOUND|dns error"
    r"|unknown ?host|no such host|network is unreachable|ENETUNREACH|dial (tcp|udp)|not opened under"
    r"|tunnel.*(403|failed|unsuccessful)|nodename nor servname",
    re.IGNORECASE,
)
_UNSET = re.compile(r"error|missing|(not|must be) (set|defined|found)|unset|unbound|undefined", re.IGNORECASE)
_REFUSED = re.compile(r"connection refused|ECONNREFUSED|(couldn't|failed to) connect", re.IGNORECASE)
_HOST = re.compile(
    r"""(?:https?://(?:[^/@\s]+@)?|(?:host|lookup|EAI_AGAIN|ENOTFOUND|Exception)[:= '"]+)"""
    r"([a-z\d-]+(?:\.[a-z\d-]+)+)",
    re.IGNORECASE,
)
_PATH = re.compile(r"""(?<=['"`‘])[^'"`‘’\n]+(?=['"`’])|[\w.~@+/-]*[./][\w.@+/-]*\w""")


def _line_that_opens(key: str, value: str | int) -> str:
    setting = f"{key} = [{json.dumps(value, ensure_ascii=False)}]"
    return f"To open it, put `{setting}` under [sandbox] in launch.toml and run `launch trust`."


def _hidden(path: str) -> str:
    return f"The sandbox hides {path}. {_line_that_opens('readable', path)}"


def _ignored(path: str) -> str:
    return f"Git ignores {path}, so worktrees lack it. To copy it in, list it in {INCLUDE}."


@dataclass(frozen=True)
class Hints:
    policy: Policy
    layout: Layout
    view: View

    def about(self, output: str) -> list[str]:
        lines = [line[:_LONGEST_LINE] for line in output.splitlines()]
        hints: list[str] = []
        for line in filter(_MISSING.search, lines):
            hints += self._about_missing_files(line)
        for name in sorted(set(_NOT_IMPORTED.findall(output))):
            hints += self._about_module(name)
        for line in filter(_UNSET.search, lines):
            hints += self._about_variables(line)
        if self.layout.sandboxed:
            for line in filter(_READ_ONLY.search, lines):
                hints += self._about_writing(line)
            hints += self._about_hosts(lines)
            hints += self._about_ports(output)
        return list(dict.fromkeys(hints))[:_MOST_HINTS]

    def about_hidden_neighbours(self, command: str, output: str) -> list[str]:
        """For the folders beside the checkout that a check needs. No worker could make up for one."""
        needed = [*path_dependencies(self.policy.repo.root, command), *self._missed_neighbours(output)]
        names = {self._as_written(path) for path in needed if self._is_hidden(path)}
        return [_hidden(name) for name in sorted(names)]

    def about_skipped_tests(self, skipped: int) -> list[str]:
        """Tests often skip themselves for want of a generated file that git ignores."""
        absent = self._absent_inputs()
        if not absent:
            return []
        return [
            f"{counted(skipped, 'test')} skipped. If they need what git ignores "
            f"({listing(absent, 3)}), list that in {INCLUDE}"
        ]

    def _missed_neighbours(self, output: str) -> Iterator[Path]:
        """What a command looked for beside its worktree, and did not find."""
        slot, home = str(self.layout.seen(self.layout.slot)), str(self.layout.seen(self.layout.home))
        for line in filter(_MISSING.search, output.splitlines()):
            for word in _PATH.findall(line[:_LONGEST_LINE]):
                if word.startswith(("../", slot)) and not word.startswith(home):
                    yield self._at_home(word)

    def _absent_inputs(self) -> list[str]:
        """What git ignores in the checkout and the worktree lacks, but for caches and clutter."""
        checkout, worktree = self.policy.repo.root, self.layout.worktree
        ignored = sorted(self.policy.dependencies.last_found().ignored)
        absent = [path for path in ignored if not os.path.lexists(worktree / path)]
        return [path for path in absent if may_be_test_input(checkout, path)]

    def _about_module(self, name: str) -> Iterator[str]:
        """Generated code and compiled extensions are imported by a name, which is no path."""
        parts = re.split(r"[./]", name)
        for path in self._absent_inputs():
            if os.path.basename(path).partition(".")[0] in parts:
                yield _ignored(path)

    def _is_hidden(self, path: Path) -> bool:
        real = existing(path)
        return real is not None and not self.view.shows(real) and self.policy.could_open(real)

    def _about_missing_files(self, line: str) -> Iterator[str]:
        checkout, ignored = self.policy.repo.root, self.policy.dependencies.last_found().ignored
        for path in map(self._at_home, _PATH.findall(line)):
            if checkout in path.parents and path.exists():
                name = str(path.relative_to(checkout))
                if owner(name, ignored) and not os.path.lexists(self.layout.worktree / name):
                    yield _ignored(name)
            elif self._is_hidden(path):
                yield _hidden(self._as_written(path))

    def _about_writing(self, line: str) -> Iterator[str]:
        for path in map(self._at_home, _PATH.findall(line)):
            folder = next(each for each in (path, *path.parents) if os.path.isdir(each))
            if self.view.mode_of(folder.resolve()) is not Mode.WRITABLE and self.policy.could_open(folder):
                shown = self._as_written(folder)
                yield f"The sandbox lets nothing write to {shown}. {_line_that_opens('writable', shown)}"

    def _about_hosts(self, lines: list[str]) -> Iterator[str]:
        failures = [number for number, line in enumerate(lines) if _NO_NETWORK.search(line)]
        if not failures:
            return
        nearby = "\n".join(lines[max(failures[0] - 8, 0) : failures[-1] + 3])
        named = [host for host in _HOST.findall(nearby) if not host.startswith("127.")]
        closed = [host for host in named if not self.policy.reachable.admit(host, 443)]
        for host in closed:
            yield f"The sandbox has no way to {host}. {_line_that_opens('hosts', host)}"
        if not named:
            yield f"The sandbox has no network. {_line_that_opens('hosts', 'HOST')}"

    def _about_ports(self, output: str) -> Iterator[str]:
        if not _REFUSED.search(output):
            return
        named = {int(port) for port in re.findall(r"(?:[:,] ?|port[ =])(\d{2,5})\b", output)}
        for port in sorted(named & listening_ports() - set(self.policy.access.local_ports)):
            yield f"The sandbox has no way to port {port}. {_line_that_opens('local_ports', port)}"

    def _about_variables(self, line: str) -> Iterator[str]:
        for name in sorted(self.policy.withheld.intersection(re.findall(r"\w+", line))):
            yield f"{name} looks like a secret, so the sandbox withholds it. Set a dummy in the command."

    def _at_home(self, word: str) -> Path:
        """The path as it would have been, had the command run in the checkout."""
        layout, checkout = self.layout, self.policy.repo.root
        path = Path(os.path.normpath(checkout / os.path.expanduser(word)))
        places = {layout.home: Path.home(), layout.worktree: checkout, layout.slot: checkout.parent}
        for ours, theirs in places.items():
            if path.is_relative_to(layout.seen(ours)):
                return theirs / path.relative_to(layout.seen(ours))
        return path

    def _as_written(self, path: Path) -> str:
        """A neighbour of the checkout is opened whole. The line should suit the user's colleagues too."""
        above, home = self.policy.repo.root.parent, Path.home()
        if above in path.parents:
            name = path.relative_to(above).parts[0]
            if not name.startswith(".") and self.policy.could_open(above / name):
                return f"../{name}"
        return f"~/{path.relative_to(home)}" if home in path.parents else str(path)
