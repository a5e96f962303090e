"""The private HOME: empty, but for links to what is open in the real one and copies of tools' settings."""

import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from launcher.sandbox.programs import listed

MOVING_VARIABLES = {
    "GOMODCACHE": "go/pkg/mod",
    "GOPATH": "go",
    "CARGO_HOME": ".cargo",
    "RUSTUP_HOME": ".rustup",
    "GRADLE_USER_HOME": ".gradle",
    "PRE_COMMIT_HOME": ".cache/pre-commit",
    "NPM_CONFIG_USERCONFIG": ".npmrc",
    "npm_config_userconfig": ".npmrc",
    "NETRC": ".netrc",
    "XDG_CACHE_HOME": ".cache",
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
}
"""Each moves something out of its usual place under HOME. In the private HOME it is back there."""


def find_listed(list_name: str) -> dict[str, Path]:
    """Where the entries of one of our lists really are, by their usual paths under HOME."""
    return dict(found for pattern in listed(list_name) for found in _find(pattern))


def _find(pattern: str) -> Iterator[tuple[str, Path]]:
    real = Path.home() / pattern
    for variable, usual in MOVING_VARIABLES.items():
        moved = os.environ.get(variable, "").split(os.pathsep)[0]
        if os.path.isabs(moved) and Path(pattern).is_relative_to(usual):
            real = Path(moved, Path(pattern).relative_to(usual))
            break
    if "*" in pattern:
        yield from ((str(Path(pattern).with_name(each.name)), each) for each in real.parent.glob(real.name))
    elif os.path.exists(real):
        yield pattern, real


def furnish(home: Path, links: Mapping[str, Path], copies: Mapping[str, Path]) -> None:
    for name, real in sorted({**links, **copies}.items()):
        place = home / name
        if any(str(parent) in links for parent in Path(name).parents):
            continue  # It is there already, behind a link.
        place.parent.mkdir(parents=True, exist_ok=True)
        if name in copies:
            shutil.copyfile(real, place)
        else:
            place.symlink_to(real)
