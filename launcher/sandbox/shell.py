"""One worktree's shell. A worker's commands, hooks and servers, a check and `setup` all start through it."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from launcher.client.options import Options
from launcher.client.worker import project_variables
from launcher.repo.files import behind_link, is_folder
from launcher.rules import Role
from launcher.sandbox import bubblewrap, environment, seatbelt
from launcher.sandbox.hints import Hints
from launcher.sandbox.home import furnish
from launcher.sandbox.policy import Policy
from launcher.sandbox.programs import outside, program, relays, script
from launcher.sandbox.proxy import proxy
from launcher.sandbox.sockets import listening_ports
from launcher.sandbox.view import Mode, View
from launcher.sandbox.worker import Confinement, worker_options
from launcher.worktrees.layout import Layout

_LINUX = sys.platform == "linux"


@dataclass(frozen=True)
class Command:
    argv: list[str]
    env: dict[str, str]
    """The whole environment of what starts the sandbox. The command's own is set inside."""


@dataclass
class Shell:
    """Its methods search the disk, so call them in a thread."""

    policy: Policy
    layout: Layout
    env: Mapping[str, str]
    scratch: Path
    stack: ExitStack
    hints_given: list[str] = field(default_factory=list)

    def worker(self, role: Role) -> Options:
        """How to start a client whose file tools keep to the worktree, and whose commands run here."""
        layout = self.layout
        wrapper: list[str] = []
        if layout.is_mounted:
            wrapper = bubblewrap.show_at(layout.slot, layout.seen(layout.slot), self._cwd)
        confinement = Confinement(
            cwd=self._cwd,
            wrapper=wrapper,
            prefix=self._entrance,
            shared=self._folder("shared"),
            client_tmp=self._folder("client"),
            variables=self._variables(setup=False),
            view=self._view,
            explain=self.explain,
        )
        return worker_options(role, self.policy, layout, confinement, self.stack)

    def command(self, shell_command: str) -> Command:
        return self._start(self._entrance, shell_command)

    def command_on_base(self, shell_command: str) -> Command:
        """As a command, but it can draw on the user's Go cache: no worker's code runs here."""
        users_cache = self.policy.go_cache()
        if not (users_cache and self.layout.sandboxed):
            return self.command(shell_command)
        python = Path(sys.executable).resolve()
        helper = shutil.copy(Path(__file__).with_name("go_cache.py"), self._folder("shared"))
        view = self._make_view(readable=[users_cache, python.parent.parent], writable=[])
        setting = shlex.quote(shlex.join([str(python), "-IS", str(helper), str(users_cache)]))
        entrance = self._write_entrance(view, setup=False)
        return self._start(entrance, f"export GOCACHEPROG={setting}\n{shell_command}")

    def setup(self, shell_command: str) -> Command:
        """As a command, but with the network and the user's sign-ins to package registries."""
        self.policy.downloads.mkdir(0o700, parents=True, exist_ok=True)
        view = self._make_view(
            readable=[Path("/etc/resolv.conf")], writable=[self.policy.downloads, self._folder("setup-home")]
        )
        return self._start(self._write_entrance(view, setup=True), shell_command)

    def explain(self, output: str) -> list[str]:
        """If the sandbox caused the failure that printed this, say so, and how to open it."""
        hints = self.hints.about(output)
        self.hints_given += hints
        return hints

    @cached_property
    def hints(self) -> Hints:
        return Hints(self.policy, self.layout, self._view)

    @property
    def _cwd(self) -> Path:
        return self.layout.seen(self.layout.worktree)

    def _start(self, entrance: Path, shell_command: str) -> Command:
        argv = [str(entrance), f"cd {shlex.quote(str(self._cwd))} || exit\n{shell_command}"]
        if not self.layout.is_mounted:  # then no process namespace ends what the command leaves running
            argv = [program("bash"), "--norc", "-c", script("tether.sh"), "tether", *argv]
        return Command(argv, outside())

    @cached_property
    def _view(self) -> View:
        return self._make_view(readable=[], writable=[])

    def _make_view(self, readable: Sequence[Path], writable: Sequence[Path]) -> View:
        self.layout.home.mkdir(parents=True, exist_ok=True)
        client = self._folder("client")
        # The client takes a command's output from here, so a link in it could lead anywhere.
        outputs = self._folder(f"client/claude-{os.getuid()}")
        view = self.policy.view(
            self.layout,
            readable=[self._folder("shared"), *readable],
            writable=[client, *([] if _LINUX else [self._folder("tmp")]), *writable],
            hidden=[outputs],
        )
        for link, target in self._siblings():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(target)
            view.links[link] = str(target)
        return view

    def _siblings(self) -> Iterator[tuple[Path, Path]]:
        """Links that make `../shared` lead from the worktree to where it leads from the checkout."""
        checkout, slot = self.policy.repo.root, self.layout.slot
        opened = {*self.policy.readable, *self.policy.writable, *self.policy.sources()}
        if checkout.parent in opened:
            opened |= set(checkout.parent.glob("[!.]*"))
        for path in sorted(opened):
            if checkout.parent not in path.parents or path.is_relative_to(checkout):
                continue
            name = path.relative_to(checkout.parent)
            taken = name.parts[0] in (self.layout.worktree.name, self.layout.records.name)
            if not taken and not behind_link(slot, str(name)) and not is_folder(slot / name):
                yield slot / name, path

    @cached_property
    def _entrance(self) -> Path:
        return self._write_entrance(self._view, setup=False)

    def _write_entrance(self, view: View, *, setup: bool) -> Path:
        """A program that runs its one argument as a shell command inside the sandbox."""
        name = "setup" if setup else "command"
        inner = self._folder("setup-home" if setup else "shared") / ".enter.sh"
        inner.write_bytes(os.fsencode(self._inner_script(view, setup=setup)))
        words = [program("env"), "-i", *self._confinement(view, name, setup=setup), program("bash"), "--norc"]
        entrance = self.scratch / f"{name}.sh"
        entrance.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join([*words, str(inner)])} "$1"\n'))
        entrance.chmod(0o700)
        return entrance

    def _confinement(self, view: View, name: str, *, setup: bool) -> list[str]:
        if not self.layout.sandboxed:
            return []
        if _LINUX:
            own, tmp, home = self._folder(name), self._folder("tmp"), self._home(setup=setup)
            return bubblewrap.confine(view, self.layout.seen, own, tmp, home, network=setup)
        opened = {*self.policy.access.local_ports, *([self._proxy_port] if self._has_proxy else [])}
        return seatbelt.confine(view, listening_ports() - opened, network=setup)

    def _inner_script(self, view: View, *, setup: bool) -> str:
        lines = [f"export PATH={shlex.quote(outside()['PATH'])}"]
        if self.layout.sandboxed:
            lines += [self._furnishing(setup=setup), self._excusing_hidden_files(view)]
        if self._has_proxy and _LINUX and not setup:
            lines.append(self._relays())
        variables = {name: f"{name}={value}" for name, value in self._variables(setup=setup).items()}
        # Only a name that a shell cannot set goes on a command line, where other users could read it.
        odd = [
            variables.pop(name) for name in list(variables) if not (name.isascii() and name.isidentifier())
        ]
        lines.append(f"export {shlex.join(variables.values())} 2>/dev/null")
        lines.append(f'exec {shlex.join([program("env"), *odd, program("bash")])} --norc -c "$1"\n')
        return "\n".join(lines)

    def _variables(self, *, setup: bool) -> dict[str, str]:
        variables = self.policy.variables(setup=setup) | project_variables(self._cwd)
        if not self.layout.sandboxed:
            return variables | dict(self.env)
        home = self.layout.seen(self._home(setup=setup))
        tmp = Path("/tmp") if _LINUX else self._folder("tmp")
        variables = environment.confined(variables, home, tmp)
        if not _LINUX:
            variables |= seatbelt.variables(home, tmp)
        if setup:
            variables |= environment.for_setup(self.policy.downloads)
        elif self._has_proxy:
            variables |= environment.through_proxy(self._proxy_port, variables)
        return variables | dict(self.env)

    def _home(self, *, setup: bool) -> Path:
        """`setup` has one of its own, which holds sign-ins."""
        return self._folder("setup-home") if setup else self.layout.home

    def _furnishing(self, *, setup: bool) -> str:
        """Shell code that fills the private HOME. A reset empties it, even while a manager is at work."""
        links, copies = self.policy.links_in_home, self.policy.copies_in_home
        if setup:
            copies = (
                copies | self.policy.sign_ins_for_setup() | {".gitconfig": self.layout.home / ".gitconfig"}
            )
            furnish(self._home(setup=True), links, copies)
            return ""
        model = self._folder("shared/home")
        furnish(model, links, copies)
        (model / ".furnished").touch()
        home = shlex.quote(str(self.layout.seen(self.layout.home)))
        return f"[ -e {home}/.furnished ] || cp -RPf {shlex.quote(str(model))}/. {home} 2>/dev/null"

    def _excusing_hidden_files(self, view: View) -> str:
        """Shell code that keeps git from taking a tracked file that a deny rule hides for a change."""
        worktree = self.layout.worktree
        hidden = [
            str(each.relative_to(worktree)) for each in view.having(Mode.HIDDEN) if worktree in each.parents
        ]
        if not hidden:
            return ""
        git = shlex.join(["git", "--literal-pathspecs", "-C", str(self._cwd)])
        tracked = f"{git} ls-files -z -- {shlex.join(hidden)}"
        return f"{{ {tracked} | {git} update-index --skip-worktree -z --stdin; }} 2>/dev/null"

    def _relays(self) -> str:
        """Shell code that leads the proxy's port, and each opened one, out of the private network."""
        address = self._folder("shared") / "proxy"
        self.stack.enter_context(proxy(self.policy.reachable, address))
        tunnel = "PROXY:127.0.0.1:localhost:{},proxyport={},nodelay"
        ports = {port: tunnel.format(port, self._proxy_port) for port in self.policy.access.local_ports}
        return relays({self._proxy_port: f"UNIX-CONNECT:{address}", **ports})

    @property
    def _has_proxy(self) -> bool:
        return self.layout.sandboxed and bool(self.policy.reachable.allowed)

    @cached_property
    def _proxy_port(self) -> int:
        if _LINUX:
            return bubblewrap.PROXY_PORT
        port: int = self.stack.enter_context(proxy(self.policy.reachable)).getsockname()[1]
        return port

    def _folder(self, name: str) -> Path:
        (self.scratch / name).mkdir(0o700, exist_ok=True)
        return self.scratch / name
