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
from urllib.parse import urlsplit

from launcher.client.command import (
    Command,
    announce,
    hook_script,
    hooks_through,
    long_cache,
    no_proxy,
    own_tools,
    pins,
    stay_attached,
    tools_at,
)
from launcher.client.options import Options
from launcher.client.passthrough import HOOKLESS_MODES, SOURCES, Passthrough
from launcher.client.user_settings import SettingsFile
from launcher.errors import LaunchError
from launcher.rules import Role, Rules
from launcher.session.runtime import Runtime, Token
from launcher.terminal import say

# Leave the alternate screen, show the cursor, and turn off mouse, focus, paste and keyboard reports.
_RESET_TERMINAL = (
    "\x1b[?1049l\x1b[?25h\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[<u"
)
_TRUE = ("1", "true", "yes", "on")

NO_HOOKS = "Without launch's hooks, a lead's call budget is off and the ledger misses its figures."


@dataclass(frozen=True)
class Lead:
    rules: Rules
    role: Role
    prompt: str | None
    given: Passthrough
    user_settings: list[SettingsFile]

    def __post_init__(self) -> None:
        if self.role.tools is not None and self.given.has("--tools"):
            raise LaunchError(
                f"`--tools` would add to the tools that {self.role.path} lists. "
                "Change that file, or take some away with --disallowedTools."
            )

    @property
    def hooks_warning(self) -> str | None:
        """Turning them back on is the user's choice, since a repository's own hooks would come on too."""
        causes = [name for name in HOOKLESS_MODES if self._env.get(name, "").lower() in _TRUE]
        deciding = [file for file in self._files if "disableAllHooks" in file.values]
        if deciding and (deciding[-1].values | self.given.options.settings)["disableAllHooks"]:
            causes.append(f"disableAllHooks in {deciding[-1].path}")
        return f"launch: {causes[0]} turns hooks off. {NO_HOOKS}" if causes else None

    @property
    def system_prompt(self) -> str:
        return "\n".join([self.rules.prompt(self.role), *self.given.appended])

    def command(self, url: str, token: Token) -> Command:
        options = self.given.options + own_tools(self.role) + pins(self.role) + stay_attached()
        script = token.folder / "hook.bash"
        options += hooks_through(script) + no_proxy(self._env)
        options += announce(warning) if (warning := self.hooks_warning) else Options()
        options += tools_at(url, token.secret) + long_cache() if self.role.dispatches else Options()
        command = Command.build(options, "--append-system-prompt-file", self.system_prompt, token.folder)
        command.files[script] = hook_script(urlsplit(url).port or 0, token.secret)
        operands = [*filter(None, [self.prompt]), *self.given.operands]
        return replace(command, argv=[*command.argv, "--", *operands]) if operands else command

    @property
    def _files(self) -> list[SettingsFile]:
        named = zip(SOURCES, self.user_settings, strict=False)
        return [file for source, file in named if source in self.given.sources]

    @property
    def _env(self) -> dict[str, str]:
        """The client's environment, once it has applied its settings."""
        tables = [
            *(file.get("env", dict) for file in self._files),
            self.given.options.settings.get("env", {}),
        ]
        return {name: str(value) for table in (os.environ, *tables) for name, value in table.items()}


class LeadProcess:
    """The client shares our terminal, so keys such as Ctrl-C and Ctrl-Z reach it directly."""

    def __init__(self, command: Command, *, headless: bool) -> None:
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
def started(lead: Lead, runtime: Runtime, token: Token) -> Iterator[LeadProcess]:
    modes = termios.tcgetattr(0) if os.isatty(0) else None
    command = lead.command(runtime.url, token)
    command.write_files()
    if lead.given.options.settings:
        command.require_valid_settings()
    if lead.hooks_warning:
        say(lead.hooks_warning)
    if lead.given.has("--no-session-persistence"):
        say("launch: this session keeps no transcript, so the ledger will miss its tokens and cost.")
    process = LeadProcess(command, headless=lead.given.headless)
    with runtime.watching(process.client.pid):
        try:
            yield process
        finally:
            process.client.terminate()  # only if the launcher failed is it still running
            if process.client.wait() < 0 and modes and sys.stdout.isatty():
                with suppress(OSError, termios.error):  # the terminal may be gone
                    termios.tcsetattr(0, termios.TCSADRAIN, modes)
                    print(_RESET_TERMINAL, end="", flush=True)
