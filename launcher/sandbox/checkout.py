"""The user's checkout is hidden whole, so a secret in it needs no name and no scan to be safe."""

import os
import re
from pathlib import Path

from launcher.repo.git import Repo

GIT_SECRET = r"(?:https?://|[Ee]xtra[Hh]eader = )((?<=/)[^/@\s]+(?=@)|(?<= )[^\n]+)"
"""A sign-in in git's config, as CI services leave it. The client reads this too, as JavaScript."""


def checkouts(repo: Repo) -> list[Path]:
    """Where launch started and, if that is a linked worktree, the main checkout too."""
    return [repo.root, repo.common_dir.parent] if repo.common_dir.name == ".git" else [repo.root]


def dependencies(repo: Repo) -> list[Path]:
    """The checkout's installed dependencies, which a worktree links to."""
    listed = repo.query("ls-files", "-z", "--others", "--directory", "--no-empty-directory") or b""
    listed += (
        repo.query("ls-files", "-z", "--others", "--directory", "--ignored", "--exclude-standard") or b""
    )
    untracked = {repo.root / os.fsdecode(name) for name in listed.split(b"\0") if name}
    installed = [path for path in untracked if _is_installed(path)]
    on_path = [Path(folder) for folder in os.get_exec_path()]
    tools = [
        folder.parent if _is_installed(folder.parent) else folder
        for folder in on_path
        if not untracked.isdisjoint((folder, *folder.parents))
    ]
    return installed + tools


def _is_installed(folder: Path) -> bool:
    return folder.name == "node_modules" or any(
        os.path.exists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta")
    )


def config_without_secrets(repo: Repo) -> str | None:
    """Git cannot run without its config, so a sign-in there is blanked. None if there is none."""
    config = (repo.common_dir / "config").read_text(errors="replace")
    blanked = re.sub(GIT_SECRET, lambda found: found[0].removesuffix(found[1]) + "hidden", config)
    return blanked if blanked != config else None
