"""Write the program that runs its one argument as a shell command inside the sandbox."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from launcher.client.worker import project_variables
from launcher.sandbox import bubblewrap, environment, seatbelt
from launcher.sandbox.home import furnish
from launcher.sandbox.neighbours import link_neighbours
from launcher.sandbox.policy import Policy
from launcher.sandbox.programs import outside, program, relays
from launcher.sandbox.proxy import proxy
from launcher.sandbox.sockets import listening_ports
from launcher.sandbox.view import Mode, View
from launcher.worktrees.layout import Layout

_LINUX = sys.platform == "linux"


@dataclass(frozen=True)
class Entrance:
    program: Path
    view: View
    variables: Mapping[str, str]
    shared: Path
    """A folder that commands can read."""
    client_tmp: Path
    """A folder in which a client and its commands exchange files."""


@dataclass(frozen=True)
class EntranceWriter:
    policy: Policy
    layout: Layout
    env: Mapping[str, str]
    scratch: Path
    """An empty folder for the entrance's own files."""
    stack: ExitStack
    for_setup: bool = False
    """With the network, the sign-ins to package registries, and a HOME of its own to hold those."""

    def write(self, also_readable: Sequence[Path] = ()) -> Entrance:
        view = self._view(also_readable)
        proxy_port = self._start_proxy()
        variables = self._variables(proxy_port)
        inside = self._folder("shared") / "inside.sh"
        inside.write_bytes(os.fsencode(self._script_inside(view, variables, proxy_port)))
        words = [program("env"), "-i", *self._confinement(view, proxy_port), program("bash"), str(inside)]
        entrance = self.scratch / "enter"
        entrance.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join(words)} "$1"\n'))
        entrance.chmod(0o700)
        return Entrance(entrance, view, variables, self._folder("shared"), self._folder("client"))

    def _view(self, also_readable: Sequence[Path]) -> View:
        readable = [self._folder("shared"), *also_readable]
        writable = [self._folder("client"), self._home]
        if not _LINUX:
            writable.append(self._folder("tmp"))
        if self.for_setup:
            self.policy.downloads.mkdir(0o700, parents=True, exist_ok=True)
            readable += self.policy.readable_by_setup()
            writable.append(self.policy.downloads)
        # The client takes a command's output from here, so a link in it could lead anywhere.
        outputs = self._folder(f"client/claude-{os.getuid()}")
        view = self.policy.view(self.layout, readable=readable, writable=writable, hidden=[outputs])
        view.links.update(link_neighbours(self.policy, self.layout))
        return view

    def _start_proxy(self) -> int | None:
        """Returns the port at which commands find it; None if they need none."""
        if self.for_setup or not (self.layout.sandboxed and self.policy.reachable.allowed):
            return None
        if _LINUX:
            self.stack.enter_context(proxy(self.policy.reachable, self._proxy_socket))
            return bubblewrap.PROXY_PORT
        port: int = self.stack.enter_context(proxy(self.policy.reachable)).getsockname()[1]
        return port

    def _variables(self, proxy_port: int | None) -> dict[str, str]:
        variables = self.policy.variables(setup=self.for_setup) | project_variables(self.layout.cwd)
        if not self.layout.sandboxed:
            return variables | dict(self.env)
        home = self.layout.seen(self._home)
        tmp = Path("/tmp") if _LINUX else self._folder("tmp")
        variables = environment.confined(variables, home, tmp)
        if not _LINUX:
            variables |= seatbelt.variables(home, tmp)
        if self.for_setup:
            variables |= environment.for_setup(self.policy.downloads)
        if proxy_port:
            variables |= environment.through_proxy(proxy_port, variables)
        return variables | dict(self.env)

    def _confinement(self, view: View, proxy_port: int | None) -> list[str]:
        if not self.layout.sandboxed:
            return []
        if _LINUX:
            seen, tmp = self.layout.seen, self._folder("tmp")
            return bubblewrap.confine(view, seen, self.scratch, tmp, self._home, network=self.for_setup)
        closed_ports = listening_ports() - {*self.policy.access.local_ports, proxy_port}
        return seatbelt.confine(view, closed_ports, network=self.for_setup)

    def _script_inside(self, view: View, variables: Mapping[str, str], proxy_port: int | None) -> str:
        lines = [f"export PATH={shlex.quote(outside()['PATH'])}"]
        if self.layout.sandboxed:
            lines += [self._furnishing(), self._excusing_hidden_files(view)]
        if proxy_port and _LINUX:
            lines.append(self._relays(proxy_port))
        # Only a name that a shell cannot set goes on a command line, where other users could read it.
        plain: list[str] = []
        odd: list[str] = []
        for name, value in variables.items():
            (plain if name.isascii() and name.isidentifier() else odd).append(f"{name}={value}")
        lines.append(f"export {shlex.join(plain)} 2>/dev/null")
        with_odd = [program("env"), *odd] if odd else []
        lines.append(f'exec {shlex.join([*with_odd, program("bash")])} --norc -c "$1"\n')
        return "\n".join(lines)

    def _furnishing(self) -> str:
        """Shell code that fills the private HOME. A reset empties it, even while a manager is at work."""
        copies = dict(self.policy.copies_in_home)
        if self.for_setup:
            copies |= self.policy.sign_ins_for_setup()
            copies[".gitconfig"] = self.layout.home / ".gitconfig"
        model = self._folder("shared/home")
        furnish(model, self.policy.links_in_home, copies)
        (model / ".furnished").touch()
        home = shlex.quote(str(self.layout.seen(self._home)))
        return f"[ -e {home}/.furnished ] || cp -RPf {shlex.quote(str(model))}/. {home} 2>/dev/null"

    def _excusing_hidden_files(self, view: View) -> str:
        """Shell code that keeps git from taking a tracked file that a deny rule hides for a change."""
        worktree = self.layout.worktree
        hidden = [path for path in view.having(Mode.HIDDEN) if worktree in path.parents]
        if not hidden:
            return ""
        git = shlex.join(["git", "--literal-pathspecs", "-C", str(self.layout.cwd)])
        names = shlex.join(str(path.relative_to(worktree)) for path in hidden)
        tracked = f"{git} ls-files -z -- {names}"
        return f"{{ {tracked} | {git} update-index --skip-worktree -z --stdin; }} 2>/dev/null"

    def _relays(self, proxy_port: int) -> str:
        """Shell code that leads the proxy's port, and each opened one, out of the private network."""
        targets = {proxy_port: f"UNIX-CONNECT:{self._proxy_socket}"}
        for port in self.policy.access.local_ports:
            targets[port] = f"PROXY:127.0.0.1:localhost:{port},proxyport={proxy_port},nodelay"
        return relays(targets)

    @cached_property
    def _home(self) -> Path:
        if self.for_setup:
            return self._folder("home")
        self.layout.home.mkdir(parents=True, exist_ok=True)
        return self.layout.home

    @property
    def _proxy_socket(self) -> Path:
        return self._folder("shared") / "proxy"

    def _folder(self, name: str) -> Path:
        (self.scratch / name).mkdir(0o700, exist_ok=True)
        return self.scratch / name
