"""The repository that git finds inside a worktree.

It borrows the user's objects and starts with a copy of their branches, tags and settings. So every git
command works, and none can change the user's repository or read a sign-in. The launcher never reads it.
"""

import os
import re
import shutil
import threading
from dataclasses import dataclass
from pathlib import Path

from launcher.repo.files import remove, version_of
from launcher.repo.git import Git, Repo
from launcher.secrets import secrets_in
from launcher.worktrees.contents import Contents
from launcher.worktrees.layout import Layout

_NOT_COPIED = re.compile(
    r"""
      (credential|include|includeif|hook|http|sendemail|safe|maintenance)\..* | .*\.gpgsign | lfs\.storage
    | core\.(bare|worktree|repositoryformatversion|fsmonitor|splitindex|ignorestat|sparsecheckout.*)
    | extensions\.(?!objectformat).* | remote\..*\.(promisor|partialclonefilter) | index\.sparse
    """,
    re.VERBOSE,
)
_SIGN_IN_OF_A_URL = re.compile(r"(?<=://)[^/@\s]+@")
_COPIED_FILES = ("shallow", "info/exclude", "info/attributes")
_REFS = ("refs/heads", "refs/tags", "refs/remotes")


@dataclass(frozen=True)
class _Template:
    version: str
    global_config: str
    local_config: str
    packed_refs: bytes
    global_ignores: bytes


class PrivateGit:
    """One for each pool: it reads the user's repository again only when that has changed."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._template: _Template | None = None
        self._reading = threading.Lock()

    def create(self, layout: Layout, git: Git, index: Path, contents: Contents, head: str) -> None:
        """`index` and the worktree hold `contents`. What those add to `head` shows as unstaged changes."""
        folder, common, template = layout.git_dir, self._repo.common_dir, self._current_template()
        remove(folder)
        for name in ("objects/info", "refs", "info"):
            (folder / name).mkdir(parents=True)
        (folder / "HEAD").write_text(f"{head}\n")
        (folder / "objects/info/alternates").write_bytes(os.fsencode(f"{common / 'objects'}\n"))
        (folder / "packed-refs").write_bytes(template.packed_refs)
        (folder / "config").write_bytes(os.fsencode(template.local_config))
        for name in _COPIED_FILES:
            if (common / name).is_file():
                shutil.copyfile(common / name, folder / name)
        if (common / "git-crypt/keys").is_dir():
            shutil.copytree(common / "git-crypt/keys", folder / "git-crypt/keys")
        _append(folder / "info/exclude", template.global_ignores)
        _append(folder / "info/attributes", _leave_line_ends_alone(contents.stored_with_crlf))

        shutil.copy2(index, folder / "index")
        if head != contents.commit:
            git.with_index(folder / "index").run("read-tree", "--reset", head)

        layout.home.mkdir(exist_ok=True)
        remove(layout.home / ".gitconfig")
        (layout.home / ".gitconfig").write_bytes(os.fsencode(template.global_config))

    def _current_template(self) -> _Template:
        watched = ("config", "packed-refs", "reftable", *_REFS)
        version = version_of(self._repo.common_dir / name for name in watched)
        with self._reading:
            if self._template is None or self._template.version != version:
                self._template = _read_template(self._repo, version)
            return self._template


def _read_template(repo: Repo, version: str) -> _Template:
    global_config = ""
    local_config = "[core]\nrepositoryformatversion = 1\n"
    ignores = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "git/ignore"
    fields = os.fsdecode(repo.query("config", "--list", "--show-scope", "-z") or b"").split("\0")[:-1]
    for scope, setting in zip(fields[::2], fields[1::2], strict=True):
        name, has_value, value = setting.partition("\n")
        if name == "core.excludesfile":
            ignores = repo.root / os.path.expanduser(value)
        elif scope in ("system", "global"):
            global_config += _as_config(name, value if has_value else "true")
        else:
            local_config += _as_config(name, value if has_value else "true")
    refs = Git(repo.root).run("for-each-ref", "--format=%(objectname) %(refname)", *_REFS)
    global_ignores = ignores.read_bytes() if ignores.is_file() else b""
    return _Template(version, global_config, local_config, refs, global_ignores)


def _as_config(name: str, value: str) -> str:
    """One setting as a config file spells it; nothing for one that is secret or would not work here."""
    if value.startswith("http"):
        value = _SIGN_IN_OF_A_URL.sub("", value)
    if _NOT_COPIED.fullmatch(name) or secrets_in(name, value) or secrets_in("", name):
        return ""
    section, _, rest = name.partition(".")
    subsection, _, key = rest.rpartition(".")
    heading = f"{section} {_quoted(subsection)}" if subsection else section
    return f"[{heading}]\n{key} = {_quoted(value)}\n"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _leave_line_ends_alone(paths: list[str]) -> bytes:
    patterns = (re.sub(r"[\\*?\[]", r"\\\g<0>", f"/{path}") for path in paths)
    return os.fsencode("".join(f"{_quoted(pattern)} -text\n" for pattern in patterns))


def _append(file: Path, lines: bytes) -> None:
    with file.open("ab") as opened:
        opened.write(b"\n" + lines)
