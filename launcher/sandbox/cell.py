"""One worktree's confinement: its worker, its checks and its setup."""

import os
import shlex
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from launcher.client.options import Options
from launcher.errors import LaunchError
from launcher.repo.git import Repo
from launcher.rules import Access, Role
from launcher.sandbox import bubblewrap, environment, git_config, seatbelt, worker
from launcher.sandbox.policy import Policy
from launcher.sandbox.probe import unavailable
from launcher.sandbox.programs import outside, program, relays, script
from launcher.sandbox.steady import finishing
from launcher.sandbox.terms import Terms
from launcher.worktrees.dependencies.installed import Survey

_LINUX = sys.platform == "linux"


@dataclass(frozen=True)
class Command:
    argv: list[str]
    env: dict[str, str]
    """The whole environment."""


class Sandbox:
    """One for each launcher."""

    def __init__(self, repo: Repo, access: Access, *, enabled: bool, survey: Survey | None = None) -> None:
        """Given a pool's `survey`, it opens just the dependencies that the pool's worktrees borrow."""
        self.enabled = enabled
        self._terms = Terms(repo, access, survey or Survey(repo))

    def require(self) -> None:
        if self.enabled and (cause := unavailable()):
            raise LaunchError(f"{cause} On a disposable machine, `--no-sandbox` runs workers unconfined.")

    @contextmanager
    def cell(self, worktree: Path, env: Mapping[str, str]) -> Iterator["Cell"]:
        """`env` is set inside the sandbox only, since its PATH may name folders that a worker writes."""
        with ExitStack() as stack:
            # Not under TMPDIR, which can be too long for the path of a Unix socket.
            folder = tempfile.TemporaryDirectory(prefix="launch-", dir="/tmp", ignore_cleanup_errors=True)
            scratch = Path(stack.enter_context(folder)).resolve()
            yield Cell(self._terms, self.enabled, worktree.resolve(), env, scratch, stack)


@dataclass
class Cell:
    terms: Terms
    enabled: bool
    worktree: Path
    env: Mapping[str, str]
    scratch: Path
    """Only folders below it are opened for writing; its own files are the launcher's."""
    stack: ExitStack

    def worker(self, role: Role) -> Options:
        terms, tools = self.terms, worker.tools(role)
        options = terms.restricted + worker.unattended(role, self.worktree, terms.rules.deny(self.worktree))
        options += worker.surroundings(self.worktree, terms.access if "Bash" in tools else Access())
        client = str(self._folder("client"))
        options += Options(env=outside() | {"TMPDIR": client, "CLAUDE_CODE_TMPDIR": client})
        if "WebFetch" in tools:
            options += worker.fetch_hook(self._gate_port)
        return options + self._worker_shell() if "Bash" in tools else options

    def command(self, shell_command: str) -> Command:
        tmp = self._folder("check")
        return self._confined(self._prelude(tmp) + shell_command, tmp, setup=False)

    def setup(self, shell_command: str) -> Command:
        tmp = self._folder("setup")
        caches = environment.setup_caches(self.terms.setup_cache) if self.enabled else {}
        return self._confined(self._exports(tmp, caches) + shell_command, tmp, setup=True)

    def _worker_shell(self) -> Options:
        tmp, prelude, secrets = self._folder("worker"), self.scratch / "prelude.sh", self.terms.secrets()
        # A shell can unset only plain names, and the client refuses to hear of others.
        plain = sorted(name for name in secrets if name.isascii() and name.isidentifier())
        policy = self.terms.policy(self.worktree, tmp) if self.enabled else Policy(())
        opening = f"unset -v {' '.join(plain)}\n{finishing(policy)}"
        prelude.write_bytes(os.fsencode(opening + self._prelude(tmp)))
        shell = {"CLAUDE_CODE_SHELL": program("bash"), "CLAUDE_ENV_FILE": str(prelude)}
        options = Options(env=dict.fromkeys(secrets.difference(plain), "") | shell)
        if self.enabled and _LINUX and os.geteuid() == 0:
            options += worker.as_root(self.scratch)
        if self.enabled:
            options += worker.sandboxed(
                policy,
                git_dir=self.terms.repo.common_dir,
                secrets=plain,
                gate_port=self._gate_port if self._gated else None,
                local_ports=bool(self.terms.access.local_ports),
            )
        return options

    def _confined(self, shell: str, tmp: Path, *, setup: bool) -> Command:
        words = [program("bash"), "-c", script("tether.sh"), "tether"]
        if self.enabled:
            policy = self.terms.policy(self.worktree, tmp, setup=setup)
            if _LINUX:
                network = setup or (self._gated and self._gate_socket)
                words = bubblewrap.confine(policy, self.scratch, network)
            else:
                ports = [*self.terms.access.local_ports, self._gate_port] if self._gated else []
                words += seatbelt.confine(policy, ports, network=setup)
        secrets = self.terms.secrets(setup=setup)
        return Command(
            [*words, program("bash"), "-c", f"cd {shlex.quote(str(self.worktree))} || exit\n{shell}"],
            {name: value for name, value in os.environ.items() if name not in secrets} | outside(),
        )

    def _prelude(self, tmp: Path) -> str:
        """What a worker's shell and a check both run first, inside the sandbox."""
        variables = environment.caches(tmp / ".cache") if self.enabled else {}
        if not self._gated:
            return self._exports(tmp, variables)
        variables |= environment.proxies(bubblewrap.PROXY_PORT if _LINUX else self._gate_port)
        ports = self.terms.access.local_ports if _LINUX else ()
        gate = f"proxyport={bubblewrap.PROXY_PORT},nodelay"
        opening = relays({port: f"PROXY:127.0.0.1:localhost:{port},{gate}" for port in ports})
        return opening + self._exports(tmp, variables)

    def _exports(self, tmp: Path, variables: Mapping[str, str]) -> str:
        temporary = {"TMPDIR": str(tmp)} | ({"XDG_RUNTIME_DIR": str(tmp)} if self.enabled else {})
        variables = {**temporary, **git_config.stand_ins(self.scratch), **variables, **self.env}
        return f"export {shlex.join(f'{name}={value}' for name, value in variables.items())}\n"

    def _folder(self, name: str) -> Path:
        (self.scratch / name).mkdir(0o700, exist_ok=True)
        return self.scratch / name

    @property
    def _gated(self) -> bool:
        return self.enabled and bool(self.terms.gate.reachable.allowed)

    @cached_property
    def _gate_port(self) -> int:
        port: int = self.stack.enter_context(self.terms.gate.serving()).getsockname()[1]
        return port

    @cached_property
    def _gate_socket(self) -> Path:
        self.stack.enter_context(self.terms.gate.serving(self.scratch / "gate"))
        return self.scratch / "gate"
