"""Yarn's Plug'n'Play has no node_modules: a generated map leads to each package, by a relative path."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

MAPS = (".pnp.cjs", ".pnp.data.json")

_INSTALLED = (".pnp.*", ".yarn/install-state.gz", ".yarn/cache/*", ".yarn/unplugged/**/*")
_OUTSIDE = re.compile(r'(?<="packageLocation": ")\.\./[^"]+(?=/")')
# A package with peer dependencies is found through a made-up folder. Its number counts the steps up.
_VIRTUAL = re.compile(r'(?<="packageLocation": ")(\./\.yarn/__virtual__/[^/"]+)/(\d+)/([^"]+)(?=/")')


def installed_files(checkout: Path) -> Iterator[str]:
    """What a worktree needs a copy of."""
    if (checkout / MAPS[0]).is_file():
        for pattern in _INSTALLED:
            yield from (str(file.relative_to(checkout)) for file in checkout.glob(pattern) if file.is_file())


def folders(checkout: Path) -> set[Path]:
    """Those outside the checkout that the map leads to: Yarn's cache, and linked projects."""
    maps = [os.fsdecode((checkout / name).read_bytes()) for name in MAPS if (checkout / name).is_file()]
    ways = {re.sub(r"/[^/]+\.zip/.*", "", way) for way in _OUTSIDE.findall("".join(maps))}
    return {Path(os.path.normpath(checkout / way)) for way in ways}


def carry_map(source: Path, cwd: Path, target: Path) -> None:
    """Copy a map to the worktree that commands find at `cwd`, with each way out starting from there."""
    checkout = source.parent

    def from_the_worktree(way: re.Match[str]) -> str:
        return os.path.relpath(checkout / way[0], cwd)

    def virtual_from_the_worktree(way: re.Match[str]) -> str:
        real = Path(os.path.normpath(checkout / ".yarn" / ("../" * int(way[2])) / way[3]))
        if real.is_relative_to(checkout):
            return way[0]
        steps = Path(os.path.relpath(real, cwd / ".yarn")).parts
        up = steps.count("..")
        return "/".join([way[1], str(up), *steps[up:]])

    content = _OUTSIDE.sub(from_the_worktree, os.fsdecode(source.read_bytes()))
    target.write_bytes(os.fsencode(_VIRTUAL.sub(virtual_from_the_worktree, content)))
