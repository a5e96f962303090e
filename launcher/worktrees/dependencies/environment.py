"""The environment variables that make tools in a worktree use the worktree."""

import os
from pathlib import Path

from launcher.worktrees.dependencies.relocation import Relocation
from launcher.worktrees.layout import Layout

_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH")


def environment(checkouts: list[Path], layout: Layout, venv: Path | None) -> dict[str, str]:
    moved = Relocation(dict.fromkeys(checkouts, layout.worktree), copy=False, seen=layout.seen)
    env = {
        name: os.pathsep.join(
            str(moved.path(Path(entry))) if os.path.isabs(entry) else entry
            for entry in os.environ[name].split(os.pathsep)
        )
        for name in _SEARCH_PATHS
        if name in os.environ
    }
    # The user trusts their checkout's mise.toml, and this is a copy of it.
    env["MISE_TRUSTED_CONFIG_PATHS"] = str(layout.cwd)
    # npm would look for a newer npm, with no network.
    env["npm_config_update_notifier"] = "false"
    # What `setup` installs must share no inode with a cache, and so with other worktrees.
    env["UV_LINK_MODE"] = "copy"
    if any(layout.worktree.glob("pnpm-*.yaml")) or any(layout.worktree.glob("*/pnpm-lock.yaml")):
        for prefix in ("npm_config", "pnpm_config"):  # npm would warn of these at every run
            env[f"{prefix}_package_import_method"] = "clone-or-copy"
            # Asked to run a script, pnpm would first try to install into a node_modules that it did not make.
            env[f"{prefix}_verify_deps_before_run"] = "false"
    if venv:
        env["PATH"] = os.pathsep.join([str(venv / "bin"), env.get("PATH", os.defpath)])
        env["VIRTUAL_ENV"] = str(venv)
        # Syncing would build the project again, which needs a registry.
        env["UV_NO_SYNC"] = "1"
        if venv.name != ".venv" or "UV_PROJECT_ENVIRONMENT" in os.environ:
            env["UV_PROJECT_ENVIRONMENT"] = str(venv)
    return env
