"""Make, compare and merge commits, without a working tree or an index."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, cast

from launcher.repo.git import Git, GitError, Repo

# These commits never reach a branch: `land` makes them again in the user's name.
_IDENTITY = {
    "GIT_AUTHOR_NAME": "launch",
    "GIT_AUTHOR_EMAIL": "launch@localhost",
    "GIT_COMMITTER_NAME": "launch",
    "GIT_COMMITTER_EMAIL": "launch@localhost",
}
_MARKER = "^(<{7,}|>{7,}) .*"
_COMPARE = ("diff-tree", "-r", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")


@dataclass(frozen=True)
class Change:
    status: Literal["A", "M", "D"]
    path: str


@dataclass(frozen=True)
class Entry:
    """A file as a tree holds it."""

    mode: str
    blob: str

    @property
    def is_file(self) -> bool:
        """Not a link or a submodule."""
        return self.mode in ("100644", "100755")


@dataclass(frozen=True)
class Merged:
    tree: str
    conflicts: tuple[str, ...]
    """The files that did not merge. In `tree`, text files among them hold conflict markers."""


def commit_tree(repo: Repo, tree_ish: str, parent: str | None, message: str) -> str:
    """An unsigned commit in launch's own name."""
    return write_commit(Git(repo.root, _IDENTITY), tree_ish, parent, message, sign=False)


def write_commit(git: Git, tree_ish: str, parent: str | None, message: str, *, sign: bool) -> str:
    return git.configured("i18n.commitEncoding=UTF-8").text(
        "commit-tree",
        "--gpg-sign" if sign else "--no-gpg-sign",
        *(("-p", parent) if parent else ()),
        f"{tree_ish}^{{tree}}",
        stdin=message.replace("\0", "").rstrip().encode(errors="replace") + b"\n",
    )


def tree_of(repo: Repo, commit: str) -> str:
    return repo.git("rev-parse", "--verify", f"{commit}^{{tree}}")


def empty_tree(repo: Repo) -> str:
    return repo.git("mktree")


def resolve(repo: Repo, name: str) -> str | None:
    return (
        Git(repo.root).text("rev-parse", "--quiet", "--verify", "--end-of-options", name, ok=(0, 1)) or None
    )


def is_ancestor(repo: Repo, older: str, newer: str) -> bool:
    return older == newer or repo.query("merge-base", "--is-ancestor", older, newer) is not None


def changes(repo: Repo, old: str, new: str) -> list[Change]:
    """Every file that differs. A rename is a deletion and an addition."""
    return _changes(repo, old, new)


def _changes(repo: Repo, *args: str) -> list[Change]:
    fields = Git(repo.root).fields(*_COMPARE, "-z", "--name-status", "--no-renames", *args, "--")
    return [
        Change(cast(Literal["A", "D"], status) if status in "AD" else "M", path)
        for status, path in zip(fields[::2], fields[1::2], strict=True)
    ]


def diff(repo: Repo, old: str, new: str) -> str:
    """A patch for a person or a model to read."""
    return patch(repo, old, new).decode(errors="replace")


def patch(repo: Repo, old: str, new: str, *, stat: bool = False) -> bytes:
    git = Git(repo.root).configured("core.quotePath=false")
    return git.run(*_COMPARE, "--stat" if stat else "--patch", "--find-renames", old, new, "--")


def merge(repo: Repo, base: str, ours: str, theirs: str) -> Merged:
    """Apply what changed from `base` to `theirs` onto `ours`, whatever their histories are."""
    if base == ours:
        return Merged(tree_of(repo, theirs), ())
    # merge-tree has no --merge-base before git 2.40, so give it a history with only that base.
    root = commit_tree(repo, base, None, "base")
    sides = commit_tree(repo, ours, root, "ours"), commit_tree(repo, theirs, root, "theirs")
    # A guessed directory rename would move a unit's new file out of its `paths`.
    git = Git(repo.root).configured("merge.directoryRenames=false")
    fields = git.fields("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", *sides, ok=(0, 1))
    if not fields:
        raise GitError(f"git could not merge {theirs} into {ours}. Check the repository with `git fsck`.")
    # Where a file meets a folder, git moves the file aside and appends its side's name.
    conflicts = (path.removesuffix(f"~{sides[0]}").removesuffix(f"~{sides[1]}") for path in fields[1:])
    return Merged(fields[0], tuple(dict.fromkeys(conflicts)))


def merge_preferring(repo: Repo, base: str, ours: str, theirs: str, preferred: str) -> Merged:
    """A merge in which each file that conflicts is taken whole from `preferred`."""
    merged = merge(repo, base, ours, theirs)
    if not merged.conflicts:
        return merged
    tree = with_entries(repo, merged.tree, entries_at(repo, preferred, merged.conflicts))
    return Merged(tree, merged.conflicts)


def with_markers(repo: Repo, old: str, new: str) -> list[str]:
    """The files in which `new` has conflict markers that `old` lacks."""

    def markers(commit: str, path: str) -> Counter[str]:
        text = repo.git("cat-file", "blob", f"{commit}:{path}")
        return Counter(match[0].rstrip() for match in re.finditer(_MARKER, text, re.MULTILINE))

    suspects = _changes(repo, "--text", f"-G{_MARKER}", old, new)
    # Markers that left with a deleted file may come back under its new name.
    moved = sum((markers(old, each.path) for each in suspects if each.status == "D"), Counter[str]())
    return [
        each.path
        for each in suspects
        if each.status != "D"
        and markers(new, each.path) - (moved if each.status == "A" else markers(old, each.path))
    ]


def entries_at(repo: Repo, tree_ish: str, paths: Collection[str]) -> dict[str, Entry | None]:
    """What the tree holds at each path; None where it has no file."""
    found: dict[str, Entry | None] = dict.fromkeys(paths)
    for row in Git(repo.root).fields("ls-tree", "-r", "-z", "--full-tree", tree_ish) if paths else ():
        about, _, path = row.partition("\t")
        if path in found:
            mode, _, blob = about.split()
            found[path] = Entry(mode, blob)
    return found


def with_entries(repo: Repo, tree_ish: str, entries: Mapping[str, Entry | None]) -> str:
    """The tree with these files put in or, for None, taken out."""
    if not entries:
        return tree_of(repo, tree_ish)
    with TemporaryDirectory(prefix="launch-index-") as scratch:
        git = Git(repo.root).with_index(Path(scratch, "index"))
        git.run("read-tree", "--no-sparse-checkout", tree_ish)
        no_blob = "0" * len(tree_of(repo, tree_ish))
        removed = [f"0 {no_blob}\t{path}" for path, entry in entries.items() if entry is None]
        added = [f"{entry.mode} {entry.blob}\t{path}" for path, entry in entries.items() if entry]
        git.fields("update-index", "-z", "--index-info", stdin=[*removed, *added])
        return git.text("write-tree")


def timeless_commit(repo: Repo, tree_ish: str, parent: str, message: str) -> str:
    """A commit that has the same id whenever it is made."""
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2000-01-01T00:00:00Z")
    return write_commit(Git(repo.root, _IDENTITY | dates), tree_ish, parent, message, sign=False)


def files_in(repo: Repo, tree_ish: str) -> list[str]:
    return Git(repo.root).fields("ls-tree", "-r", "-z", "--full-tree", "--name-only", tree_ish)


def changed_lines(repo: Repo, old: str, new: str) -> str:
    """The name of each file that differs, and under it the lines that were removed and added."""
    git = Git(repo.root).configured("core.quotePath=false")
    text = git.run(*_COMPARE, "--unified=0", "--no-prefix", old, new, "--").decode(errors="replace")
    shown = []
    for file in re.split(r"^diff --git ", text, flags=re.MULTILINE)[1:]:
        header, _, hunks = file.partition("\n@@")
        names = header.split("\n")[0]  # the same name twice
        shown.append(f"{names[: len(names) // 2]}:")
        shown += [line for line in hunks.split("\n") if line.startswith(("+", "-"))]
    return "\n".join(shown)
