"""All that a machine learns of the launcher's checkout, besides commits. No credential is among it."""

import hashlib
import os
import socket
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from launcher.client.deny_rules import DenyRules
from launcher.client.options import Json
from launcher.client.portable_rules import as_settings
from launcher.client.user_settings import user_settings
from launcher.errors import LaunchError
from launcher.repo.commits import resolve
from launcher.repo.git import Git, Repo
from launcher.repo.snapshot import snapshot
from launcher.rules.config import Config
from launcher.worktrees.dependencies.installed import INCLUDE, DependencyFinder, Installed
from launcher.worktrees.dependencies.submodules import gitlinks


@dataclass(frozen=True)
class Clone:
    """The repository itself, or one of its submodules."""

    path: str
    """From the checkout's root; empty for the repository itself."""
    object_format: str
    commit: str
    shallow: tuple[str, ...]
    """The commits at which its history ends."""
    refs: dict[str, str]
    """The branches and tags in that history, for `git describe` and its like."""
    uses_lfs: bool


@dataclass(frozen=True)
class File:
    content: bytes
    mode: int


@dataclass(frozen=True)
class Project:
    key: str
    """Names its folder on a machine, the same for every batch from this checkout."""
    name: str
    clones: tuple[Clone, ...]
    """The repository first."""
    git_files: dict[str, bytes]
    """By their paths under `.git`."""
    included: dict[str, File]
    forbidden: Json
    """The user's deny rules, as the client's settings."""
    config: Config
    sandboxed: bool


def describe(repo: Repo, config: Config, *, sandboxed: bool) -> Project:
    installed = DependencyFinder(repo).installed()
    _require_setup(installed, config)
    commit = snapshot(repo).commit
    _require_no_git_crypt(repo, commit)
    return Project(
        key=hashlib.sha256(os.fsencode(f"{socket.gethostname()}:{repo.root}")).hexdigest()[:12],
        name=repo.checkouts[-1].name or "repo",
        clones=(_main_clone(repo, commit), *_submodules(repo.root, "", commit)),
        git_files=_git_files(repo),
        included=_included(installed) if config.cluster_include else {},
        forbidden=as_settings(DenyRules.of(user_settings(repo.root), repo.root)),
        config=replace(config, notify=None, authorities={}, cluster=None),
        sandboxed=sandboxed,
    )


def _require_setup(installed: Installed, config: Config) -> None:
    found = [*installed.pythons, *installed.node.paths]
    if found and not config.setup:
        raise LaunchError(
            f"The dependencies in {found[0]} do not travel to other machines. In launch.toml, set `setup` to "
            'the command that installs them (or to "true", if no check needs them), and run `launch trust`.'
        )


def _require_no_git_crypt(repo: Repo, commit: str) -> None:
    """A machine would see only ciphertext, and would commit a new secret in the clear."""
    if _uses_filter(repo.root, commit, "git-crypt"):
        raise LaunchError(
            "This repository is unlocked with git-crypt, and its key does not travel to other machines. "
            "Run its batches without a cluster."
        )


def _uses_filter(folder: Path, commit: str, name: str) -> bool:
    git = Git(folder)
    if not git.run("config", "--get-regexp", rf"^filter\.{name}.*\.(clean|process)$", ok=(0, 1)):
        return False
    pattern = f"filter={name}"
    own = _read(folder / git.text("rev-parse", "--git-path", "info/attributes"))
    committed = git.run("grep", "-l", "-F", pattern, commit, "--", ":(glob)**/.gitattributes", ok=(0, 1))
    return pattern.encode() in own or bool(committed)


def _main_clone(repo: Repo, commit: str) -> Clone:
    shallow = _read(repo.common_dir / "shallow").decode().split()
    refs = {}
    if repo.query("config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"):
        shallow = [resolve(repo, "HEAD") or commit]  # sending its history would first download all of it
    else:
        kinds = ("refs/heads", "refs/tags", "refs/remotes")
        rows = repo.git("for-each-ref", "--format=%(refname) %(objectname)", f"--merged={commit}", *kinds)
        refs = {name: target for name, _, target in (row.partition(" ") for row in rows.split("\n") if row)}
    return _clone(repo.root, "", commit, shallow, refs)


def _submodules(root: Path, parent: str, commit: str) -> Iterator[Clone]:
    """Those that the checkout has, each without its history."""
    for name, pinned in gitlinks(Git(root / parent), commit).items():
        path = os.path.join(parent, name)
        if (root / path / ".git").exists() and Git(root / path).run("cat-file", "-t", pinned, ok=(0, 128)):
            yield _clone(root, path, pinned, [pinned], {})
            yield from _submodules(root, path, pinned)


def _clone(root: Path, path: str, commit: str, shallow: list[str], refs: dict[str, str]) -> Clone:
    object_format = Git(root / path).text("rev-parse", "--show-object-format")
    return Clone(
        path, object_format, commit, tuple(sorted(shallow)), refs, _uses_filter(root / path, commit, "lfs")
    )


def _git_files(repo: Repo) -> dict[str, bytes]:
    """They decide what of a worker's files is committed, which must not depend on the machine."""
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "git/ignore"
    named = Git(repo.root).text("config", "--type=path", "core.excludesFile", ok=(0, 1))
    ignores = [repo.root / named if named else usual, repo.common_dir / "info/exclude"]
    return {
        "info/exclude": b"\n".join(map(_read, ignores)),
        "info/attributes": _read(repo.common_dir / "info/attributes"),
    }


def _included(installed: Installed) -> dict[str, File]:
    files = {path: installed.repo.root / path for path in (INCLUDE, *installed.included)}
    return {
        path: File(file.read_bytes(), file.stat().st_mode) for path, file in files.items() if file.is_file()
    }


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""
