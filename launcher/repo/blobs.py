"""Read and write single files of a tree, without listing all of it."""

import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO

from launcher.repo.commits import Entry
from launcher.repo.git import Git, GitError, Repo

_FOLDER_MODE = "040000"
_ABSENT_MODE = "000000"
PLAIN_MODES = ("100644", "100755")


@dataclass(frozen=True)
class Difference:
    """A path, and what two trees hold there."""

    path: str
    old: Entry | None
    new: Entry | None


def differences(repo: Repo, old: str, new: str) -> list[Difference]:
    """Every file that differs. A rename is a deletion and an addition."""
    options = ("-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
    fields = Git(repo.root).fields("diff-tree", *options, old, new, "--")
    found = []
    for about, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_blob, new_blob, _ = about.removeprefix(":").split()
        found.append(Difference(path, _entry(old_mode, old_blob), _entry(new_mode, new_blob)))
    return found


def _entry(mode: str, blob: str) -> Entry | None:
    return None if mode == _ABSENT_MODE else Entry(mode, blob)


class Blobs:
    """The contents of files, each fetched once. Anything but a plain file is empty."""

    def __init__(self, repo: Repo) -> None:
        self._git = Git(repo.root)
        self._contents: dict[str, bytes] = {}

    def load(self, entries: Iterable[Entry | None]) -> None:
        """Fetch many with one call."""
        plain = {entry.blob for entry in entries if entry and entry.mode in PLAIN_MODES}
        wanted = list(plain - self._contents.keys())
        if not wanted:
            return
        answer = BytesIO(self._git.run("cat-file", "--batch", stdin="\n".join(wanted).encode()))
        for blob in wanted:
            size = answer.readline().split()[-1]
            if not size.isdigit():
                raise GitError(f"git cannot read the object {blob}. Check the repository with `git fsck`.")
            self._contents[blob] = answer.read(int(size))
            answer.readline()

    def read(self, entry: Entry | None) -> bytes:
        self.load([entry])
        return self._contents[entry.blob] if entry and entry.mode in PLAIN_MODES else b""

    def write(self, content: bytes) -> str:
        return self._git.text("hash-object", "-w", "--no-filters", "--stdin", stdin=content)


class Tree:
    """One tree. Each folder is listed when first asked for; the top folder is ""."""

    def __init__(self, repo: Repo, tree_ish: str, blobs: Blobs) -> None:
        self._git = Git(repo.root)
        self._tree_ish = tree_ish
        self._blobs = blobs
        self._folders: dict[str, dict[str, Entry]] = {}

    def names(self, folder: str) -> list[str]:
        """The files and folders directly in a folder."""
        return list(self._listing(folder))

    def files_below(self, folder: str) -> list[str]:
        """The paths of all files below a folder, relative to it."""
        tree = self._folder_id(folder)
        return self._git.fields("ls-tree", "-r", "-z", "--name-only", tree) if tree else []

    def has(self, path: str) -> bool:
        return self._entry(path) is not None

    def read(self, path: str) -> bytes:
        """A file's content; empty where there is no plain file."""
        return self._blobs.read(self._entry(path))

    def text(self, path: str) -> str:
        return self.read(path).decode("utf-8-sig", errors="replace")

    def grep(self, pattern: str, globs: Sequence[str]) -> list[str]:
        """The files that match one of the globs and have a line with this extended regular expression."""
        search = ("-l", "-z", "-E", "--no-color", "--no-recurse-submodules", "-e", pattern)
        found = self._git.fields("grep", *search, self._tree_ish, "--", *globs, ok=(0, 1))
        return [each.removeprefix(f"{self._tree_ish}:") for each in found]

    def _entry(self, path: str) -> Entry | None:
        folder, name = posixpath.split(path.lstrip("/"))
        return self._listing(folder).get(name)

    def _folder_id(self, folder: str) -> str | None:
        if not folder:
            return self._tree_ish
        entry = self._entry(folder)
        return entry.blob if entry and entry.mode == _FOLDER_MODE else None

    def _listing(self, folder: str) -> dict[str, Entry]:
        if folder not in self._folders:
            tree = self._folder_id(folder)
            self._folders[folder] = self._list(tree) if tree else {}
        return self._folders[folder]

    def _list(self, tree: str) -> dict[str, Entry]:
        listing = {}
        for row in self._git.fields("ls-tree", "-z", tree):
            about, _, name = row.partition("\t")
            mode, _, blob = about.split()
            listing[name] = Entry(mode, blob)
        return listing
