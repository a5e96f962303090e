"""The variables that let ordinary tools run where HOME cannot be written."""

import os
from pathlib import Path

from launcher.sandbox.gate import LOOPBACK

_CACHES = {
    "npm_config_cache": "npm",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "UV_CACHE_DIR": "uv",
    "PIP_CACHE_DIR": "pip",
    "GOCACHE": "go-build",
    "CCACHE_DIR": "ccache",
}
_INSTALLED_IN_THE_CACHE = {"COREPACK_HOME": "node/corepack", "PLAYWRIGHT_BROWSERS_PATH": "ms-playwright"}


def caches(folder: Path) -> dict[str, str]:
    """Point each cache into `folder`, but keep finding the programs that were downloaded to the real one."""
    real = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    kept = {
        name: str(real / below)
        for name, below in _INSTALLED_IN_THE_CACHE.items()
        if name not in os.environ and (real / below).is_dir()
    }
    moved = {name: str(folder / below) for name, below in _CACHES.items()}
    return {"XDG_CACHE_HOME": str(folder), **moved, **kept}


def setup_caches(folder: Path) -> dict[str, str]:
    """Also the stores that only an installation writes."""
    stores = {"npm_config_store_dir": "pnpm", "pnpm_config_store_dir": "pnpm", "YARN_GLOBAL_FOLDER": "berry"}
    return caches(folder) | {name: str(folder / below) for name, below in stores.items()}


def proxies(port: int) -> dict[str, str]:
    url = f"http://127.0.0.1:{port}"
    upper = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "ALL_PROXY": url, "NO_PROXY": LOOPBACK}
    return upper | {name.lower(): value for name, value in upper.items()}
