"""Record the user's working tree as a commit, touching neither their index nor their branch."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from launcher.repo.commits import commit_tree, resolve, tree_of
from launcher.repo.files import explained, is_placeholder, owner
from launcher.repo.git import Git, Repo


@dataclass(frozen=True)
class Base:
    commit: str
    """Equal to `head` exactly when the working tree was clean."""
    head: str | None
    """None before the first commit."""
    branch: str | None
    """None on a detached HEAD."""


def snapshot(repo: Repo) -> Base:
    """The working tree, with uncommitted edits and untracked files that are not ignored."""
    with staged(repo) as (base, _):
        return base


@contextmanager
def staged(repo: Repo) -> Iterator[tuple[Base, Git]]:
    """A snapshot, and a git whose private index holds it."""
    head = resolve(repo, "HEAD")
    branch = repo.git("branch", "--show-current") or None
    with explained(repo.root), TemporaryDirectory(prefix="launch-index-") as scratch:
        index = Path(scratch, "index")
        # The copy spares hashing every file. It keeps its time, by which git knows what it cannot trust.
        with suppress(FileNotFoundError):
            shutil.copy2(repo.root / repo.git("rev-parse", "--git-path", "index"), index)
        git = Git(repo.root).with_index(index)
        git.run("add", "--update")
        if untracked := _untracked(git):
            git.fields("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=untracked)
        tree = git.text("write-tree")
        if head and tree == tree_of(repo, head):
            yield Base(head, head, branch), git
        else:
            yield Base(commit_tree(repo, tree, head, "Snapshot of the working tree"), head, branch), git


def _untracked(git: Git) -> list[str]:
    """New files, without nested repositories and without dependencies that nobody thought to ignore."""
    paths = git.fields("ls-files", "-z", "--others", "--exclude-standard", "--exclude=node_modules")
    # A virtual environment is listed by its files or, if it is a link, by itself.
    venvs = {
        folder
        for folder in (path.removesuffix("/pyvenv.cfg") for path in paths)
        if all(os.path.lexists(f"{git.cwd}/{folder}/{mark}") for mark in ("pyvenv.cfg", "bin/python"))
    }
    return [
        path
        for path in paths
        if not (path.endswith("/") or owner(path, venvs) or is_placeholder(git.cwd / path))
    ]
