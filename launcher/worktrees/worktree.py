"""One leased worktree: reset it, let a worker write, save what it wrote."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property

from launcher.errors import LaunchError
from launcher.locks import Lock
from launcher.repo.files import entries, explained, is_folder, remove, write_whole
from launcher.repo.git import Git, GitError, Repo
from launcher.repo.refs import delete_ref, read_ref, set_ref
from launcher.worktrees.built import find_build, source_versions
from launcher.worktrees.contents import MADE_BY_SETUP, Contents
from launcher.worktrees.dependencies.environment import environment
from launcher.worktrees.dependencies.installed import DependencyFinder
from launcher.worktrees.dependencies.submodules import gitlinks, submodule
from launcher.worktrees.extras import Extra
from launcher.worktrees.layout import Layout
from launcher.worktrees.private_git import PrivateGit
from launcher.worktrees.record import Record
from launcher.worktrees.safe_git import safe_git
from launcher.worktrees.saving import find_changes, products
from launcher.worktrees.shelf import Shelf
from launcher.worktrees.storing import Store
from launcher.worktrees.switch import disturbed, has_crlf, steps_between, switch
from launcher.worktrees.warm import Loan, WarmBuild, set_times

RESCUED = "+rescued"
"""Appended to a ref, it names leftovers that were found only after the ref had moved on."""
_START = "+start"
"""Appended to a claimed ref, it keeps `git gc` from the commit that the work builds on."""


@dataclass(frozen=True)
class Saved:
    commit: str
    stranded: tuple[str, ...]
    """Submodules and nested repositories with edits that a commit cannot carry."""
    left_out: tuple[str, ...]
    """Build output and huge files that are not ignored, and yet not committed. See `LEFT_OUT`."""
    ignored_sources: tuple[str, ...]
    """New files that look like source, but that an ignore rule keeps out of the commit."""
    changed: tuple[str, ...] = ()
    """What the commit changes since the last reset."""


class Worktree:
    """A folder for one worker or check at a time. Its records lie beside it, out of the worker's reach."""

    def __init__(
        self,
        repo: Repo,
        layout: Layout,
        lock: Lock,
        record: Record,
        dependencies: DependencyFinder,
        private_git: PrivateGit,
    ) -> None:
        self.path = layout.worktree
        self.seen_at = layout.cwd
        """The path at which a worker or a check finds it."""
        self._repo, self._layout, self._lock, self._record = repo, layout, lock, record
        self._dependencies, self._private_git = dependencies, private_git
        self._head: str | None = None
        self._index = layout.records / "index"
        self._claim = layout.records / "claim"

    def release(self) -> None:
        """Hand the worktree back. If an open claim cannot be saved now, the next to lease it tries again."""
        if not self._lock.held:
            return
        try:
            with suppress(LaunchError):
                self.rescue()
                with explained(self.path):
                    remove(self._layout.git_dir)  # a worker's settings must not meet a person's git
        finally:
            self._lock.release()

    def reset(self, commit: str, *, head: str | None = None, dependencies: bool = True) -> None:
        """Make the folder exactly `commit`, with pristine dependencies and included files.

        With `head`, git in the worktree shows what `commit` adds to it as changes that are not yet staged.
        """
        self.rescue()
        self._head = head
        with explained(self.path):
            Shelf(self._layout).put_away()
            remove(self._layout.home)
            self._restore(self._read(), commit, dependencies, copy=not self._layout.sandboxed)

    def claim(self, ref: str) -> None:
        """Until `save`, whatever is in the folder is owed to `ref`, even if this launcher dies."""
        with explained(self.path):
            set_ref(self._repo, ref + _START, self._require().commit)
            write_whole(self._claim, os.fsencode(f"{ref} {read_ref(self._repo, ref) or ''}"))

    def save(self, ref: str, message: str) -> Saved:
        """Commit the worker's files on top of the commit of the last reset, and point `ref` at it."""
        with explained(self.path):
            contents = self._require()
            drift = contents.inventory.drift(self.path)
            changes = find_changes(self._git, drift, contents.extras, contents.submodules, self._repo.root)
            commit = Store(self._repo, self._git, self._index, contents.commit).commit(changes, ref, message)
            self._close_claim()
        left_out = sorted([*changes.regenerable, *changes.set_aside])
        return Saved(
            commit,
            tuple(changes.stranded_in),
            tuple(left_out),
            tuple(changes.ignored_sources),
            tuple(changes.to_commit),
        )

    def rescue(self) -> None:
        """Save what an open claim left behind."""
        with explained(self.path):
            if not self._claim.exists():
                return
            ref, _, was = os.fsdecode(self._claim.read_bytes()).partition(" ")
            contents = self._read()
            if ref and contents and read_ref(self._repo, f"{contents.commit}^{{commit}}"):
                moved_on = read_ref(self._repo, ref) not in (was, None)
                self.save(ref + RESCUED if moved_on else ref, "Keep the work of an interrupted session")
            self._close_claim()

    def discard(self) -> None:
        """Remove the folder and its records: those first, so that half a folder is never taken for whole."""
        with explained(self.path):
            self._record.remove()
            remove(self.path.parent)

    def env(self) -> dict[str, str]:
        """What to add to the environment of the worker's shell and of checks."""
        with explained(self.path):
            extras = self._require().extras
            paths = (*self._dependencies.last_found().pythons, *sorted(extras))
            venvs = (self.path / path for path in paths if path in extras)
            venv = next((each for each in venvs if os.path.isfile(each / "pyvenv.cfg")), None)
            return environment(self._repo.checkouts, self._layout, venv and self._layout.seen(venv))

    def needs_setup(self, command: str) -> bool:
        """Whether `command` has to run. If so, linked packages become copies, safe to install over."""
        with explained(self.path):
            contents = self._require()
            if contents.setup == command:
                return False
            self._restore(None if contents.setup else contents, contents.commit, dependencies=True, copy=True)
        return True

    def keep_setup(self, command: str) -> None:
        """Make the ignored files that `command` made part of the pristine state, and undo the rest."""
        with explained(self.path):
            contents = self._require()
            made, strays = products(self._git, contents.inventory.drift(self.path), contents.extras)
            with self._changing(contents):
                for path in strays:
                    remove(self.path / path)
                contents.extras |= dict.fromkeys(made, MADE_BY_SETUP)
                contents.setup = command
                contents.inventory.forget(made)
                switch(self._git)

    def warm_up(self, warm: WarmBuild) -> Loan:
        """After a reset, add a private copy of what was built on the base, as far as that is safe."""
        with explained(self.path), warm.lock(shared=True):
            loan = Loan()
            if not (build := warm.read()):
                return loan
            if warm.has_outputs_for(build, self._layout):
                contents = self._require()
                loan = warm.plan(build, self._layout, source_versions(self._git, contents))
                if loan.outputs:
                    with self._changing(contents):
                        set_times(self.path, build, loan.difference)
                        self._git.run("update-index", "-q", "--refresh", ok=(0, 1))
                        contents.inventory.forget(contents.submodules)
                        self._note_line_ends(contents)
            warm.copy_to(self._layout, loan.outputs)
            return loan

    def keep_build(self, warm: WarmBuild, base: str) -> None:
        """Keep what a check has built here, on a commit that no worker wrote."""
        with explained(self.path):
            warm.keep(self._layout, find_build(self._git, self._require(), warm.launcher, base))

    @cached_property
    def _git(self) -> Git:
        git = safe_git(self._repo.common_dir, self.path).with_index(self._index)
        return replace(git, holding=(self._lock.descriptor,))

    def _close_claim(self) -> None:
        if self._claim.exists():
            ref = os.fsdecode(self._claim.read_bytes()).partition(" ")[0]
            self._claim.unlink()
            delete_ref(self._repo, ref + _START)

    def _read(self) -> Contents | None:
        return self._record.read() if is_folder(self.path) and self._index.exists() else None

    def _require(self) -> Contents:
        if not (contents := self._read()):
            raise LaunchError(f"The worktree {self.path} was removed while in use. Run `launch resume`.")
        return contents

    def _restore(self, contents: Contents | None, commit: str, dependencies: bool, copy: bool) -> None:
        # Reuse fails if, say, `git gc` has pruned the last commit. Starting anew then decides.
        with suppress(GitError):
            if (
                contents
                and contents.seen_at == str(self.seen_at)
                and self._reuse(contents, commit, dependencies, copy)
            ):
                return
        submodules = gitlinks(Git(self._repo.root), commit)
        contents = Contents(commit, submodules, seen_at=str(self.seen_at), is_new=True)
        self._empty()
        with self._changing(contents):
            self._git.run("read-tree", "--reset", "-u", commit)
            self._note_line_ends(contents)
            contents.add(self.path, self._wanted(contents, dependencies, copy))

    def _empty(self) -> None:
        """The folders themselves stay: a manager's client may have them mounted."""
        self._record.remove()
        for folder in (self._layout.records, self.path):
            if not is_folder(folder):
                remove(folder)
                folder.mkdir(parents=True)
            for entry in entries(folder):
                remove(entry.path)

    def _reuse(self, contents: Contents, commit: str, dependencies: bool, copy: bool) -> bool:
        steps = steps_between(self._git, contents.commit, commit)
        if (contents.setup and not dependencies) or not contents.can_take(steps):
            return False
        wanted = self._wanted(contents, dependencies, copy)
        self._record.remove()  # the sweep changes it
        if not contents.sweep(self.path, wanted):
            return False
        with self._changing(contents):
            if contents.is_new:  # until the index is newer than the files, git reads them all at every look
                self._git.run("update-index", "--force-write-index")
            written = switch(self._git, steps)
            if contents.stored_with_crlf or any(has_crlf(self.path / path) for path in written):
                self._note_line_ends(contents)
            contents.commit, contents.is_new = commit, False
            contents.add(self.path, wanted)
        return True

    def _note_line_ends(self, contents: Contents) -> None:
        """Right after a checkout, only its attributes can make git call a file changed."""
        has_attributes = (self.path / ".gitattributes").exists()
        contents.stored_with_crlf = disturbed(self._git) if has_attributes else []

    def _wanted(self, contents: Contents, dependencies: bool, copy: bool) -> list[Extra]:
        pointer = os.fsencode(f"gitdir: {self._layout.seen(self._layout.git_dir)}\n")
        wanted = [Extra(".git", str(self._layout.records), lambda path: path.write_bytes(pointer))]
        wanted += (submodule(self._repo.root, *each) for each in contents.submodules.items())
        if dependencies:
            installed = self._dependencies.installed()
            wanted += installed.files()
            if not contents.setup:
                wanted += installed.dependencies(self._layout, copy=copy)
        return wanted

    @contextmanager
    def _changing(self, contents: Contents) -> Iterator[None]:
        """The record is absent until the change is complete, so a worktree left half made is made anew."""
        self._record.remove()
        yield
        head = self._head or contents.commit
        self._private_git.create(self._layout, self._git, self._index, contents, head)
        contents.inventory.record(self.path, contents.extras)
        self._record.write(contents)
