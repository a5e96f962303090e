"""What every command of one launcher may reach: the policy, stated once."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from launcher.client.deny_rules import DenyRules
from launcher.client.restricted import restricted_by, shell_variables
from launcher.client.user_settings import config_dir, user_settings
from launcher.places import cache_home, state_home
from launcher.repo.git import Repo
from launcher.rules import Access
from launcher.rules.stacks import STACKS
from launcher.sandbox import credentials
from launcher.sandbox.home import find_listed
from launcher.sandbox.package_folders import package_folders
from launcher.sandbox.proxy import Hosts
from launcher.sandbox.sockets import unix_sockets
from launcher.sandbox.system import foreign_paths, system_paths
from launcher.sandbox.toolchains import toolchains
from launcher.sandbox.view import View
from launcher.worktrees.dependencies.installed import DependencyFinder
from launcher.worktrees.layout import Layout


class Policy:
    def __init__(self, repo: Repo, access: Access, dependencies: DependencyFinder) -> None:
        self.repo, self.access, self.dependencies = repo, access, dependencies
        self.settings = user_settings(repo.root)
        self.restricted = restricted_by(self.settings, repo.root)
        self.deny = DenyRules.of(self.settings, repo.root)
        ports = [f"localhost:{port}" for port in access.local_ports]
        self.reachable = Hosts([*access.hosts, *ports], self.deny.denied_hosts)
        """By a command."""
        self.fetchable = Hosts([*access.hosts, *self.deny.fetchable_hosts], self.deny.denied_hosts)
        """By the WebFetch tool."""
        self.readable = self._to_open(access.readable)
        self.writable = self._to_open(access.writable)
        # Not the user's own caches: what a worker's package.json left there would later run unconfined.
        self.downloads = cache_home() / "setup" / repo.key
        self._inherited = {**os.environ, **shell_variables(self.settings), **self.restricted.env}
        self.withheld = credentials.secret_names(self._inherited, access.local_ports) | {*self.deny.variables}

    def variables(self, *, setup: bool = False) -> dict[str, str]:
        """The user's environment, without its secrets."""
        withheld = self.withheld
        if setup:
            withheld = {name for name in withheld if not credentials.is_for_registries(name)}
            withheld.update(self.deny.variables)
        return {name: value for name, value in self._inherited.items() if name not in withheld}

    def without_secrets(self, variables: Mapping[str, str]) -> dict[str, str]:
        secret = credentials.secret_names(variables, self.access.local_ports)
        return {name: value for name, value in variables.items() if name not in secret}

    def view(
        self,
        layout: Layout,
        *,
        readable: Iterable[Path],
        writable: Iterable[Path],
        hidden: Iterable[Path] = (),
    ) -> View:
        """The files that a command may touch, with those that its shell adds."""
        for folder in self.writable:
            with suppress(OSError):  # only what exists can be mounted
                folder.mkdir(0o700, parents=True)
        opened = [*self.readable, *self.writable]
        return View.of(
            readable=[*self._always_readable, *self.sources(), layout.shadow, self.downloads, *readable],
            writable=[layout.worktree, layout.git_dir, *self.writable, *writable],
            read_only=[
                layout.worktree / ".git",
                *self.deny.in_the_worktree("Edit", layout.worktree),
                *self.deny.elsewhere("Edit", opened),
            ],
            hidden=[
                *self._always_hidden,
                *_env_files(self.sources()),
                *self.deny.in_the_worktree("Read", layout.worktree),
                *self.deny.elsewhere("Read", opened),
                *unix_sockets(),
                *hidden,
            ],
            hidden_unless_named=self._foreign,
        )

    def sources(self) -> list[Path]:
        """Where the code of the project's dependencies lies, and what the user has opened."""
        installed = filter(self._is_narrow, self.dependencies.last_found().folders)
        stores = [
            self.under_home[name] for stack in STACKS for name in stack.stores if name in self.under_home
        ]
        return [*installed, *stores, *self.readable]

    @cached_property
    def under_home(self) -> dict[str, Path]:
        """The toolchains that installers keep there, by their usual paths."""
        found = find_listed("toolchains")
        # Where a registry is open, its tool must be able to add to its store. It gets an empty, private one.
        for stack in STACKS:
            if any(self.reachable.admit(host, 443) for host in stack.hosts):
                for store in stack.stores:
                    found.pop(store, None)
        return found

    @cached_property
    def links_in_home(self) -> dict[str, Path]:
        """What the private HOME has of the real one."""
        home = Path.home()
        links = {name: path for name, path in self.under_home.items() if path.is_dir()}
        for path in (*self._toolchains, *self.readable, *self.writable):
            if home in path.parents and path.exists():
                links[str(path.relative_to(home))] = path
            elif home.is_relative_to(path):
                links |= {each.name: each for each in home.glob("[!.]*")}
        return links

    @cached_property
    def copies_in_home(self) -> dict[str, Path]:
        settings = find_listed("tool-settings").items()
        harmless = {name: path for name, path in settings if not credentials.holds_a_sign_in(path)}
        return self._files_among(self.under_home | harmless)

    def sign_ins_for_setup(self) -> dict[str, Path]:
        return self._files_among(find_listed("tool-settings") | find_listed("registries"))

    def readable_by_setup(self) -> list[Path]:
        folders = filter(self._is_narrow, package_folders(self._inherited))
        return [Path("/etc/resolv.conf"), *folders]  # the first is often a link into /run

    def _files_among(self, paths: Mapping[str, Path]) -> dict[str, Path]:
        denied = set(self.deny.elsewhere("Read", ()))
        return {name: path for name, path in paths.items() if _can_copy(path, denied)}

    def go_cache(self) -> Path | None:
        """The user's build cache, if this is a Go project."""
        usual = "Library/Caches" if sys.platform == "darwin" else os.environ.get("XDG_CACHE_HOME", ".cache")
        cache = Path(os.environ.get("GOCACHE") or Path.home() / usual / "go-build")
        is_go = any(any(self.repo.root.glob(sign)) for sign in ("go.mod", "go.work", "*/go.mod"))
        return cache if is_go and cache.is_dir() else None

    def could_open(self, path: Path) -> bool:
        """Whether to suggest it: never a secret, launch's own files, or a folder with all projects in it."""
        closed = {*self._always_hidden, Path("/proc"), Path("/dev"), Path("/run")} - {Path.home().resolve()}
        temporary = path.parent in (Path("/tmp"), Path("/private/tmp"))
        return self._is_narrow(path) and not temporary and closed.isdisjoint([path, *path.parents])

    @cached_property
    def _toolchains(self) -> list[Path]:
        found = toolchains(self._inherited)
        return [path for path in found if self._is_narrow(path) and not self._is_in_a_checkout(path)]

    @cached_property
    def _opened(self) -> set[Path]:
        return {path.resolve() for path in (*self.readable, *self.writable)}

    @cached_property
    def _foreign(self) -> list[Path]:
        """Other people's projects in the system's folders, unless the user has opened a folder above them."""
        return [path for path in foreign_paths() if self._opened.isdisjoint(path.parents)]

    @cached_property
    def _always_readable(self) -> list[Path]:
        history = [*_object_stores(self.repo.common_dir / "objects"), self.repo.common_dir / "lfs/objects"]
        return [*system_paths(), *self._toolchains, *self.under_home.values(), *history]

    @cached_property
    def _always_hidden(self) -> list[Path]:
        """Hidden even inside the system or a folder that is open."""
        launchers = [cache_home(), state_home(), config_dir()]
        for folder in launchers:
            with suppress(OSError):  # what does not exist yet could not be hidden later
                folder.mkdir(0o700, parents=True)
        unopened = set(_other_checkouts(self.repo)) - self._opened
        home = Path.home().resolve()
        if self._opened.isdisjoint([home, *home.parents]) and home != home.parent:
            unopened.add(home)  # it may lie in /opt or /usr
        secrets = [
            *credentials.credential_files(self.settings, self._inherited),
            *_env_files(self._toolchains),
        ]
        return [*launchers, *self.repo.checkouts, self.repo.common_dir, *unopened, *secrets]

    def _is_narrow(self, path: Path) -> bool:
        """A stray entry of PATH must not open all of HOME, or the folder that holds the user's projects."""
        return not any(
            each.is_relative_to(path.resolve()) for each in (Path.home().resolve(), self.repo.root)
        )

    def _is_in_a_checkout(self, path: Path) -> bool:
        return any(path.resolve().is_relative_to(checkout) for checkout in self.repo.checkouts)

    def _to_open(self, written: Iterable[str]) -> list[Path]:
        """Never the machine's /tmp, which holds the scripts that start sandboxes. Commands have their own."""
        paths = [Path(os.path.normpath(self.repo.root / os.path.expanduser(path))) for path in written]
        return [path for path in paths if os.path.realpath(path) != os.path.realpath("/tmp")]


def _can_copy(path: Path, denied: set[Path]) -> bool:
    return path.is_file() and os.access(path, os.R_OK) and denied.isdisjoint([path, *path.parents])


def _env_files(folders: Iterable[Path]) -> Iterator[Path]:
    """A dependency may be another project of the user's. Its code is needed, and its secrets are not."""
    return (folder / name for folder in folders for name in (".env", ".env.local", ".envrc", ".git/config"))


def _other_checkouts(repo: Repo) -> Iterator[Path]:
    for record in repo.common_dir.glob("worktrees/*/gitdir"):
        yield (record.parent / os.fsdecode(record.read_bytes()).rstrip("\n")).resolve().parent


def _object_stores(objects: Path) -> list[Path]:
    """A clone made with `--reference` borrows objects from others."""
    stores = [objects]
    for store in stores:
        with suppress(FileNotFoundError):
            lines = os.fsdecode((store / "info/alternates").read_bytes()).splitlines()
            stores += {(store / line).resolve() for line in lines if line} - set(stores)
    return stores
