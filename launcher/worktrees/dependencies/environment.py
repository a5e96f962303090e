"""The environment variables that make tools in a worktree use the worktree."""

import os
from pathlib import Path

from launcher.worktrees.dependencies.supply import Relocation, Supply

_LFS_STORAGE = ".launch-lfs"
_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH")


def lfs_storage() -> Supply:
    """Even `git diff` has git-lfs write, and the repository's own storage is read-only to a worker."""

    def place(folder: Path) -> None:
        folder.mkdir()
        (folder / ".gitignore").write_text("*\n")

    return Supply(_LFS_STORAGE, "", place)


def environment(checkouts: list[Path], worktree: Path, venv: Path | None) -> dict[str, str]:
    moved = Relocation(dict.fromkeys(checkouts, worktree), copy=False)
    env = {
        name: os.pathsep.join(
            str(moved.path(Path(entry))) if os.path.isabs(entry) else entry
            for entry in os.environ[name].split(os.pathsep)
        )
        for name in _SEARCH_PATHS
        if name in os.environ
    }
    env["GIT_OPTIONAL_LOCKS"] = "0"
    # npm's look for a newer npm would show as a sandbox violation beside each failing test.
    env["npm_config_update_notifier"] = "false"
    # Asked to run a script, pnpm would first try to install into a node_modules that it did not make.
    env["npm_config_verify_deps_before_run"] = env["pnpm_config_verify_deps_before_run"] = "false"
    # What `setup` installs must share no inode with a cache, and so with other worktrees.
    env["UV_LINK_MODE"] = "copy"
    env["npm_config_package_import_method"] = env["pnpm_config_package_import_method"] = "clone-or-copy"
    if venv:
        env["PATH"] = os.pathsep.join([str(venv / "bin"), env.get("PATH", os.defpath)])
        env["VIRTUAL_ENV"] = str(venv)
        # Syncing would build the project again, which needs a registry.
        env["UV_NO_SYNC"] = "1"
        if venv.name != ".venv" or "UV_PROJECT_ENVIRONMENT" in os.environ:
            env["UV_PROJECT_ENVIRONMENT"] = str(venv)
    if (worktree / _LFS_STORAGE).is_dir():
        count = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        env["GIT_CONFIG_COUNT"] = str(count + 1)
        env[f"GIT_CONFIG_KEY_{count}"] = "lfs.storage"
        env[f"GIT_CONFIG_VALUE_{count}"] = str(worktree / _LFS_STORAGE)
    return env
