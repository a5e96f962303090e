"""The user's own arguments for the client: pass them on, merge them with ours, or refuse them by name."""

import json
import sys
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from launcher.client.command import SERVER
from launcher.client.options import Json, Options, merge
from launcher.errors import LaunchError

SOURCES = ("user", "project", "local")
HOOKLESS_MODES = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")
"""The variables behind `--bare` and `--safe-mode`."""

_PIN = "would undo the role's pin. Change the role's file (`launch init` writes one), or start another role."
_PROMPT = "would replace the prompt that carries the protocol. Add your text with --append-system-prompt."
_HOOKS = "would turn off the hooks that enforce the protocol's budgets. Leave it out."
_ELSEWHERE = "would move the session away from the launcher, which serves its tools and hooks. Leave it out."
_WORKTREE = "would leave batches on this checkout while the session works in another. Start launch there."

_REFUSED_FLAGS = {
    **dict.fromkeys(["--model", "--effort", "--agent", "--fallback-model"], _PIN),
    **dict.fromkeys(["--system-prompt", "--system-prompt-file", "--system-prompt-snapshot"], _PROMPT),
    **dict.fromkeys(["--bare", "--safe-mode"], _HOOKS),
    **dict.fromkeys(["--bg", "--background", "--cloud", "--desktop", "--environment", "--tmux"], _ELSEWHERE),
    **dict.fromkeys(["--worktree", "-w"], _WORKTREE),
}
_REFUSED_SETTINGS = {
    **dict.fromkeys(["model", "effortLevel", "agent", "fallbackModel"], _PIN),
    **dict.fromkeys(["ANTHROPIC_MODEL", "CLAUDE_CODE_EFFORT_LEVEL"], _PIN),
    **dict.fromkeys(["disableAllHooks", *HOOKLESS_MODES], _HOOKS),
}
_MERGED_FLAGS = ("--settings", "--mcp-config", "--append-system-prompt", "--append-system-prompt-file")


@dataclass(frozen=True)
class Passthrough:
    options: Options
    appended: tuple[str, ...]
    """Text to follow the role's prompt."""
    operands: tuple[str, ...]
    """What followed a second `--`."""

    @property
    def headless(self) -> bool:
        return self.has("-p", "--print") or not (sys.stdout and sys.stdout.isatty())

    @property
    def sources(self) -> list[str]:
        """Which of the settings files the client will load."""
        words = [part for word in self.options.args for part in word.split("=", 1)]
        chosen = [value for flag, value in pairwise(words) if flag == "--setting-sources"]
        return [name.strip() for name in chosen[-1].split(",")] if chosen else list(SOURCES)

    def has(self, *flags: str) -> bool:
        return any(word.partition("=")[0] in flags for word in self.options.args)


def read_passthrough(args: Sequence[str]) -> Passthrough:
    words = deque(args)
    kept: list[str] = []
    appended: list[str] = []
    settings: Json = {}
    servers: Json = {}
    while words and (word := words.popleft()) != "--":
        flag, joined, value = word.partition("=")
        if flag in _REFUSED_FLAGS:
            raise LaunchError(f"`{flag}` {_REFUSED_FLAGS[flag]}")
        if flag not in _MERGED_FLAGS:
            kept.append(word)
            continue
        if not joined and not words:
            raise LaunchError(f"`{flag}` needs a value.")
        value = value if joined else words.popleft()
        if flag == "--settings":
            settings = merge(settings, _settings(value))
        elif flag == "--mcp-config":
            servers |= _servers(value)
            while not joined and words and not words[0].startswith("-"):
                servers |= _servers(words.popleft())
        else:
            appended.append(_read(flag, value) if flag.endswith("-file") else value)
    return Passthrough(Options(tuple(kept), settings, servers=servers), tuple(appended), tuple(words))


def _settings(value: str) -> Json:
    settings = _object("--settings", value, "env")
    for name, setting in (settings | settings.get("env", {})).items():
        if setting and name in _REFUSED_SETTINGS:
            raise LaunchError(f"`{name}` in --settings {_REFUSED_SETTINGS[name]}")
    return settings


def _servers(value: str) -> Json:
    servers: Json | None = _object("--mcp-config", value, "mcpServers").get("mcpServers")
    if servers is None:
        raise LaunchError("--mcp-config has no `mcpServers`. List your servers under that key.")
    if SERVER in servers:
        raise LaunchError(f"--mcp-config names a server `{SERVER}`, which is the launcher's own. Rename it.")
    return servers


def _object(flag: str, value: str, inner: str) -> Json:
    """A JSON object, given inline or as a file, whose key `inner` is an object too."""
    try:
        found = json.loads(value if value.lstrip().startswith("{") else _read(flag, value))
    except json.JSONDecodeError as error:
        raise LaunchError(f"{flag} is not valid JSON: {error}.") from error
    if not isinstance(found, dict) or not isinstance(found.get(inner, {}), dict):
        raise LaunchError(f"{flag} must be a JSON object, and so must its `{inner}`.")
    return found


def _read(flag: str, path: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise LaunchError(f"{flag}: cannot read {path}: {error}.") from error
