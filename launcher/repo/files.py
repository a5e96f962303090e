"""File operations on folders that a worker has written to, and that a crash may interrupt."""

import errno
import os
import stat
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from launcher.errors import LaunchError
from launcher.repo.git import DiskFull


@contextmanager
def explained(where: Path) -> Iterator[None]:
    """Turn a failure of the file system into an error that the user can act on."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise DiskFull(where) from error
        raise LaunchError(f"Cannot use {error.filename or where}: {error.strerror or error}.") from error


def status(path: str | Path) -> os.stat_result | None:
    """What is at `path` itself, not behind a link; None if nothing is."""
    try:
        return os.lstat(path)
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
            return None
        raise


def stamp(found: os.stat_result | None) -> int:
    """A value that changes with any change to a file. No program can set it back."""
    return found.st_ctime_ns ^ (found.st_ino << 20) if found else 0


def version_of(paths: Iterable[str | Path]) -> str:
    """A value that changes when one of the files is written, or one of the folders gains or loses a name."""
    found = map(status, paths)
    return str(hash(tuple((each.st_mtime_ns, each.st_ino, each.st_size) if each else () for each in found)))


def is_folder(path: str | Path) -> bool:
    return bool((found := status(path)) and stat.S_ISDIR(found.st_mode))


def behind_link(root: Path, path: str) -> bool:
    """Whether something other than a folder lies on the way to `path`, so that it may lead out of `root`."""
    found = (status(f"{root}/{folder}") for folder in reversed(list(lineage(path))[1:]))
    return any(each and not stat.S_ISDIR(each.st_mode) for each in found)


def entries(folder: str | Path) -> list[os.DirEntry[str]]:
    """List one of our folders, after taking back any permission that was removed from it."""
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        os.chmod(folder, 0o755)
    with os.scandir(folder) as listing:
        return list(listing)


def remove(path: str | Path) -> None:
    """Remove whatever is there, read-only folders too. Links are never followed."""
    if not is_folder(path):
        if status(path):
            os.unlink(path)
        return
    folders = [os.fspath(path)]
    for folder in folders:
        for entry in entries(folder):
            if entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)
            else:
                os.unlink(entry)
    for folder in reversed(folders):
        os.rmdir(folder)


def prune(root: Path, paths: Iterable[str]) -> None:
    """Remove the empty folders among `paths` and above them."""
    for folder in sorted({each for path in paths for each in lineage(path)}, reverse=True):
        if not behind_link(root, folder) and is_folder(root / folder) and not os.listdir(root / folder):
            (root / folder).rmdir()


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that a crash leaves the old content or the new."""
    draft = path.with_name(f"{path.name}.new")
    draft.write_bytes(content)
    draft.replace(path)


def lineage(path: str) -> Iterator[str]:
    """A relative path, then each folder above it."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def owner(path: str, roots: Container[str]) -> str | None:
    """The one of `roots` that is `path` or holds it."""
    return next((each for each in lineage(path) if each in roots), None)


def is_placeholder(path: Path) -> bool:
    """The client's sandbox mounts over empty read-only files, and leaves them behind when killed."""
    found = status(path)
    return bool(found and found.st_size == 0 and found.st_mode == stat.S_IFREG | 0o444)
