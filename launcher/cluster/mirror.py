"""A machine's own checkout of a project, which bundles fill. It stays in the cache for the next batch."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from launcher.client.options import merge
from launcher.client.portable_rules import LOCAL_SETTINGS
from launcher.cluster import lfs
from launcher.cluster.project import Clone, File, Project
from launcher.locks import Lock
from launcher.places import cache_home
from launcher.repo.files import explained, is_folder, lineage, remove, write_whole
from launcher.repo.git import Git, Repo
from launcher.worktrees.safe_git import safe_git


class Mirror:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._folder = cache_home() / "cluster" / project.key
        root = self._folder / "checkout" / project.name
        self.repo = Repo(root, root / ".git")

    def open(self, clone: Clone) -> list[str]:
        """Make sure that the clone exists. Returns what it holds, for its bundle to leave out."""
        folder = self.repo.root / clone.path
        with self._alone():
            folder.mkdir(parents=True, exist_ok=True)
            git = Git(folder, {"GIT_DEFAULT_REF_FORMAT": "files"})
            git.run("init", "--quiet", "--template=", f"--object-format={clone.object_format}")
            lfs.set_filter(git, enabled=clone.uses_lfs)
            git.configured("gc.autoDetach=false", "gc.packRefs=false").run("gc", "--auto", "--quiet")
            if _shallow_of(folder) != clone.shallow:  # as after `git fetch --unshallow`
                return []
            # The launcher may have pruned its last snapshot, but not the commit under it.
            return git.text(
                "rev-list", "--no-walk", "--ignore-missing", "--all", "HEAD", "HEAD^", "--"
            ).split()

    def fill(self, clone: Clone) -> None:
        """Once its bundle has arrived."""
        folder = self.repo.root / clone.path
        git_dir = folder / ".git"
        with self._alone():
            if clone.shallow:
                write_whole(git_dir / "shallow", "".join(f"{commit}\n" for commit in clone.shallow).encode())
            else:
                remove(git_dir / "shallow")
            refs = "".join(f"{target} {name}\n" for name, target in clone.refs.items())
            write_whole(git_dir / "packed-refs", os.fsencode(refs))
            write_whole(git_dir / "HEAD", f"{clone.commit}\n".encode())
            if not clone.path:
                self._check_out(clone.commit)

    def _check_out(self, commit: str) -> None:
        """Workers get their settings and skills from here, as they do from the user's checkout."""
        git_dir = self.repo.common_dir
        (git_dir / "info").mkdir(exist_ok=True)
        for path, content in self.project.git_files.items():
            write_whole(git_dir / path, content)
        remove(git_dir / "index.lock")  # left by a machine that died here
        safe_git(git_dir, self.repo.root).run("read-tree", "--reset", "-u", commit)
        self._write_untracked(self.project.included | {LOCAL_SETTINGS: self._local_settings(commit)})

    def _local_settings(self, commit: str) -> File:
        tracked = {}
        with suppress(ValueError):
            tracked = json.loads(self.repo.query("cat-file", "blob", f"{commit}:{LOCAL_SETTINGS}") or b"")
        return File(json.dumps(merge(tracked, self.project.forbidden)).encode(), 0o600)

    def _write_untracked(self, files: dict[str, File]) -> None:
        """Those of an earlier batch go, since the user may no longer want them here."""
        root = self.repo.root
        for path in Git(root).fields("ls-files", "-z", "--others"):
            if path not in files and not path.endswith("/"):
                remove(root / path)
        for path, file in files.items():
            for folder in reversed(list(lineage(path))[1:]):
                _make_own_folder(root, folder)
            write_whole(root / path, file.content)
            (root / path).chmod(file.mode & 0o777)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with explained(self._folder):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with Lock.wait_for(self._folder / "lock"):
                yield


def _make_own_folder(root: Path, path: str) -> None:
    """A link in the project must not lead a file of ours out of the checkout."""
    real = (root / path).resolve()
    if not (real.is_relative_to(root) and is_folder(real)):
        remove(root / path)
        (root / path).mkdir()


def _shallow_of(folder: Path) -> tuple[str, ...]:
    file = folder / ".git/shallow"
    return tuple(file.read_text().split()) if file.exists() else ()
