"""Read files from the working tree, the index or a revision, through one interface.

Paths are relative to the repository's root. Every tree follows symbolic links, as a launch does.
"""

import hashlib
import os
import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from launcher.repo.git import GitError, Repo

_LINK, _SUBMODULE = "120000", "160000"
_MOST_LINKS = 40


@dataclass(frozen=True)
class WorkingTree:
    root: Path
    repo: Repo | None

    def read(self, paths: Iterable[str], largest: int | None = None) -> dict[str, bytes]:
        """The content of each path that is a file, and is no longer than `largest` bytes."""
        files = {path: self.root / path for path in paths}
        return {
            path: file.read_bytes()
            for path, file in files.items()
            if os.path.isfile(file) and (largest is None or file.stat().st_size <= largest)
        }

    def under(self, folder: str) -> list[str]:
        """Every file in `folder`, at any depth."""
        found: list[str] = []
        seen = set()
        for parent, folders, names in os.walk(self.root / folder, followlinks=True):
            folders.sort()
            if (real := os.path.realpath(parent)) in seen:
                folders.clear()
                continue
            seen.add(real)
            found += [posixpath.normpath(f"{os.path.relpath(parent, self.root)}/{name}") for name in names]
        return sorted(found)

    def tracked(self, name: str) -> list[str]:
        """Every tracked file called `name`, in any folder."""
        listing = ("--no-literal-pathspecs", "ls-files", "-z", "--", f":(glob)**/{name}")
        return _split(self.repo.query(*listing)) if self.repo else []

    def contains(self, path: str) -> bool:
        """False if a link leads `path` out of the tree, or into git's own folder."""
        real = Path(os.path.realpath(self.root / path))
        return real.is_relative_to(self.root.resolve()) and not real.is_relative_to(self.root / ".git")

    def blob_id(self, path: str, content: bytes) -> str:
        """The id that `git add` gives `content` at `path`."""
        if self.repo and self.repo.root == self.root:
            # git leaves alone the line ends of a file that is already stored with CRLF; hash-object does not.
            stored = b"\r" in content and self.repo.query("cat-file", "blob", f":0:{path}") == content
            return _blob_id(self.repo, content, None if stored else path)
        return _blob_id(self.repo, content)


class StoredTree:
    """The index or a revision. Only git's plumbing reads every index format and `commit -a`'s index."""

    def __init__(self, repo: Repo, entries: dict[str, tuple[str, str]]) -> None:
        self.repo = repo
        self._entries = entries
        """The mode and object id of each path."""

    @classmethod
    def index(cls, repo: Repo) -> "StoredTree":
        listing = repo.query("ls-files", "--stage", "-z")
        if listing is None:
            raise GitError(f"git cannot read the index of {repo.root}. `git status` will say why.")
        return cls(repo, {path: (fields[0], fields[1]) for fields, path in _rows(listing)})

    @classmethod
    def revision(cls, repo: Repo, revision: str) -> "StoredTree | None":
        """None if there is no such revision, as with HEAD before the first commit."""
        listing = repo.query("ls-tree", "-r", "-z", "--end-of-options", revision)
        if listing is None:
            return None
        return cls(repo, {path: (fields[0], fields[2]) for fields, path in _rows(listing)})

    def read(self, paths: Iterable[str], largest: int | None = None) -> dict[str, bytes]:
        entries = {path: self._entries.get(self._resolve(path)) for path in paths}
        ids = {path: entry[1] for path, entry in entries.items() if entry and entry[0] != _SUBMODULE}
        if ids and largest is not None:
            sizes = self._cat("--batch-check=%(objectsize)", ids.values()).splitlines()
            ids = {path: ids[path] for path, size in zip(ids, sizes, strict=True) if int(size) <= largest}
        return dict(zip(ids, self._blobs(list(ids.values())), strict=True))

    def under(self, folder: str) -> list[str]:
        return sorted(self._walk(folder, set()))

    def tracked(self, name: str) -> list[str]:
        return [path for path in self._entries if path == name or path.endswith(f"/{name}")]

    def contains(self, path: str) -> bool:
        return self._resolve(path) in self._entries

    def blob_id(self, path: str, content: bytes) -> str:
        return _blob_id(self.repo, content)

    def _walk(self, folder: str, seen: set[str]) -> Iterator[str]:
        prefix = self._resolve(folder) + "/"
        if prefix in seen:
            return
        seen.add(prefix)
        for stored in [path for path in self._entries if path.startswith(prefix)]:
            path = f"{folder}/{stored.removeprefix(prefix)}"
            if self._entries[stored][0] == _LINK and self._resolve(stored) not in self._entries:
                yield from self._walk(path, seen)
            else:
                yield path

    def _resolve(self, path: str) -> str:
        """`path` with its links followed; empty if they form a loop."""
        for _ in range(_MOST_LINKS):
            parts = path.split("/")
            leads = ("/".join(parts[:end]) for end in range(1, len(parts) + 1))
            link = next((lead for lead in leads if self._entries.get(lead, ("",))[0] == _LINK), None)
            if link is None:
                return path
            target = os.fsdecode(self._blobs([self._entries[link][1]])[0])
            path = posixpath.normpath(posixpath.join(posixpath.dirname(link), target) + path[len(link) :])
        return ""

    def _blobs(self, ids: list[str]) -> list[bytes]:
        output = self._cat("--batch=%(objectsize)", ids) if ids else b""
        blobs, end = [], -1
        for _ in ids:
            start = output.index(b"\n", end + 1) + 1
            end = start + int(output[end + 1 : start])
            blobs.append(output[start:end])
        return blobs

    def _cat(self, mode: str, ids: Iterable[str]) -> bytes:
        output = self.repo.query("cat-file", mode, stdin="\n".join(ids).encode())
        if output is None:
            raise GitError(f"git cannot read the objects of {self.repo.root}. `git fsck` will say why.")
        return output


Tree = WorkingTree | StoredTree


def commit_id(repo: Repo, revision: str) -> str | None:
    """None unless `revision` names a commit. In two steps, since `:/text` would swallow a suffix."""
    named = repo.query("rev-parse", "--verify", "--end-of-options", revision) or b""
    found = repo.query("rev-parse", "--verify", f"{named.decode().strip()}^{{commit}}")
    return found.decode().strip() if found else None


def staged_paths(repo: Repo) -> list[str]:
    """The paths that the next commit would change."""
    return _split(repo.query("diff", "--cached", "--name-only", "--no-renames", "-z"))


def _blob_id(repo: Repo | None, content: bytes, path: str | None = None) -> str:
    """Ask git where there is a repository: it knows the hash function, and the filters for `path`."""
    filters = f"--path={path}" if path else "--no-filters"
    answer = repo and repo.query("hash-object", "--stdin", filters, stdin=content)
    return (
        answer.decode().strip()
        if answer
        else hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()
    )


def _split(listing: bytes | None) -> list[str]:
    return os.fsdecode(listing or b"").split("\0")[:-1]


def _rows(listing: bytes) -> Iterator[tuple[list[str], str]]:
    for row in _split(listing):
        fields, _, path = row.partition("\t")
        yield fields.split(), path
