"""The instruction files that a lead's client loads, and a restricted one does not."""

import os
import re
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from launcher import globs
from launcher.client.user_settings import came_with_the_clone, config_dir
from launcher.rules import frontmatter
from launcher.rules.files import Problem, loose_file

_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_IMPORT = re.compile(r"(?<!\S)@([\w~./-][^\s`]*)")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_DEEPEST_IMPORT = 5
_LONGEST_CONTEXT = 9_000  # The client cuts what a hook adds at 10,000 characters.


class Instructions:
    """For one session: each file is given once."""

    def __init__(self, checkout: Path, worktree: Path, cwd: Path, is_visible: Callable[[Path], bool]) -> None:
        """The worker finds `worktree` at `cwd`, and must learn nothing of a hidden file there."""
        self._checkout, self._worktree, self._cwd, self._is_visible = checkout, worktree, cwd, is_visible
        self._given_at_the_start: set[Path] = set()
        self._given: set[Path] = set()
        self._lock = threading.Lock()
        # The client falls back on AGENTS.md in a project that has no CLAUDE.md at its top.
        has_claude_md = any((worktree / name).exists() for name in _CLAUDE_FILES[:2])
        self._names = _CLAUDE_FILES if has_claude_md else (*_CLAUDE_FILES, "AGENTS.md")
        rules = [*config_dir().glob("rules/**/*.md"), *worktree.glob(".claude/rules/**/*.md")]
        self._rules = {rule: _paths_of(rule) for rule in sorted(rules) if self._may_load(rule, source=rule)}

    def at_the_start(self) -> str:
        """The user's own instructions, those above the checkout, and the project's general ones."""
        files = [config_dir() / "CLAUDE.md"]
        files += [folder / name for folder in reversed(self._checkout.parents) for name in _CLAUDE_FILES]
        files += [self._worktree / name for name in self._names]
        files += [rule for rule, paths in self._rules.items() if not paths]
        local = self._checkout / "CLAUDE.local.md"
        if local.exists() and not came_with_the_clone(local, self._checkout):
            files.append(local)
        texts = [text for file in files for text in self._load(file, source=file)]
        self._given_at_the_start = set(self._given)
        return "\n\n".join(texts)

    def on_touching(self, path: str) -> str:
        """What newly applies, now that the worker has read or edited this file."""
        touched = self.in_the_worktree(path)
        if touched is None or {"node_modules", "site-packages"} & set(touched.parts):
            return ""
        folders = [self._worktree / folder for folder in reversed(touched.parents[:-1])]
        files = [folder / name for folder in folders for name in self._names]
        files += [
            rule for rule, paths in self._rules.items() if any(_covers(each, touched) for each in paths)
        ]
        context = ""
        with self._lock:
            for file in files:
                text = "\n\n".join(self._load(file, source=file))
                if text and self._worktree in file.parents and len(context + text) > _LONGEST_CONTEXT:
                    text = f"Read {self._shown(file)} before you go on: its instructions apply to this file."
                context += f"{text}\n\n" if text else ""
        return context.strip()

    def forget(self) -> None:
        """Compaction drops what hooks have added."""
        self._given = set(self._given_at_the_start)

    def in_the_worktree(self, path: str) -> Path | None:
        """A path that the worker gave, from the worktree's root; None if it leads elsewhere."""
        seen = Path(os.path.normpath(self._cwd / path))
        if not seen.is_relative_to(self._cwd):
            return None
        relative = seen.relative_to(self._cwd)
        return relative if _is_within(self._worktree / relative, self._worktree) else None

    def _may_load(self, file: Path, source: Path) -> bool:
        """`source` is the file that imports it, or itself. One that a worker can write must stay inside."""
        if self._worktree not in source.parents:
            return True
        return _is_within(file, self._worktree) and self._is_visible(Path(os.path.realpath(file)))

    def _load(self, file: Path, source: Path, depth: int = 0) -> Iterator[str]:
        """The file, and what it imports."""
        if file in self._given or depth > _DEEPEST_IMPORT:
            return
        if not (os.path.isfile(file) and self._may_load(file, source)):
            return
        self._given |= {file, file.resolve()}  # CLAUDE.md is often a link to AGENTS.md
        body = frontmatter.split(loose_file(file)).body.strip()
        yield f"Contents of {self._shown(file)} (instructions that you must follow):\n\n{body}"
        for name in _IMPORT.findall(_CODE.sub("", body)):
            imported = Path(os.path.normpath(file.parent / os.path.expanduser(name)))
            yield from self._load(imported, source, depth + 1)

    def _shown(self, file: Path) -> Path:
        return self._cwd / file.relative_to(self._worktree) if self._worktree in file.parents else file


def _is_within(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(folder)


def _paths_of(rule: Path) -> list[str]:
    """The globs of the files that a rule is for. One with none is for all."""
    try:
        header = frontmatter.fields(str(rule), frontmatter.split(loose_file(rule)).header or "")
    except Problem:
        return []
    paths = header.get("paths") or []
    listed = paths if isinstance(paths, list) else re.split(r",(?![^{]*})", str(paths))
    return [glob for each in listed for glob in _expand_braces(str(each).strip())]


def _expand_braces(pattern: str) -> list[str]:
    if not (braces := re.search(r"\{([^{}]*)\}", pattern)):
        return [pattern]
    before, after = pattern[: braces.start()], pattern[braces.end() :]
    return [each for choice in braces[1].split(",") for each in _expand_braces(before + choice + after)]


def _covers(pattern: str, path: Path) -> bool:
    """As in .gitignore, a bare name matches at any depth."""
    anchored = "/" in pattern.rstrip("/")
    return globs.matches(pattern.lstrip("/") if anchored else f"**/{pattern}", str(path))
