"""What holds for every cell of one launcher: the policy, stated once."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from launcher.client.restricted import restricted_by
from launcher.client.user_settings import config_dir, user_settings
from launcher.places import cache_home, state_home
from launcher.repo.git import Repo
from launcher.rules import Access
from launcher.sandbox import credentials, git_config, seccomp
from launcher.sandbox.gate import Gate, Hosts
from launcher.sandbox.policy import Policy
from launcher.sandbox.steady import steady
from launcher.sandbox.user_rules import UserRules
from launcher.worktrees.dependencies.installed import Survey

_HISTORY = ("HEAD", "objects", "refs", "packed-refs", "shallow", "info")


class Terms:
    def __init__(self, repo: Repo, access: Access, survey: Survey) -> None:
        self.repo, self.access = repo, access
        settings = user_settings(repo.root)
        self.restricted = restricted_by(settings, repo.root)
        self.rules = UserRules.of(settings, repo.root)
        ports = [f"localhost:{port}" for port in access.local_ports]
        self.gate = Gate(
            reachable=Hosts([*access.hosts, *ports], self.rules.denied_hosts),
            fetchable=Hosts([*access.hosts, *self.rules.fetchable_hosts], self.rules.denied_hosts),
        )
        self.opened = [repo.root / os.path.expanduser(folder) for folder in access.writable]
        # Not the user's own caches: what a worker's package.json left there would later run unconfined.
        self.setup_cache = cache_home() / "setup" / repo.key
        self._credentials = list(credentials.credential_files(settings, self._inherited()))
        self._survey = survey

    def secrets(self, *, setup: bool = False) -> set[str]:
        """The variables to withhold."""
        names = credentials.secret_names(self._inherited(), self.access.local_ports)
        needed = filter(credentials.is_for_registries, names) if setup else ()
        return names.difference(needed).union(self.rules.variables)

    def policy(self, worktree: Path, scratch: Path, *, setup: bool = False) -> Policy:
        """The files that a worker's shell, a check or `setup` may touch."""
        git = self.repo.common_dir
        # Git stops at a config that it cannot read, but does without one that is not there.
        signed_in = git_config.has_sign_in(git / "config")
        history = [git / name for name in _HISTORY] if signed_in else [git]
        private = [state_home(), config_dir(), self.repo.data_dir]
        downloads = [self.setup_cache] if setup else []
        for folder in (worktree / ".claude", *private, *downloads, *self.opened):
            with suppress(OSError):  # only what exists can be mounted
                folder.mkdir(0o700, parents=True)
        policy = Policy.of(
            writable=[worktree, scratch, *downloads, *self.opened],
            read_only=[worktree / ".git", worktree / ".claude", *self.rules.paths("Edit", worktree)],
            readable=[*history, worktree.parent, self.setup_cache, *self._dependencies()],
            empty=[] if setup else [Path.home() / ".npmrc"],  # yarn stops if it cannot open this one
            hidden=[
                # The checkout is hidden whole, so a secret in it is safe whatever its name or age.
                *self.repo.checkouts,
                git if signed_in else git / "modules",
                *filter(git_config.has_sign_in, git_config.global_files()),
                cache_home(),
                *private,
                *self._credentials,
                *([] if setup else credentials.registry_files()),
                *self.rules.paths("Read", worktree),
                *(seccomp.datagram_sockets() if sys.platform == "linux" else []),
            ],
        )
        return steady(policy) if sys.platform == "linux" else policy

    def _dependencies(self) -> list[Path]:
        """What a worktree borrows from the checkout."""
        installed = self._survey.installed()
        folders = [self.repo.root / path for path in installed.node.paths]
        for python in installed.pythons.values():
            base = python.interpreter.resolve().parent.parent
            folders += [python.prefix, base, *python.sites, *python.scripts]
        return folders

    def _inherited(self) -> dict[str, str]:
        return {**os.environ, **self.restricted.env}
