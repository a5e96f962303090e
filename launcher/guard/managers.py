"""husky and lefthook rewrite the hooks folder at will, so the check belongs in their own files."""

import os
import shlex
from pathlib import Path

from launcher.repo.git import Repo
from launcher.rules.config import CONFIG
from launcher.rules.files import loose_file
from launcher.rules.loading import read_config, working_tree

HOOKS = ("pre-commit", "pre-merge-commit")
# The shim holds no path of this machine, since a hooks folder may be committed or shared.
PYTHON_SETTING = "launch.python"
_LEFTHOOK_FILES = ("lefthook.*", ".lefthook.*", ".config/lefthook.*")


def advice_under_a_manager(repo: Repo, folder: Path) -> str | None:
    """What to add to the files of the tool that manages the hooks in `folder`; None if none does."""
    if husky := _husky_folder(repo, folder):
        files = " and to ".join(os.path.relpath(husky / name, repo.root) for name in HOOKS)
        return (
            f"husky manages the hooks here, so none was installed. Add this line to {files}:\n\n{_line(repo)}"
        )
    if _has_lefthook(repo, folder):
        entry = "{}:\n  commands:\n    launch:\n      run: |\n        {}"
        entries = "\n".join(entry.format(name, _line(repo)) for name in HOOKS)
        return (
            "lefthook manages the hooks here, so none was installed. "
            f"Add this to lefthook.yml, then run `lefthook install`:\n\n{entries}"
        )
    return None


def _husky_folder(repo: Repo, folder: Path) -> Path | None:
    for candidate in (folder, folder.parent, repo.root / ".husky"):
        if candidate.name == ".husky" and (candidate.is_dir() or folder.is_relative_to(candidate)):
            return candidate
    return None


def _has_lefthook(repo: Repo, folder: Path) -> bool:
    is_configured = any(any(repo.root.glob(pattern)) for pattern in _LEFTHOOK_FILES)
    return is_configured or "lefthook" in loose_file(folder / HOOKS[0])


def _line(repo: Repo) -> str:
    """The shim in one line, with this repository's paths."""
    config = read_config(working_tree(repo))
    paths = (CONFIG, config.protocol_path, config.agents_path, ".claude", "bin", "*CLAUDE.md", "AGENTS.md")
    python = f'"$(git config {PYTHON_SETTING} || echo python3)"'
    unchanged = f"git --no-literal-pathspecs diff --cached --quiet -- {shlex.join(paths)}"
    return f"{unchanged} || {python} -EPm launcher check --staged"
