"""Start a lead: the client that a person talks to, in their own terminal and with their own settings.

The client is spawned before anything heavy is imported, so this module stays light.
"""

import os
import signal
import subprocess
import sys
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from launcher.client.command import Command, hooks_at, long_cache, no_proxy, own_tools, pins, tools_at
from launcher.client.options import Options
from launcher.client.passthrough import Passthrough
from launcher.client.user_settings import SettingsFile
from launcher.rules import Role, Rules
from launcher.session.runtime import Runtime, Ticket

# Leave the alternate screen, show the cursor, and turn off mouse, focus, paste and keyboard reports.
_RESET_TERMINAL = (
    "\x1b[?1049l\x1b[?25h\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[<u"
)

NO_HOOKS = "Without launch's hooks, a lead's call budget is off and the ledger misses its figures."


@dataclass(frozen=True)
class Lead:
    rules: Rules
    role: Role
    prompt: str | None
    given: Passthrough
    user_settings: list[SettingsFile]

    @property
    def dispatches(self) -> bool:
        return self.role.protocol == "dispatch"

    @property
    def hooks_off_in(self) -> Path | None:
        deciding = [file for file in self.user_settings if "disableAllHooks" in file.values]
        return deciding[-1].path if deciding and deciding[-1].values["disableAllHooks"] else None

    @property
    def system_prompt(self) -> str:
        return "\n".join([self.rules.prompt(self.role), *self.given.appended])

    def command(self, url: str, ticket: Ticket) -> Command:
        env = dict(os.environ)
        for settings in [*(file.values for file in self.user_settings), self.given.options.settings]:
            env |= settings.get("env", {})
        options = self.given.options + own_tools(self.role) + pins(self.role)
        options += hooks_at(url, ticket.token) + no_proxy(env)
        options += tools_at(url, ticket.token) + long_cache() if self.dispatches else Options()
        command = Command.build(options, "--append-system-prompt-file", self.system_prompt, ticket.folder)
        operands = [*filter(None, [self.prompt]), *self.given.operands]
        return replace(command, argv=[*command.argv, "--", *operands]) if operands else command


class LeadProcess:
    """The client shares our terminal, so keys such as Ctrl-C and Ctrl-Z reach it directly."""

    def __init__(self, command: Command, *, headless: bool) -> None:
        command.write_files()
        self.started = time.time()
        self.client = subprocess.Popen(command.argv, env=command.env)
        self._signalled: int | None = None
        for signum in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
            passed_on = headless or signum != signal.SIGINT
            signal.signal(signum, self._forward if passed_on else lambda *_: None)

    @property
    def exit_code(self) -> int:
        code = -self._signalled if self._signalled else self.client.returncode  # interrupted, it exits 0
        return 128 - code if code < 0 else code

    def _forward(self, signum: int, frame: object) -> None:
        self._signalled = signum
        self.client.send_signal(signum)


@contextmanager
def started(lead: Lead, runtime: Runtime, ticket: Ticket) -> Iterator[LeadProcess]:
    modes = termios.tcgetattr(0) if os.isatty(0) else None
    process = LeadProcess(lead.command(runtime.url, ticket), headless=lead.given.headless)
    with runtime.watching(process.client.pid):
        try:
            yield process
        finally:
            process.client.terminate()  # only if the launcher failed is it still running
            if process.client.wait() < 0 and modes and sys.stdout.isatty():
                with suppress(OSError, termios.error):  # the terminal may be gone
                    termios.tcsetattr(0, termios.TCSADRAIN, modes)
                    print(_RESET_TERMINAL, end="", flush=True)
