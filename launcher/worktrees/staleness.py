"""Decide when an old build may be reused. A stale build must never decide a verdict.

Cargo, CMake and Ninja know which files each product was made from, so a newer file is enough to have it
rebuilt. They do not know what a project's own build script reads. Of any other build, a hand-written
Makefile for one, nothing is assumed.
"""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from launcher.repo.files import lineage
from launcher.repo.git import Git
from launcher.worktrees.contents import MANIFEST

_MARKS_OF_TRACKING = (".rustc_info.json", "CMakeCache.txt", "build.ninja")
_DESCRIBES_THE_BUILD = re.compile(
    r"""(^|/)(
        (GNU)?[Mm]akefile[^/]* | CMakeLists\.txt | CMake\w*Presets\.json | meson\.(build|options)
        | configure[^/]* | [jt]sconfig[^/]*\.json | \.git(ignore|attributes|modules) | [^/]*\.(mk|cmake)
    )$""",
    re.VERBOSE,
)
_PROSE = (".md", ".rst", ".adoc")
_COMPILED_ALONE = (".c", ".cc", ".cpp", ".cxx", ".m", ".java", ".kt", ".scala", ".ts", ".tsx")
_COMPILED_WITH_OTHERS = (".h", ".hh", ".hpp", ".hxx", ".rs")

_INCLUDED = (".h", ".hh", ".hpp", ".hxx", ".inc", ".in")
_HAND_WRITTEN_RULES = re.compile(r"(^|/)((GNU)?[Mm]akefile[^/]*|[^/]*\.mk|build[^/]*\.(sh|py))$")
_SCRIPTS = (".sh", ".py", ".pl", ".rb", ".js")
_WORD = re.compile(r"[\w-]+|(?<![\w$.])\*(?![\w.])")  # or a glob that matches every name
_CRATE_ROOTS = ("src/lib.rs", "src/main.rs")


@dataclass(frozen=True)
class Difference:
    """How a worktree's files differ from those that were built."""

    added: list[str]
    modified: list[str]
    deleted: list[str]

    @classmethod
    def between(cls, built: dict[str, str], present: dict[str, str]) -> "Difference":
        """Each maps a path to the version of its content."""
        modified = [path for path, version in present.items() if built.get(path, version) != version]
        return cls([*present.keys() - built.keys()], modified, [*built.keys() - present.keys()])

    @property
    def written(self) -> list[str]:
        return [*self.added, *self.modified]

    @property
    def sources(self) -> list[str]:
        return [path for path in self.written if path.endswith(_COMPILED_ALONE)]

    @property
    def has_data(self) -> bool:
        """Whether a file was written that only a project's own rule would read."""
        return any(not path.endswith(_COMPILED_ALONE + _COMPILED_WITH_OTHERS) for path in self.written)

    def unnamed_readers(self, paths: Iterable[str]) -> list[str]:
        """Those of `paths` that may read or list a changed file without telling their tool."""
        scripts, crates = set(), set()
        if self.added or self.deleted or self.has_data:
            scripts |= {"CMakeLists.txt", "meson.build"}
        for path in self.written:
            if not path.endswith(".rs"):
                scripts.add("build.rs")
                # A macro such as `sqlx::migrate!` reads files from its crate's folder.
                crates |= {
                    str(folder / root) for folder in PurePosixPath(path).parents for root in _CRATE_ROOTS
                }
        return [path for path in paths if path in crates or path.rpartition("/")[2] in scripts]

    def spoils_every_build(self, given_tests: Collection[str]) -> bool:
        """No tool removes what it made from a file or a rule that is gone, and a test might run just that."""
        redescribed = any(_DESCRIBES_THE_BUILD.search(path) or MANIFEST.search(path) for path in self.written)
        return redescribed or any(not path.endswith(_PROSE) for path in set(self.deleted) - set(given_tests))

    def spoils_an_unknown_build(self, words_of_its_rules: Collection[str]) -> bool:
        """A header or a data file may be an input that no rule names."""
        edited = [path for path in self.modified if not path.endswith(_COMPILED_ALONE + _PROSE)]
        if self.deleted or edited or any(path.endswith(_INCLUDED) for path in self.added):
            return True
        # No source includes a new data file or a README. Only a rule could find it.
        others = set(self.written) - set(self.sources)
        return any(word in words_of_its_rules for path in others for word in _words_that_find(path))

    def was_compiled(self, products: Iterable[str]) -> bool:
        """Whether each changed source file has a product of its own among these, as `a.c` has `a.o`."""
        stems = {_stem(product) for product in products}
        return all(_stem(path) in stems for path in self.sources)


def tracks_its_inputs(root: Path, output: str) -> bool:
    folders = [root / folder for folder in lineage(output)]
    folders += [file.parent for file in (root / output).glob("*/CMakeCache.txt")]  # as in build/debug
    return any(os.path.exists(folder / mark) for folder in folders for mark in _MARKS_OF_TRACKING)


def has_custom_rules(git: Git) -> bool:
    """Whether CMake or Meson runs commands of the project's own, which may not name all their inputs."""
    descriptions = ("*CMakeLists.txt", "*.cmake", "*meson.build")
    rule = "add_custom_command|(^|[^_])custom_target"
    return bool(git.run("grep", "--cached", "-liE", rule, "--", *descriptions, ok=(0, 1)))


def words_of_the_rules(root: Path, files: Collection[str]) -> list[str]:
    """Every word in the Makefiles among `files`, and in the scripts that those name."""
    rules = _text_of(root, filter(_HAND_WRITTEN_RULES.search, files))
    scripts = [path for path in files if path.endswith(_SCRIPTS) and PurePosixPath(path).name in rules]
    return sorted(set(_WORD.findall(f"{rules}\n{_text_of(root, scripts)}")))


def _text_of(root: Path, paths: Iterable[str]) -> str:
    files = (root / path for path in paths)
    return "\n".join(file.read_text(errors="replace") for file in files if file.is_file())


def _words_that_find(path: str) -> list[str]:
    """A rule that reads this file has to name its kind or a folder of it, or else to list all files."""
    *folders, name = path.split("/")
    return [*folders, name.rpartition(".")[2], "*", "find"]


def written_since(root: Path, outputs: Collection[str], time_ns: int) -> list[str]:
    files = [root / output for output in outputs]
    files += [
        Path(folder, name) for each in outputs for folder, _, names in os.walk(root / each) for name in names
    ]
    return [str(file) for file in files if file.is_file() and file.stat().st_mtime_ns >= time_ns]


def _stem(path: str) -> str:
    return PurePosixPath(path).name.partition(".")[0]
