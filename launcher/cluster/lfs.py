"""A commit holds only pointers to its Git LFS files, so their content travels beside its bundle."""

import re
import shutil
from collections.abc import Awaitable, Callable, Collection
from functools import cache
from pathlib import Path
from typing import IO
from uuid import uuid4

from launcher.cluster.bundles import Deliver, send_file
from launcher.errors import LaunchError
from launcher.repo.git import Git
from launcher.session.process import in_thread

_FILTER = {
    "clean": "git-lfs clean -- %f",
    "smudge": "git-lfs smudge -- %f",
    "process": "git-lfs filter-process",
}


async def send(
    folder: Path,
    commits: Collection[str],
    ask_lacking: Callable[[list[str]], Awaitable[list[str]]],
    deliver: Deliver,
) -> None:
    """Send the objects of these commits that are here and not there."""
    for oid in await ask_lacking(await in_thread(_at_hand, folder, commits)):
        with _path(folder, oid).open("rb") as file:
            await send_file(oid, file, deliver)


def lacking(folder: Path, oids: Collection[str]) -> list[str]:
    return [oid for oid in oids if not _path(folder, oid).exists()]


def store(folder: Path, oid: str, content: IO[bytes]) -> None:
    path = _path(folder, oid)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{uuid4().hex}.new")  # two machines may send the same object at once
    with draft.open("wb") as file:
        shutil.copyfileobj(content, file)
    draft.replace(path)


def set_filter(git: Git, *, enabled: bool) -> None:
    """As the launcher's checkout has it, whatever this machine's own settings say."""
    if enabled and not shutil.which("git-lfs"):
        raise LaunchError("the repository needs git-lfs, which is not installed there")
    for key, command in _FILTER.items():
        git.run("config", f"filter.lfs.{key}", command if enabled else "")
    git.run("config", "filter.lfs.required", str(enabled))


def _at_hand(folder: Path, commits: Collection[str]) -> list[str]:
    listed = "\n".join(Git(folder).text("lfs", "ls-files", "--long", commit) for commit in commits)
    oids = set(re.findall(r"^[0-9a-f]{64}(?= )", listed, re.MULTILINE))
    return sorted(oids.difference(lacking(folder, oids)))


def _path(folder: Path, oid: str) -> Path:
    return _storage(folder) / oid[:2] / oid[2:4] / oid


@cache
def _storage(folder: Path) -> Path:
    return Path(re.findall(r"^LocalMediaDir=(.*)", Git(folder).text("lfs", "env"), re.MULTILINE)[0])
