"""Pass a worker's files through the user's clean filters, such as those of transcrypt, sops or nbstripout.

No filter runs in a worktree, where it could be a worker's script. So the batch holds these files unfiltered.
"""

from collections.abc import Collection
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from launcher.landing.result import Result, refusal
from launcher.repo.commits import Entry, changes, entries_at, with_entries
from launcher.repo.git import Git, Repo
from launcher.worktrees.safe_git import SAFE_FILTERS


def filtered(repo: Repo, result: Result) -> Result:
    """The result as `git add` in the checkout would have stored it."""
    drivers = _configured_drivers(repo)
    if not drivers:
        return result
    changed = {change.path for patch in result.patches for change in changes(repo, patch.old, patch.new)}
    driver_of = _drivers_of(Git(repo.root), changed, drivers)
    _refuse_new_attributes(repo, result.tip, changed - driver_of.keys(), drivers)
    stored = entries_at(repo, result.base.commit, driver_of)
    stored_blobs = {entry.blob for entry in stored.values() if entry}

    @cache
    def cleaned(path: str, entry: Entry) -> Entry:
        if entry.blob in stored_blobs or entry == result.given.get(path) or not entry.is_file:
            return entry
        is_decoded = drivers[driver_of[path]] & {"smudge", "process"}
        if stored[path] and is_decoded:
            problem = f"A worker saw only what the filter `{driver_of[path]}` stores, and changed"
            raise refusal(problem, [path], "Make that change yourself, and land the other units with --unit.")
        content = Git(repo.root).run("cat-file", "blob", entry.blob)
        git = Git(repo.root, terminal=True)
        return Entry(entry.mode, git.text("hash-object", "-w", "--stdin", f"--path={path}", stdin=content))

    @cache
    def clean_tree(tree: str) -> str:
        entries = entries_at(repo, tree, driver_of)
        replacements = {path: cleaned(path, entry) for path, entry in entries.items() if entry}
        return with_entries(repo, tree, replacements)

    return result.with_trees(clean_tree) if driver_of else result


def _configured_drivers(repo: Repo) -> dict[str, set[str]]:
    """The filters that do not run in a worktree, each with the keys that it has, such as `clean`."""
    drivers: dict[str, set[str]] = {}
    settings = Git(repo.root).fields("config", "-z", "--name-only", "--get-regexp", r"^filter\.", ok=(0, 1))
    for setting in settings:
        name, _, key = setting.removeprefix("filter.").rpartition(".")
        if not name.startswith(SAFE_FILTERS):
            drivers.setdefault(name, set()).add(key)
    return drivers


def _drivers_of(git: Git, paths: Collection[str], drivers: Collection[str], *options: str) -> dict[str, str]:
    fields = git.fields("check-attr", *options, "-z", "--stdin", "filter", stdin=paths)
    return {path: driver for path, driver in zip(fields[::3], fields[2::3], strict=True) if driver in drivers}


def _refuse_new_attributes(repo: Repo, tip: str, paths: Collection[str], drivers: Collection[str]) -> None:
    """git filters a file only by the attributes that the checkout has now."""
    with TemporaryDirectory(prefix="launch-index-") as scratch:
        git = Git(repo.root).with_index(Path(scratch, "index"))
        git.run("read-tree", "--no-sparse-checkout", tip)
        if found := _drivers_of(git, paths, drivers, "--cached"):
            remedy = "Give your checkout the .gitattributes that the result has, then land again."
            raise refusal("A filter that the result names would not run here on", list(found), remedy)
