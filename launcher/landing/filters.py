"""Pass a worker's files through the user's clean filters, such as those of transcrypt, sops or nbstripout.

No filter runs in a worktree, where it could be a worker's script. So the batch holds these files unfiltered.
"""

from collections.abc import Collection
from functools import cache

from launcher.landing.result import Result, refusal
from launcher.repo.commits import Entry, changes, entries_at, with_entries
from launcher.repo.filters import covered_in_checkout, covered_in_commit, skipped_filters
from launcher.repo.git import Git, Repo


def filtered(repo: Repo, result: Result) -> Result:
    """The result as `git add` in the checkout would have stored it."""
    drivers = skipped_filters(Git(repo.root))
    if not drivers:
        return result
    changed = {change.path for patch in result.patches for change in changes(repo, patch.old, patch.new)}
    driver_of = covered_in_checkout(repo, changed, drivers)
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


def _refuse_new_attributes(repo: Repo, tip: str, paths: Collection[str], drivers: Collection[str]) -> None:
    """git filters a file only by the attributes that the checkout has now."""
    if found := covered_in_commit(repo, tip, paths, drivers):
        remedy = "Give your checkout the .gitattributes that the result has, then land again."
        raise refusal("A filter that the result names would not run here on", list(found), remedy)
