"""launch's refs. `git push --mirror` publishes every ref, so none of them leads to a private file.

Private are the files that the user has not committed, and a worker's files that a clean filter has yet to
encrypt. A ref that would lead to one points at a stand-in: HEAD plus the rest of the work. The real commit is
named in the stand-in's message, and is kept from `git gc` by the ref's reflog, which no push sends.
"""

import os
import re
from pathlib import Path

from launcher.repo.commits import (
    commit_tree,
    empty_tree,
    entries_at,
    is_ancestor,
    merge_preferring,
    resolve,
    with_entries,
)
from launcher.repo.filters import covered_in_checkout, covered_in_commit, skipped_filters
from launcher.repo.git import Git, GitError, Repo

_BATCH = re.compile(r"refs/launch/([^/+]+)")
_STAND_IN = "A batch's work, without uncommitted files\n\nLaunch-Commit: "
_LOCK_WAIT_MS = 2000
# Folders with a file for each batch whose refs have something to hide.
_SNAPSHOTS = "snapshots"  # the file holds the commit that adds the uncommitted files to HEAD
_FILTERED = "filtered"  # the file holds HEAD, and is empty before the first commit


def mark_private(repo: Repo, batch: str, head: str | None, base: str) -> None:
    """Note what a new batch's refs must hide. Where that is nothing, setting one costs nothing extra."""
    if base != head:
        _mark(repo, _SNAPSHOTS, batch, base)
    if skipped_filters(Git(repo.root)):
        _mark(repo, _FILTERED, batch, head or "")


def set_ref(repo: Repo, ref: str, commit: str) -> None:
    shown, head = commit, _read_mark(repo, _FILTERED, ref)
    unfiltered = set() if head is None else _unfiltered_paths(repo, head, commit)
    snapshot = _read_mark(repo, _SNAPSHOTS, ref)
    if snapshot and is_ancestor(repo, snapshot, commit):
        head = resolve(repo, f"{snapshot}^")
        shown = _without_snapshot(repo, head, snapshot, commit)
    elif not unfiltered:
        _point(repo, ref, commit)
        return
    if unfiltered:
        shown = with_entries(repo, shown, entries_at(repo, head or empty_tree(repo), unfiltered))
    _hide(repo, ref, commit, shown, head or None)


def set_private_ref(repo: Repo, ref: str, commit: str) -> None:
    """Keep a commit from `git gc`, and all of it from a push."""
    _keep_reflogs(repo)
    _hide(repo, ref, commit, empty_tree(repo), None)


def read_ref(repo: Repo, ref: str) -> str | None:
    """The commit that was given to `set_ref`."""
    found = resolve(repo, ref)
    may_stand_in = any(_read_mark(repo, kind, ref) is not None for kind in (_SNAPSHOTS, _FILTERED))
    if found is None or not may_stand_in:
        return found
    _, _, message = repo.git("cat-file", "commit", found).partition("\n\n")
    if not message.startswith(_STAND_IN):
        return found
    return resolve(repo, f"{message.removeprefix(_STAND_IN)}^{{commit}}")


def delete_ref(repo: Repo, ref: str) -> None:
    _update(repo, [ref], [f"delete {ref}", ""])


def delete_refs(repo: Repo, prefix: str) -> None:
    """Delete every ref whose name starts with `prefix`."""
    folder = prefix.rpartition("/")[0]
    listed = repo.git("for-each-ref", "--format=%(refname)", "--", folder).split("\n")
    if refs := [ref for ref in listed if ref.startswith(prefix)]:
        _update(repo, refs, [field for ref in refs for field in (f"delete {ref}", "")])


def delete_batch(repo: Repo, batch: str) -> None:
    delete_refs(repo, f"refs/launch/{batch}+")
    delete_refs(repo, f"refs/launch/{batch}/")
    for kind in (_SNAPSHOTS, _FILTERED):
        _mark_file(repo, kind, batch).unlink(missing_ok=True)


def _without_snapshot(repo: Repo, head: str | None, snapshot: str, commit: str) -> str:
    """The tree of `head` with the work that was done since `snapshot`."""
    committed = head or empty_tree(repo)
    if commit == snapshot:
        return committed
    return merge_preferring(repo, snapshot, committed, commit, committed).tree


def _unfiltered_paths(repo: Repo, head: str, commit: str) -> set[str]:
    """The files that a skipped filter covers, and that any commit since `head` has touched."""
    git = Git(repo.root)
    commits = git.run("rev-list", commit, *([f"^{head}"] if head else []), "--")
    listing = ("diff-tree", "--stdin", "-r", "-m", "--root", "--no-commit-id", "--name-only", "-z")
    touched = set(os.fsdecode(git.run(*listing, stdin=commits)).split("\0")[:-1])
    if not touched:
        return set()
    # A worker may have given a file its filter, or taken it away.
    filters = skipped_filters(git)
    return {*covered_in_checkout(repo, touched, filters), *covered_in_commit(repo, commit, touched, filters)}


def _hide(repo: Repo, ref: str, commit: str, tree: str, parent: str | None) -> None:
    stand_in = commit_tree(repo, tree, parent, _STAND_IN + commit)
    _point(repo, ref, commit, "--create-reflog")
    _point(repo, ref, stand_in, "--create-reflog")


def _keep_reflogs(repo: Repo) -> None:
    for name in ("gc.refs/launch/*.reflogExpire", "gc.refs/launch/*.reflogExpireUnreachable"):
        if repo.query("config", name) is None:
            # Another launcher that holds the config's lock is writing the same line.
            Git(repo.root).run("config", "--local", name, "never", ok=(0, 255))


def _mark(repo: Repo, kind: str, batch: str, commit: str) -> None:
    file = _mark_file(repo, kind, batch)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(commit)
    _keep_reflogs(repo)


def _read_mark(repo: Repo, kind: str, ref: str) -> str | None:
    batch = _BATCH.match(ref)
    if batch and _mark_file(repo, kind, batch[1]).is_file():
        return _mark_file(repo, kind, batch[1]).read_text()
    return None


def _mark_file(repo: Repo, kind: str, batch: str) -> Path:
    return repo.data_dir / kind / batch


def _point(repo: Repo, ref: str, commit: str, *options: str) -> None:
    _update(repo, [ref], [f"update {ref}", commit, ""], *options)


def _update(repo: Repo, refs: list[str], commands: list[str], *options: str) -> None:
    git = Git(repo.root).configured(f"core.filesRefLockTimeout={_LOCK_WAIT_MS}")
    arguments = ("update-ref", *options, "--no-deref", "-z", "--stdin")
    try:
        git.fields(*arguments, stdin=commands)
    except GitError as error:
        # A live git holds a ref's lock for a moment. One that outlasts the wait was left by a killed git.
        if ".lock': File exists" not in str(error):
            raise
        for ref in refs:
            (repo.common_dir / f"{ref}.lock").unlink(missing_ok=True)
        git.fields(*arguments, stdin=commands)
