"""Move a worktree's tracked files to another commit.

`git read-tree --reset -u` would do, but it walks every tree of the commit, which doubles the time.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from launcher.repo.files import behind_link, prune, remove
from launcher.repo.git import Git

_ABSENT, _SUBMODULE = "000000", "160000"
_SAMPLE_BYTES = 2**20


@dataclass(frozen=True)
class Step:
    """One path that differs between two commits."""

    path: str
    old_mode: str
    mode: str
    blob: str

    @property
    def is_submodule(self) -> bool:
        return _SUBMODULE in (self.old_mode, self.mode)


def steps_between(git: Git, old: str, new: str) -> list[Step]:
    if old == new:
        return []
    fields = git.fields("diff-tree", "-r", "-z", "--ignore-submodules=none", old, new, "--")
    rows = ((path, *about.lstrip(":").split()) for about, path in zip(fields[::2], fields[1::2], strict=True))
    return [Step(path, old_mode, mode, blob) for path, old_mode, mode, _, blob, _ in rows]


def disturbed(git: Git) -> list[str]:
    """The tracked files that may differ from the index. This is the one look at every file."""
    return git.fields("diff-files", "-z", "--name-only", "--ignore-submodules=all")


def has_crlf(file: Path) -> bool:
    if file.is_symlink() or not file.is_file():
        return False
    with file.open("rb") as opened:
        return b"\r\n" in opened.read(_SAMPLE_BYTES)


def switch(git: Git, steps: Sequence[Step] = ()) -> list[str]:
    """Take the steps, and restore each file that was disturbed. Returns the files that it wrote.

    Untracked entries must be gone already.
    """
    if steps:
        deleted = [step for step in steps if step.mode == _ABSENT]
        ordered = [*deleted, *(step for step in steps if step.mode != _ABSENT)]  # deletions make way
        rows = (f"{step.mode} {step.blob}\t{step.path}" for step in ordered)
        git.fields("update-index", "-z", "--index-info", stdin=rows)
        for step in deleted:
            remove(git.cwd / step.path)
        prune(git.cwd, (step.path for step in deleted))
    if paths := disturbed(git):
        # git would keep a file that has the right contents, whatever its permissions.
        for path in (path for path in paths if not behind_link(git.cwd, path)):
            remove(git.cwd / path)
        git.fields("checkout-index", "--force", "--index", "-z", "--stdin", stdin=paths)
    return paths
