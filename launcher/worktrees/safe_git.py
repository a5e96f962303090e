"""git for a folder that a worker has written to: it takes no orders from anything in there."""

from functools import cache
from pathlib import Path

from launcher.repo.files import version_of
from launcher.repo.filters import skipped_filters
from launcher.repo.git import Git, configured_hooks

_SETTINGS = (
    # Notice every change, whatever shortcuts the user has chosen for their own checkout.
    "core.checkStat=default",
    "core.trustCtime=true",
    "core.ignoreStat=false",
    "core.fileMode=true",
    "core.symlinks=true",
    "core.sparseCheckout=false",
    "core.untrackedCache=false",
    "index.sparse=false",
    "submodule.recurse=false",
    # Several worktrees are scanned at once already; more threads only add overhead.
    "core.preloadIndex=false",
    # A worker's .lfsconfig could name any server. Use the objects at hand, and leave pointers for the rest.
    "lfs.url=file:///dev/null",
    "lfs.skipDownloadErrors=true",
)


def safe_git(git_dir: Path, folder: Path) -> Git:
    """Naming both places outright means that no `.git` in `folder` is ever consulted."""
    home = Path.home()
    version = version_of([git_dir / "config", home / ".gitconfig", home / ".config/git/config"])
    git = Git(folder, {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(folder)})
    return git.configured(*_SETTINGS, *_filters_off(git_dir, version))


@cache
def _filters_off(git_dir: Path, config_version: str) -> list[str]:
    configured_hooks.cache_clear()  # the config that has changed names those too
    return [
        f"filter.{name}.{setting}"
        for name in skipped_filters(Git(git_dir.parent, {"GIT_DIR": str(git_dir)}))
        for setting in ("clean=", "smudge=", "process=", "required=false")
    ]
