"""Find a repository, and run git in it."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from launcher.errors import LaunchError

# Hooks and the file monitor are commands that a worker may have written.
_NO_HOOKS = ("-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false")
_NAMING_A_REPOSITORY = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_NAMESPACE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"),
    *("GIT_IMPLICIT_WORK_TREE", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_CONFIG"),
)
_NO_ROOM = ("No space left on device", "no space left on device", "Out of diskspace", "Disk quota exceeded")


class GitError(LaunchError):
    """git failed, or found no repository."""


class DiskFull(LaunchError):
    def __init__(self, where: Path) -> None:
        super().__init__(
            f"The disk is full (while writing for {where}). Free some space, "
            "for instance with `launch clean`, and try again."
        )


def forget_inherited_repository() -> None:
    """A git hook or alias exports where its repository is. Every git below us would act on that one."""
    for name in _NAMING_A_REPOSITORY:
        os.environ.pop(name, None)


def require_room(*folders: Path) -> None:
    for folder in folders:
        if shutil.disk_usage(folder).free < 4096:
            raise DiskFull(folder)


@dataclass(frozen=True)
class Git:
    """git with hooks off, in one folder and one environment."""

    cwd: Path
    env: Mapping[str, str] = field(default_factory=dict)
    options: tuple[str, ...] = ()
    holding: tuple[int, ...] = ()
    """Descriptors of locks, which stay held until git ends even if the launcher is killed."""
    terminal: bool = False
    """Whether git may prompt. Otherwise Ctrl-C does not reach it, so it never stops halfway."""

    def configured(self, *settings: str) -> "Git":
        """The same with `name=value` settings, which beat the user's."""
        return replace(self, options=(*self.options, *(word for item in settings for word in ("-c", item))))

    def with_index(self, index: Path) -> "Git":
        # A split index would leave its shared half in the user's .git.
        return replace(self, env={**self.env, "GIT_INDEX_FILE": str(index)}).configured(
            "core.splitIndex=false", "core.safecrlf=false"
        )

    def run(self, *args: str, stdin: bytes = b"", ok: Container[int] = (0,)) -> bytes:
        import git

        started: git.Git.AutoInterrupt = git.Git(self.cwd).execute(
            [
                "git",
                *_NO_HOOKS,
                *_configured_hooks_off(self.cwd, self.env.get("GIT_DIR")),
                *self.options,
                *args,
            ],
            env={**self.env, "LAUNCH_FALSE": "false"},
            istream=subprocess.PIPE,
            as_process=True,
            pass_fds=self.holding,
            start_new_session=not self.terminal,
        )
        try:
            output, errors = started.communicate(stdin)
        except KeyboardInterrupt:
            if not (stdin or self.terminal):
                started.communicate()  # GitPython would end it, perhaps with half the files written
            raise
        if started.returncode in ok:
            return bytes(output)
        cause = errors.decode(errors="replace").strip() or f"exit code {started.returncode}"
        if any(sign in cause for sign in _NO_ROOM):
            raise DiskFull(self.cwd)
        require_room(self.cwd)  # git does not always say why it could not write
        raise GitError(f"git {args[0]} failed in {self.cwd}: {cause}")

    def text(self, *args: str, stdin: bytes = b"", ok: Container[int] = (0,)) -> str:
        return os.fsdecode(self.run(*args, stdin=stdin, ok=ok)).removesuffix("\n")

    def fields(self, *args: str, stdin: Iterable[str] = (), ok: Container[int] = (0,)) -> list[str]:
        """Run a command whose input and output are NUL-terminated fields (its `-z`)."""
        given = b"".join(os.fsencode(item) + b"\0" for item in stdin)
        return os.fsdecode(self.run(*args, stdin=given, ok=ok)).split("\0")[:-1]


@dataclass(frozen=True)
class Repo:
    root: Path
    common_dir: Path
    """The folder that all worktrees of the repository share: usually `.git`."""

    @classmethod
    def find(cls, start: Path | None = None) -> "Repo":
        start = start or Path.cwd()
        found = _query(start, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
        if found.returncode:
            cause = os.fsdecode(found.stderr).strip().removeprefix("fatal: ")
            raise GitError(f"{start}: {cause}. Run launch inside a git checkout (`git init` makes one).")
        root, common_dir = os.fsdecode(found.stdout).splitlines()
        return cls(Path(root), Path(common_dir))

    @property
    def checkouts(self) -> list[Path]:
        """Where launch started and, if that is a linked worktree, the main checkout too."""
        main = [self.common_dir.parent] if self.common_dir.name == ".git" else []
        return list(dict.fromkeys([self.root, *main]))

    @property
    def key(self) -> str:
        """Names this repository's folders in the cache."""
        return hashlib.sha256(os.fsencode(self.common_dir)).hexdigest()[:12]

    @property
    def data_dir(self) -> Path:
        """Where launch keeps this repository's ledger and locks."""
        return self.common_dir / "launch"

    def git(self, *args: str, env: Mapping[str, str] | None = None) -> str:
        """Run git with hooks off, and return its output without the last newline."""
        return Git(self.root, env or {}).text(*args)

    def query(self, *args: str, stdin: bytes = b"") -> bytes | None:
        """Ask git a read-only question; None if it has no answer.

        For the commit hook and for starting a lead, where importing GitPython would double the wait.
        """
        answer = _query(self.root, *args, stdin=stdin)
        return None if answer.returncode else answer.stdout


def _configured_hooks_off(cwd: Path, git_dir: str | None) -> list[str]:
    """From 2.54 git also runs the hooks that its config names, whatever `core.hooksPath` says."""
    # Not `-c`, which cannot spell a name that holds `=`.
    return [
        f"--config-env=hook.{name}.enabled=LAUNCH_FALSE" for name in configured_hooks(git_dir or str(cwd))
    ]


@cache
def configured_hooks(place: str) -> set[str]:
    """`place` is a checkout, its git folder or a `.git` file."""
    where = ("--git-dir", place) if os.path.isfile(place) else ("-C", place)
    keys = _query(Path("/"), *where, "config", "-z", "--name-only", "--get-regexp", r"^hook\..+\.").stdout
    return {key.removeprefix("hook.").rpartition(".")[0] for key in os.fsdecode(keys).split("\0") if key}


def _query(cwd: Path, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["git", *args], cwd=cwd, input=stdin, capture_output=True)
