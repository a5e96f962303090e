"""Put what a worker changed into commits, and name them by refs."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from launcher.repo.commits import commit_tree, tree_of
from launcher.repo.git import Git, GitError, Repo
from launcher.repo.refs import read_ref, set_ref
from launcher.worktrees.saving import Changes, write_tree

STRANDED = "+stranded"
"""Appended to a ref, it names a commit with the files that the ref's own could not carry."""
LEFT_OUT = "+left-out"
"""Appended to a ref, it names a commit with the huge or compiled files that were left out."""
_TRIES = 5


@dataclass(frozen=True)
class Store:
    repo: Repo
    git: Git
    """For the worktree."""
    index: Path
    """It holds `start`."""
    start: str

    def commit(self, changes: Changes, ref: str, message: str) -> str:
        """`git prune` deletes new objects until a ref names them. Storing them again brings them back."""
        for _ in range(_TRIES - 1):
            with suppress(GitError):
                return self._commit_once(changes, ref, message)
        return self._commit_once(changes, ref, message)

    def _commit_once(self, changes: Changes, ref: str, message: str) -> str:
        if changes.stranded:
            self._keep_aside(changes.stranded, ref + STRANDED)
        if changes.set_aside:
            self._keep_aside(changes.set_aside, ref + LEFT_OUT)
        tree = write_tree(self.git, self._scratch_index, changes.to_commit, on_top_of=self.index)
        commit = self.start
        if tree != tree_of(self.repo, self.start):
            commit = commit_tree(self.repo, tree, self.start, message)
        set_ref(self.repo, ref, commit)
        self.git.run("rev-list", "--objects", "--quiet", commit, f"^{self.start}")  # fails if one is missing
        return commit

    def _keep_aside(self, paths: list[str], ref: str) -> None:
        tree = write_tree(self.git, self._scratch_index, paths)
        earlier = read_ref(self.repo, ref)
        set_ref(
            self.repo, ref, commit_tree(self.repo, tree, earlier, "Keep files that the unit's commit lacks")
        )

    @property
    def _scratch_index(self) -> Path:
        return self.index.with_suffix(".next")
