"""Read and write single files of a tree, without listing all of it."""

import posixpath
from dataclasses import dataclass

from launcher.repo.commits import Entry
from launcher.repo.git import Git, Repo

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


def write_blob(repo: Repo, content: bytes) -> str:
    return Git(repo.root).text("hash-object", "-w", "--no-filters", "--stdin", stdin=content)


class Tree:
    """One tree. Each folder and file is fetched when first asked for; the top folder is ""."""

    def __init__(self, repo: Repo, tree_ish: str) -> None:
        self._git = Git(repo.root)
        self._tree_ish = tree_ish
        self._folders: dict[str, dict[str, Entry]] = {}
        self._contents: dict[str, bytes] = {}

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
        return self.content(self._entry(path))

    def text(self, path: str) -> str:
        return self.read(path).decode("utf-8-sig", errors="replace")

    def content(self, entry: Entry | None) -> bytes:
        if entry is None or entry.mode not in PLAIN_MODES:
            return b""
        if entry.blob not in self._contents:
            self._contents[entry.blob] = self._git.run("cat-file", "blob", entry.blob)
        return self._contents[entry.blob]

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
