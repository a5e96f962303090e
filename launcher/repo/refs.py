"""launch's refs. None of them ever leads to a file that the user has not committed.

`git push --mirror` publishes every ref. So where a batch starts from uncommitted files, each of its refs
points at a stand-in: HEAD plus the work. The real commit is named in the stand-in's message, and is kept
from `git gc` by the ref's reflog, which no push sends.
"""

import re
from pathlib import Path

from launcher.repo.commits import commit_tree, empty_tree, is_ancestor, merge_preferring, resolve
from launcher.repo.git import Git, GitError, Repo

_BATCH = re.compile(r"refs/launch/([^/+]+)")
_REAL = "Launch-Commit"
_LOCK_WAIT_MS = 2000


def mark_private(repo: Repo, batch: str, snapshot: str) -> None:
    """From now on, the batch's refs hide what `snapshot` adds to its parent."""
    _marker(repo, batch).parent.mkdir(parents=True, exist_ok=True)
    _marker(repo, batch).write_text(snapshot)
    _keep_reflogs(repo)


def set_ref(repo: Repo, ref: str, commit: str) -> None:
    snapshot = _snapshot_behind(repo, ref)
    if snapshot is None or not is_ancestor(repo, snapshot, commit):
        _point(repo, ref, commit)
        return
    head = resolve(repo, f"{snapshot}^")
    committed = head or empty_tree(repo)
    tree = committed
    if commit != snapshot:
        tree = merge_preferring(repo, snapshot, committed, commit, committed).tree
    _hide(repo, ref, commit, tree, head)


def set_private_ref(repo: Repo, ref: str, commit: str) -> None:
    """Keep a commit from `git gc`, and all of it from a push."""
    _keep_reflogs(repo)
    _hide(repo, ref, commit, empty_tree(repo), None)


def read_ref(repo: Repo, ref: str) -> str | None:
    """The commit that was given to `set_ref`."""
    found = resolve(repo, ref)
    if found is None or _snapshot_behind(repo, ref) is None:
        return found
    message = repo.git("cat-file", "commit", found)
    real = re.search(rf"^{_REAL}: (\w+)$", message, re.MULTILINE)
    return resolve(repo, f"{real[1]}^{{commit}}") if real else found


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
    _marker(repo, batch).unlink(missing_ok=True)


def _hide(repo: Repo, ref: str, commit: str, tree: str, parent: str | None) -> None:
    stand_in = commit_tree(
        repo, tree, parent, f"A batch's work, without uncommitted files\n\n{_REAL}: {commit}"
    )
    _point(repo, ref, commit, "--create-reflog")
    _point(repo, ref, stand_in, "--create-reflog")


def _keep_reflogs(repo: Repo) -> None:
    for name in ("gc.refs/launch/*.reflogExpire", "gc.refs/launch/*.reflogExpireUnreachable"):
        if repo.query("config", name) is None:
            # Another launcher that holds the config's lock is writing the same line.
            Git(repo.root).run("config", "--local", name, "never", ok=(0, 255))


def _snapshot_behind(repo: Repo, ref: str) -> str | None:
    batch = _BATCH.match(ref)
    if batch and _marker(repo, batch[1]).is_file():
        return _marker(repo, batch[1]).read_text()
    return None


def _marker(repo: Repo, batch: str) -> Path:
    return repo.data_dir / "snapshots" / batch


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
