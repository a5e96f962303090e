"""Sort out what a worker or `setup` left in a worktree."""

import filecmp
import os
import stat
from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass
from pathlib import Path

from launcher.repo.files import behind_link, entries, is_folder, is_placeholder, owner, remove, status
from launcher.repo.git import Git
from launcher.worktrees.inventory import Drift
from launcher.worktrees.switch import disturbed


@dataclass(frozen=True)
class Newcomers:
    files: list[str]
    """The files and links that git would add."""
    ignored: list[str]
    repositories: list[str]
    """The folders among them that have a `.git` of their own."""


@dataclass(frozen=True)
class Harvest:
    tree: str
    stranded: tuple[str, ...]
    stranded_tree: str | None
    """The files that changed inside `stranded`, as ordinary files."""


def newcomers(git: Git, paths: list[str]) -> Newcomers:
    """Sort new entries a level at a time, so that an ignored folder is never entered."""
    found = Newcomers([], [], [])
    while paths:
        # The leading ./ keeps a name that starts with a colon from being read as pathspec magic.
        asked = (f"./{path}" for path in paths)
        ignored = set(git.fields("check-ignore", "--no-index", "-z", "--stdin", stdin=asked, ok=(0, 1)))
        level, paths = paths, []
        for path in level:
            folder, _, name = path.rpartition("/")
            if name == ".git":
                found.repositories.append(folder)
            elif f"./{path}" in ignored:
                found.ignored.append(path)
            elif is_folder(git.cwd / path):
                paths += [f"{path}/{entry.name}" for entry in entries(git.cwd / path)]
            elif not is_placeholder(git.cwd / path):
                found.files.append(path)
    return found


def harvest(
    git: Git, index: Path, drift: Drift, supplies: Container[str], submodules: Collection[str], checkout: Path
) -> Harvest:
    """`index` holds the commit that the worktree was reset to, and is left as it is."""
    # Supplies stay out even if the worker took them off .gitignore: an included file may be a secret.
    added = [path for path in drift.added if owner(path, submodules) or not owner(path, supplies)]
    new = newcomers(git, added)
    apart = {*submodules, *(folder for folder in new.repositories if owner(folder, set(added)))}
    new_files = [path for path in new.files if not (owner(path, apart) and "__pycache__/" in path)]
    edited = [
        path
        for path in drift.damaged
        if owner(path, submodules) and not _same(git.cwd / path, checkout / path)
    ]
    left_out = [*edited, *(path for path in new_files if owner(path, apart))]

    scratch = index.with_suffix(".next")
    for stale in (scratch, Path(f"{scratch}.lock")):
        remove(stale)
    git = git.with_index(scratch)
    stranded_tree = _write_tree(git, left_out) if left_out else None
    remove(scratch)
    os.link(index, scratch)  # git replaces an index, and never writes into one
    tree = _write_tree(git, [*disturbed(git), *(path for path in new_files if not owner(path, apart))])
    remove(scratch)
    return Harvest(tree, tuple(sorted({owner(path, apart) or path for path in left_out})), stranded_tree)


def products(git: Git, drift: Drift, supplies: Collection[str]) -> tuple[set[str], list[str]]:
    """What `setup` made or changed that is to be kept, and what it left that is not."""
    added = [path for path in drift.added if not owner(path, supplies)]
    made = {path for path in (*added, *supplies) if _is_dependency(git.cwd / path)}
    new = newcomers(git, [path for path in added if path not in made])
    made |= {supply for path in (*drift.added, *drift.damaged) if (supply := owner(path, supplies))}
    # Python rewrites bytecode after each edit, which would count as tampering.
    bytecode = {path for path in new.ignored if "__pycache__" in path}
    strays = [*new.files, *bytecode, *(f"{folder}/.git" for folder in new.repositories)]
    return made | (set(new.ignored) - bytecode), strays


def _is_dependency(path: Path) -> bool:
    return path.name == "node_modules" or os.path.isfile(path / "pyvenv.cfg")


def _write_tree(git: Git, paths: Iterable[str]) -> str:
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
    if not all(os.path.isfile(each) and os.access(each, os.R_OK) for each in (ours, theirs)):
        return False
    return os.access(ours, os.X_OK) == os.access(theirs, os.X_OK) and filecmp.cmp(ours, theirs, shallow=False)
