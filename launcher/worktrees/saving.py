"""Sort out what a worker or `setup` left in a worktree."""

import filecmp
import os
import stat
from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from launcher.repo.files import behind_link, entries, is_folder, is_placeholder, owner, remove, status
from launcher.repo.git import Git
from launcher.worktrees.build_output import is_compiled, is_huge, is_regenerable, sources_among
from launcher.worktrees.inventory import Drift
from launcher.worktrees.switch import disturbed


@dataclass(frozen=True)
class NewEntries:
    files: list[str]
    """The files and links that git would add, without `regenerable`."""
    ignored: list[str]
    regenerable: list[str]
    """Installed packages, caches and build folders that nobody thought to ignore."""
    repositories: list[str]
    """The folders that have a `.git` of their own."""


@dataclass(frozen=True)
class Changes:
    """What a worker did, sorted by where each part is to be kept."""

    to_commit: list[str]
    stranded: list[str]
    """Files in submodules and nested repositories, which the commit cannot carry."""
    stranded_in: list[str]
    """Those submodules and repositories."""
    set_aside: list[str]
    """Huge or compiled files. They do not belong in the commit, but may be hard to make again."""
    regenerable: list[str]
    ignored_sources: list[str]


def sort_new_entries(git: Git, paths: list[str]) -> NewEntries:
    """Go a level at a time, so that an ignored folder is never entered."""
    found = NewEntries([], [], [], [])
    while paths:
        # The leading ./ keeps a name that starts with a colon from being read as pathspec magic.
        asked = (f"./{path}" for path in paths)
        ignored = set(git.fields("check-ignore", "--no-index", "-z", "--stdin", stdin=asked, ok=(0, 1)))
        level, paths = paths, []
        for path in level:
            folder, _, name = path.rpartition("/")
            if name == ".git":
                found.repositories.append(folder)
            elif f"./{path}" in ignored or _ignores_itself(git.cwd, path):
                found.ignored.append(path)
            elif is_regenerable(git.cwd, path):
                found.regenerable.append(path)
            elif is_folder(git.cwd / path):
                paths += [f"{path}/{entry.name}" for entry in entries(git.cwd / path)]
            elif not is_placeholder(git.cwd / path):
                found.files.append(path)
    return found


def _ignores_itself(root: Path, path: str) -> bool:
    """Many tools put a .gitignore of `*` in the folder that they make."""
    rules = root / path / ".gitignore"
    return is_regenerable(root, path) and rules.is_file() and b"*" in rules.read_bytes().split()


def find_changes(
    git: Git, drift: Drift, extras: Container[str], submodules: Collection[str], checkout: Path
) -> Changes:
    """`git` has the index of the commit that the worktree was reset to."""
    # Extras stay out even if the worker took them off .gitignore: an included file may be a secret.
    added = [path for path in drift.added if owner(path, submodules) or not owner(path, extras)]
    new = sort_new_entries(git, added)
    repositories = {*submodules, *(folder for folder in new.repositories if owner(folder, set(added)))}

    def ours(paths: list[str]) -> list[str]:
        return [path for path in paths if not owner(path, repositories)]

    stranded = [path for path in new.files if owner(path, repositories)]
    for path in drift.damaged:
        if owner(path, submodules) and not _same(git.cwd / path, checkout / path):
            stranded.append(path)
    set_aside = _unfit_for_history(git, ours(new.files))
    return Changes(
        to_commit=[*_edited(git), *(set(ours(new.files)) - set(set_aside))],
        stranded=stranded,
        stranded_in=sorted({owner(path, repositories) or path for path in stranded}),
        set_aside=set_aside,
        regenerable=ours(new.regenerable),
        ignored_sources=sources_among(git.cwd, ours(new.ignored)),
    )


def _edited(git: Git) -> list[str]:
    """The tracked files that differ from what a checkout writes.

    Comparing as git does would charge a worker with a file that was stored before .gitattributes came.
    """
    suspects = disturbed(git)
    if not suspects:
        return []
    with TemporaryDirectory(dir=git.cwd.parent) as pristine:
        git.fields("checkout-index", f"--prefix={pristine}/", "-z", "--stdin", stdin=suspects)
        return [
            path
            for path in suspects
            if behind_link(git.cwd, path) or not _same(git.cwd / path, Path(pristine, path))
        ]


def _unfit_for_history(git: Git, new_files: list[str]) -> list[str]:
    suspects = [path for path in new_files if is_huge(git.cwd / path) or is_compiled(git.cwd, path)]
    if not suspects:
        return []
    answers = git.fields("check-attr", "-z", "--stdin", "filter", stdin=suspects)
    return [path for path, its_filter in zip(suspects, answers[2::3], strict=True) if its_filter != "lfs"]


def products(git: Git, drift: Drift, extras: Collection[str]) -> tuple[set[str], list[str]]:
    """What `setup` made or changed that is to be kept, and what it left that is not."""
    added = [path for path in drift.added if not owner(path, extras)]
    made = {path for path in (*added, *extras) if _is_dependency(git.cwd / path)}
    new = sort_new_entries(git, [path for path in added if path not in made])
    made |= {extra for path in (*drift.added, *drift.damaged) if (extra := owner(path, extras))}
    # Python rewrites bytecode after each edit, which would count as tampering.
    bytecode = {path for path in new.ignored if "__pycache__" in path}
    strays = [*new.files, *new.regenerable, *bytecode, *(f"{folder}/.git" for folder in new.repositories)]
    return made | (set(new.ignored) - bytecode), strays


def _is_dependency(path: Path) -> bool:
    return path.name == "node_modules" or os.path.isfile(path / "pyvenv.cfg")


def write_tree(git: Git, scratch: Path, paths: Iterable[str], on_top_of: Path | None = None) -> str:
    """A tree with these files as they are now, and the rest from the index `on_top_of`."""
    for stale in (scratch, Path(f"{scratch}.lock")):
        remove(stale)
    if on_top_of:
        os.link(on_top_of, scratch)  # git replaces an index, and never writes into one
    git = git.with_index(scratch)
    # Not `git add`, which scans the tree again and runs git inside nested repositories, with their config.
    storable = {path: _make_storable(git.cwd, path) for path in paths}
    if gone := [path for path, there in storable.items() if not there]:
        git.fields("update-index", "--force-remove", "-z", "--stdin", stdin=gone)
    if present := [path for path, there in storable.items() if there]:
        git.fields("update-index", "--add", "--replace", "-z", "--stdin", stdin=present)
    return git.text("write-tree")


def _make_storable(root: Path, path: str) -> bool:
    """Whether git can store what is at `path`. A file that was made unreadable is made readable."""
    if behind_link(root, path) or not (found := status(root / path)):
        return False
    if stat.S_ISREG(found.st_mode) and not found.st_mode & stat.S_IRUSR:
        os.chmod(root / path, stat.S_IMODE(found.st_mode) | stat.S_IRUSR)
    return stat.S_ISREG(found.st_mode) or stat.S_ISLNK(found.st_mode)


def _same(ours: Path, theirs: Path) -> bool:
    """Whether a file was only touched, or written again as it was."""
    if ours.is_symlink() or theirs.is_symlink():
        return ours.is_symlink() and theirs.is_symlink() and ours.readlink() == theirs.readlink()
    if not all(os.path.isfile(each) and os.access(each, os.R_OK) for each in (ours, theirs)):
        return False
    return os.access(ours, os.X_OK) == os.access(theirs, os.X_OK) and filecmp.cmp(ours, theirs, shallow=False)
