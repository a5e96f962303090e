"""Fill a worktree's submodule folders from the checkout's own clones, with no network."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from launcher.repo.git import Git
from launcher.worktrees.extras import Extra
from launcher.worktrees.safe_git import safe_git


def gitlinks(git: Git, commit: str) -> dict[str, str]:
    """The commit of each submodule, by path."""
    rows = (row.partition("\t") for row in git.fields("ls-tree", "-r", "-d", "-z", commit))
    return {path: about.split()[2] for about, _, path in rows if about.startswith("160000")}


def submodule(checkout: Path, path: str, commit: str) -> Extra:
    clone = checkout / path
    return Extra(path, f"{commit} {(clone / '.git').exists()}", partial(_fill, clone, commit))


def _fill(clone: Path, commit: str, target: Path) -> None:
    """Files only: with no `.git` there, nothing in the worktree leads to the user's clone."""
    target.mkdir(exist_ok=True)
    if not (clone / ".git").exists() or not Git(clone).run("cat-file", "-t", commit, ok=(0, 128)):
        return
    with TemporaryDirectory(prefix="launch-index-") as scratch:
        git = safe_git(clone / ".git", target).with_index(Path(scratch, "index"))
        git.run("read-tree", "--reset", "-u", commit)
    for path, inner in gitlinks(git, commit).items():
        _fill(clone / path, inner, target / path)
