"""One worktree's confinement: its worker, its checks and its setup."""

import os
import shlex
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from launcher.client.options import Options
from launcher.client.restricted import restricted_by
from launcher.client.user_settings import user_settings
from launcher.errors import LaunchError
from launcher.places import cache_home, state_home
from launcher.repo.git import Repo
from launcher.rules import Access, Role
from launcher.sandbox import bubblewrap, checkout, credentials, environment, seatbelt, worker
from launcher.sandbox.gate import Gate, Hosts
from launcher.sandbox.policy import Policy
from launcher.sandbox.probe import unavailable
from launcher.sandbox.programs import program, relays, safe_path, script
from launcher.sandbox.user_rules import UserRules

_LINUX = sys.platform == "linux"


@dataclass(frozen=True)
class Command:
    """To be spawned in the worktree's root."""

    argv: list[str]
    env: dict[str, str]


class Sandbox:
    """What all the cells of one launcher share."""

    def __init__(self, repo: Repo, access: Access, *, enabled: bool) -> None:
        self.repo, self.access, self.enabled = repo, access, enabled
        settings = user_settings(repo.root)
        self.restricted = restricted_by(settings, repo.root)
        self.rules = UserRules.of(settings, repo.root)
        inherited = {**os.environ, **self.restricted.env}
        self.secrets = credentials.secret_names(inherited, access.local_ports) | set(self.rules.variables)
        self.credential_files = list(credentials.credential_files(settings, inherited))
        self.registry_files = credentials.registry_files()
        self.gate = Gate(
            Hosts([*access.hosts, *(f"localhost:{p}" for p in access.local_ports)], self.rules.denied_hosts),
            Hosts([*access.hosts, *self.rules.fetchable_hosts], self.rules.denied_hosts),
        )

    def require(self) -> None:
        if self.enabled and (cause := unavailable()):
            raise LaunchError(f"{cause} On a disposable machine, `--no-sandbox` runs workers unconfined.")

    @contextmanager
    def cell(self, worktree: Path, env: Mapping[str, str]) -> Iterator["Cell"]:
        with ExitStack() as stack:
            # Not under TMPDIR, which can be too long for the path of a Unix socket.
            scratch = tempfile.TemporaryDirectory(prefix="launch-", dir="/tmp", ignore_cleanup_errors=True)
            yield Cell(self, worktree.resolve(), env, Path(stack.enter_context(scratch)).resolve(), stack)

    @cached_property
    def _dependencies(self) -> list[Path]:
        return checkout.dependencies(self.repo)

    def policy(self, worktree: Path, scratch: Sequence[Path], *, registries: bool = False) -> Policy:
        """The one statement of what a worker's shell, a check and `setup` may touch."""
        opened = [self.repo.root / Path(folder).expanduser() for folder in self.access.writable]
        for folder in (worktree / ".claude", self.repo.data_dir, state_home(), *opened):
            with suppress(OSError):  # only what exists can be mounted
                folder.mkdir(0o700, parents=True)
        shown = self.registry_files if registries else []
        return Policy.of(
            writable=[worktree, *scratch, *opened],
            read_only=[worktree / ".git", worktree / ".claude", *self.rules.paths("Edit", worktree)],
            readable=[self.repo.common_dir, *self._dependencies],
            hidden=[
                *checkout.checkouts(self.repo),
                self.repo.data_dir,
                *(path for path in self.credential_files + self.registry_files if path not in shown),
                *self.rules.paths("Read", worktree),
            ],
        )


@dataclass
class Cell:
    sandbox: Sandbox
    worktree: Path
    env: Mapping[str, str]
    scratch: Path
    """Only the folders below it are opened for writing; its own files are the launcher's."""
    stack: ExitStack

    def worker(self, role: Role) -> Options:
        sandbox, tmp = self.sandbox, self._folder("worker")
        # The client runs this file in its shell, inside the sandbox. Its own PATH stays the launcher's.
        prelude = self.scratch / "prelude.sh"
        prelude.write_bytes(os.fsencode(self._prelude(self._variables(tmp))))
        client = str(self._folder("client"))
        own = {
            "PATH": safe_path(),
            "TMPDIR": client,
            "CLAUDE_CODE_TMPDIR": client,
            "CLAUDE_CODE_SHELL": program("bash"),
            "CLAUDE_ENV_FILE": str(prelude),
        }
        options = sandbox.restricted + Options(env=own)
        options += worker.unattended(role, self.worktree, sandbox.rules.deny(self.worktree))
        if "WebFetch" in worker.tools(role):
            options += worker.fetch_hook(self._gate_port)
        if sandbox.enabled and "Bash" in worker.tools(role):
            options += worker.sandboxed(
                sandbox.policy(self.worktree, [tmp]),
                git_dir=sandbox.repo.common_dir,
                masked=self._replaced,
                secrets=sandbox.secrets,
                gate_port=self._gate_port if self._gated else None,
                local_ports=bool(sandbox.access.local_ports),
            )
        return options

    def command(self, shell_command: str) -> Command:
        tmp = self._folder("check")
        env = {name: value for name, value in os.environ.items() if name not in self.sandbox.secrets}
        shell = self._prelude(self._variables(tmp)) + shell_command
        return Command(self._confined(shell, [tmp], setup=False), env | {"PATH": safe_path()})

    def setup(self, shell_command: str) -> Command:
        # Not the user's caches: what a worker's package.json leaves there would later run unconfined.
        cache = cache_home() / "setup" / sha256(bytes(self.sandbox.repo.common_dir)).hexdigest()[:12]
        cache.mkdir(parents=True, exist_ok=True)
        tmp = self._folder("setup")
        withheld = {name for name in self.sandbox.secrets if not credentials.is_for_registries(name)}
        env = {name: value for name, value in os.environ.items() if name not in withheld}
        variables = {"TMPDIR": str(tmp), **self.env}
        if self.sandbox.enabled:
            variables |= environment.caches(cache) | {"npm_config_store_dir": str(cache / "pnpm")}
        shell = _exports(variables) + shell_command
        return Command(self._confined(shell, [tmp, cache], setup=True), env | {"PATH": safe_path()})

    def _confined(self, shell: str, scratch: Sequence[Path], *, setup: bool) -> list[str]:
        bash = [program("bash"), "-c", f"cd {shlex.quote(str(self.worktree))} || exit\n{shell}"]
        tether = [program("bash"), "-c", script("tether.sh"), "tether"]
        if not self.sandbox.enabled:
            return tether + bash
        policy = self.sandbox.policy(self.worktree, scratch, registries=setup)
        if not _LINUX:
            ports = [*self.sandbox.access.local_ports, self._gate_port] if self._gated else []
            return tether + seatbelt.confine(policy, ports, network=setup) + bash
        outer = bubblewrap.network_through(self._gate_socket) if self._gated and not setup else []
        return (
            outer
            + bubblewrap.confine(policy, self.scratch, self._replaced, network=setup or bool(outer))
            + bash
        )

    def _variables(self, tmp: Path) -> dict[str, str]:
        variables = {"TMPDIR": str(tmp)}
        if self.sandbox.enabled:
            variables |= environment.caches(tmp / ".cache")
        if self._gated:
            variables |= environment.proxies(bubblewrap.PROXY_PORT if _LINUX else self._gate_port)
        return variables | dict(self.env)

    def _prelude(self, variables: Mapping[str, str]) -> str:
        """What a worker's shell and a check both run first."""
        secrets = sorted(name for name in self.sandbox.secrets if name.isidentifier())
        lines = f"unset -v {' '.join(secrets)}\n"
        if self._gated and _LINUX and (ports := self.sandbox.access.local_ports):
            through_the_gate = f"PROXY:127.0.0.1:localhost:{{}},proxyport={bubblewrap.PROXY_PORT},nodelay"
            lines += relays({port: through_the_gate.format(port) for port in ports})
        return lines + _exports(variables)

    def _folder(self, name: str) -> Path:
        (self.scratch / name).mkdir(exist_ok=True)
        return self.scratch / name

    @property
    def _gated(self) -> bool:
        return self.sandbox.enabled and bool(self.sandbox.gate.reachable.allowed)

    @cached_property
    def _gate_port(self) -> int:
        port: int = self.stack.enter_context(self.sandbox.gate.serving()).getsockname()[1]
        return port

    @cached_property
    def _gate_socket(self) -> Path:
        self.stack.enter_context(self.sandbox.gate.serving(self.scratch / "gate"))
        return self.scratch / "gate"

    @cached_property
    def _replaced(self) -> dict[Path, Path]:
        blanked = checkout.config_without_secrets(self.sandbox.repo)
        if blanked is None:
            return {}
        (self.scratch / "gitconfig").write_text(blanked)
        return {self.sandbox.repo.common_dir / "config": self.scratch / "gitconfig"}


def _exports(variables: Mapping[str, str]) -> str:
    """Set in the shell, not before it, so that they reach nothing that runs outside the sandbox."""
    return f"export {' '.join(shlex.quote(f'{name}={value}') for name, value in variables.items())}\n"
