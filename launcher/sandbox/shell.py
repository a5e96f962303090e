"""One worktree's shell. A worker's commands, hooks and servers, a check and `setup` all start through it."""

import shlex
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from launcher.client.options import Options
from launcher.rules import Role
from launcher.sandbox.entrance import Entrance, EntranceWriter
from launcher.sandbox.hints import Hints
from launcher.sandbox.policy import Policy
from launcher.sandbox.programs import outside, program, script
from launcher.sandbox.worker import worker_options
from launcher.worktrees.layout import Layout

_GO_CACHE = Path(__file__).with_name("go_cache.py").resolve()


@dataclass(frozen=True)
class Command:
    argv: list[str]
    env: dict[str, str]
    """The whole environment of what starts the sandbox. The command's own is set inside."""
    hints: Hints


@dataclass(frozen=True)
class Shell:
    """Its methods search the disk, so call them in a thread."""

    policy: Policy
    layout: Layout
    env: Mapping[str, str]
    scratch: Path
    stack: ExitStack
    hints_given: list[str] = field(default_factory=list)
    """What a worker was told of the sandbox's part in its failures."""

    def worker(self, role: Role) -> Options:
        """How to start a client whose file tools keep to the worktree, and whose commands run here."""
        entrance = self._entrance()

        def explain(output: str) -> list[str]:
            hints = Hints(self.policy, self.layout, entrance.view).about(output)
            new = [hint for hint in hints if hint not in self.hints_given]
            self.hints_given.extend(new)
            return new

        return worker_options(role, self.policy, self.layout, entrance, explain, self.stack)

    def command(self, shell_command: str) -> Command:
        return self._start(self._entrance(), shell_command)

    def command_on_base(self, shell_command: str) -> Command:
        """As a command, but it can draw on the user's Go cache: no worker's code runs here."""
        users_cache = self.policy.go_cache()
        if not (users_cache and self.layout.sandboxed):
            return self.command(shell_command)
        python = Path(sys.executable).resolve()
        entrance = self._entrance(also_readable=[users_cache, python.parent.parent, _GO_CACHE])
        helper = shlex.join([str(python), "-IS", str(_GO_CACHE), str(users_cache)])
        return self._start(entrance, f"export GOCACHEPROG={shlex.quote(helper)}\n{shell_command}")

    def setup(self, shell_command: str) -> Command:
        """As a command, but with the network and the user's sign-ins to package registries."""
        return self._start(self._entrance(for_setup=True), shell_command)

    def _entrance(self, *, for_setup: bool = False, also_readable: Sequence[Path] = ()) -> Entrance:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        writer = EntranceWriter(self.policy, self.layout, self.env, folder, self.stack, for_setup)
        return writer.write(also_readable)

    def _start(self, entrance: Entrance, shell_command: str) -> Command:
        in_place = f"cd {shlex.quote(str(self.layout.cwd))} || exit\n{shell_command}"
        # Read by a shell, not executed. A child that another thread forked while the file was being written
        # holds it open for a moment, and the kernel refuses to execute a file that is open for writing.
        argv = ["/bin/sh", str(entrance.program), in_place]
        if not self.layout.is_mounted:  # then no process namespace ends what the command leaves running
            argv = [program("bash"), "--norc", "-c", script("tether.sh"), "tether", *argv]
        return Command(argv, outside(), Hints(self.policy, self.layout, entrance.view))
