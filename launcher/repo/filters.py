"""The user's content filters that launch does not run in a worktree, and the files that they cover."""

from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from launcher.repo.git import Git, Repo

# Any other filter may run a script of the repository, and so of the worker.
_SAFE_FILTERS = ("lfs", "git-crypt")


def skipped_filters(git: Git) -> dict[str, set[str]]:
    """Each by its name, with the keys that are configured for it, such as `clean`."""
    filters: dict[str, set[str]] = {}
    for setting in git.fields("config", "-z", "--name-only", "--get-regexp", r"^filter\.", ok=(0, 1)):
        name, _, key = setting.removeprefix("filter.").rpartition(".")
        if not name.startswith(_SAFE_FILTERS):
            filters.setdefault(name, set()).add(key)
    return filters


def covered_in_checkout(repo: Repo, paths: Collection[str], filters: Collection[str]) -> dict[str, str]:
    """The paths to which the checkout's attributes give one of these filters, each with its filter."""
    return _covered(Git(repo.root), paths, filters)


def covered_in_commit(
    repo: Repo, commit: str, paths: Collection[str], filters: Collection[str]
) -> dict[str, str]:
    """The same by the attributes that `commit` holds."""
    with TemporaryDirectory(prefix="launch-index-") as scratch:
        git = Git(repo.root).with_index(Path(scratch, "index"))
        git.run("read-tree", "--no-sparse-checkout", commit)
        return _covered(git, paths, filters, "--cached")


def _covered(git: Git, paths: Collection[str], filters: Collection[str], *options: str) -> dict[str, str]:
    fields = git.fields("check-attr", *options, "-z", "--stdin", "filter", stdin=paths)
    return {path: name for path, name in zip(fields[::3], fields[2::3], strict=True) if name in filters}
