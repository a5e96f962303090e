"""Settings that reach past the sandbox count only once the user has accepted those very values.

The record lives outside the tree, so neither a clone nor an edit can bring its own consent.
"""

import hashlib
import json
import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from launcher.places import state_home
from launcher.rules.config import Config


def needing_trust(config: Config) -> dict[str, Any]:
    """The settings of `config` that widen access, in the shape that launch.toml gives them."""
    sandbox = {key: value for key, value in asdict(config.sandbox).items() if value}
    settings = {
        "setup": config.setup,
        "notify": config.notify,
        "cluster": config.cluster,
        "cluster_include": config.cluster_include,
        "sandbox": sandbox,
        "authorities": config.authorities,
    }
    return {key: value for key, value in settings.items() if value}


def grant(root: Path, config: Config) -> None:
    """Trust these values in this checkout, in place of any trusted before."""
    record = _record(root)
    record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    record.write_bytes(_digest(config))


def apply_trust(root: Path, config: Config) -> tuple[Config, tuple[str, ...]]:
    """The config that may take effect, and a warning if that is not all of it."""
    settings, record = needing_trust(config), _record(root)
    if not settings or (record.is_file() and record.read_bytes() == _digest(config)):
        return config, ()
    names = ", ".join(f"`{key}`" for key in settings)
    why = "changed since you trusted it" if record.is_file() else "is not trusted"
    warning = f"launch.toml {why}, so launch ignores {names}. Read the file, then run `launch trust`."
    defaults = Config()
    return replace(config, **{key: getattr(defaults, key) for key in settings}), (warning,)


def _record(root: Path) -> Path:
    return state_home() / "trust" / hashlib.sha256(os.fsencode(root.resolve())).hexdigest()


def _digest(config: Config) -> bytes:
    canonical = json.dumps(needing_trust(config), sort_keys=True, default=str)
    return hashlib.sha256(canonical.encode()).hexdigest().encode()
