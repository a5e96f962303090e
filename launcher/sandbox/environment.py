"""The variables that make ordinary tools keep to the sandbox's own folders."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from launcher.sandbox.home import MOVING_VARIABLES
from launcher.sandbox.proxy import LOOPBACK

_CACHES = {
    "npm_config_cache": "npm",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "UV_CACHE_DIR": "uv",
    "PIP_CACHE_DIR": "pip",
    "GOCACHE": "go-build",
    "CCACHE_DIR": "ccache",
    "SCCACHE_DIR": "sccache",
}
# Each names a folder, a socket or a file of settings that is not there.
_OF_THE_MACHINE = re.compile(
    r"""
      GIT_CONFIG_\w+ | CARGO_(BUILD_)?TARGET_DIR | NPM_CONFIG_CACHE | PYTHONPYCACHEPREFIX
    | GOTMPDIR | GOCACHEPROG | TMP | TEMP | SSH_AUTH_SOCK
    | DBUS_SESSION_BUS_ADDRESS | (WAYLAND_)?DISPLAY | BASH_ENV | OLDPWD
    """,
    re.VERBOSE,
)


def confined(inherited: Mapping[str, str], home: Path, tmp: Path) -> dict[str, str]:
    kept = {
        name: value
        for name, value in inherited.items()
        if name not in MOVING_VARIABLES and not _OF_THE_MACHINE.fullmatch(name)
    }
    own = {"HOME": home, "TMPDIR": tmp, "XDG_RUNTIME_DIR": tmp, "XDG_CACHE_HOME": home / ".cache"}
    if "GOPATH" in inherited:  # Go writes to the first entry only. Distributions keep sources in others.
        kept["GOPATH"] = f"{home / 'go'}{os.pathsep}{inherited['GOPATH']}"
    kept["GIT_CONFIG_NOSYSTEM"] = "1"  # the private HOME has those settings, without their sign-ins
    return kept | {name: str(path) for name, path in own.items()} | _caches(home / ".cache")


def _caches(folder: Path) -> dict[str, str]:
    return {name: str(folder / below) for name, below in _CACHES.items()}


def for_setup(downloads: Path) -> dict[str, str]:
    """`setup` keeps what it downloads, for its runs in other worktrees."""
    stores = {"npm_config_store_dir": "pnpm", "pnpm_config_store_dir": "pnpm", "YARN_GLOBAL_FOLDER": "berry"}
    moved = {name: str(downloads / below) for name, below in stores.items()}
    return {"XDG_CACHE_HOME": str(downloads), **_caches(downloads), **moved}


def through_proxy(port: int, inherited: Mapping[str, str]) -> dict[str, str]:
    url = f"http://127.0.0.1:{port}"
    upper = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "ALL_PROXY": url, "NO_PROXY": LOOPBACK}
    variables = upper | {name.lower(): value for name, value in upper.items()}
    # Java's build tools heed only properties.
    java = [f"-D{scheme}.proxyHost=127.0.0.1 -D{scheme}.proxyPort={port}" for scheme in ("http", "https")]
    java.append("-Daether.connector.http.useSystemProperties=true")
    for name in ("MAVEN_OPTS", "GRADLE_OPTS"):
        variables[name] = " ".join([inherited.get(name, ""), *java]).strip()
    return variables
