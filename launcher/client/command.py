"""Build the client's command line. Nothing here starts it."""

import json
import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from launcher.client.binary import find_client
from launcher.client.hooks import EVENTS
from launcher.client.options import Json, Options
from launcher.errors import LaunchError
from launcher.rules import Role

SERVER = "launch"
TOOL_PREFIX = f"mcp__{SERVER}__"
DELEGATING_TOOLS = ("Agent", "Workflow")  # both can start a model of their own choosing
_LONGEST_CALL_MS = 2**31 - 1

HEADLESS = Options(
    args=(
        *("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
        *("--include-partial-messages", "--permission-prompts", "none"),
    )
)


def pins(role: Role) -> Options:
    """The role's model and effort, and every way round them closed. A resumed session needs them again."""
    # Not every account has Fable. The ledger then shows a pin_mismatch, with the model that ran.
    fallback = ["opus"] if role.model == "fable" else []
    return Options(
        args=(
            *("--disallowedTools", ",".join([*DELEGATING_TOOLS, *role.disallowed_tools])),
            *("--model", role.model, "--effort", role.effort, "--system-prompt-snapshot", "off"),
        ),
        # A user's default `agent` would bring its own prompt, and a list of tools without ours.
        settings={"env": {"CLAUDE_CODE_EFFORT_LEVEL": ""}, "agent": "", "fallbackModel": fallback},
    )


def stay_attached() -> Options:
    """One arrow key would hand a lead to the client's daemon, where it outlives its tools and hooks."""
    return Options(settings={"disableAgentView": True})


def announce(text: str) -> Options:
    """An interactive client hides all that was printed before it started, but shows this."""
    return Options(settings={"companyAnnouncements": [text]})


def own_tools(role: Role) -> Options:
    """A lead has all of the client's tools, unless its role lists some."""
    if role.tools is None:
        return Options()
    return Options(args=("--tools", ",".join(role.tools)))


def long_cache() -> Options:
    """A batch outlasts the five-minute prompt cache, and a cold wake-up costs 50 times a warm one."""
    # In the process environment, so that a value in the user's settings wins too.
    name = "CLAUDE_CODE_PROMPT_CACHE_TTL"
    return Options(env={name: os.environ.get(name, "1h")})


def patient() -> Options:
    """Wait out a `retry-after`. By default the client gives up at one above a minute, without naming it."""
    defaults = {"CLAUDE_CODE_RETRY_WATCHDOG": "1", "CLAUDE_CODE_MAX_RETRIES": "10"}
    return Options(env={name: os.environ.get(name, value) for name, value in defaults.items()})


def hook_script(port: int, token: str) -> str:
    return f"port={port}\ntoken={token}\n{Path(__file__).with_name('hook.bash').read_text()}"


def hooks_through(script: Path) -> Options:
    """For a lead. A headless session of ours sends its hooks on its stream."""
    hook = {"type": "command", "command": "bash", "args": [str(script)], "onFailure": "block"}
    return Options(settings={"hooks": {event: [{"hooks": [hook]}] for event in EVENTS}})


def tools_at(url: str, token: str) -> Options:
    server = {"type": "http", "url": f"{url}/mcp", "headers": _bearer(token)}
    return Options(servers={SERVER: server | {"alwaysLoad": True, "timeout": _LONGEST_CALL_MS}})


def no_proxy(env: Mapping[str, str]) -> Options:
    """Reach the launcher directly: a proxy would be handed the session's token."""
    hosts = f"{env.get('NO_PROXY', '')},{env.get('no_proxy', '')},127.0.0.1".split(",")
    direct = "*" if "*" in hosts else ",".join(dict.fromkeys(filter(None, hosts)))
    return Options(settings={"env": {"NO_PROXY": direct, "no_proxy": direct}})


def _bearer(token: str) -> Json:
    return {"Authorization": f"Bearer {token}"}


@dataclass(frozen=True)
class Command:
    argv: list[str]
    env: dict[str, str]
    files: dict[Path, str] = field(repr=False)
    """What the client reads at its start. Tokens go here, because any user can read a command line."""

    @classmethod
    def build(cls, options: Options, prompt_flag: str, prompt: str, folder: Path) -> "Command":
        given = {prompt_flag: (folder / "prompt.md", prompt)}
        if options.servers:
            servers: Json = {"mcpServers": options.servers}
            given["--mcp-config"] = (folder / "mcp.json", json.dumps(servers))
        given["--settings"] = (folder / "settings.json", json.dumps(options.settings))
        flags = [word for flag, (path, _) in given.items() for word in (flag, str(path))]
        argv = [*options.wrapper, find_client(), *options.args, *flags]
        return cls(argv, {**os.environ, **options.env}, dict(given.values()))

    def write_files(self) -> None:
        for path, content in self.files.items():
            path.parent.mkdir(mode=0o700, exist_ok=True)
            path.touch(mode=0o600)
            path.write_text(content, encoding="utf-8")

    def require_valid_settings(self) -> None:
        """For one invalid value the client drops the whole file, pins and hooks included, and goes on.

        Only it knows its schema. Given no prompt, it lists the faults and exits before any request.
        """
        path = self.argv[self.argv.index("--settings") + 1]
        probe = [self.argv[0], "--bare", "-p", "--setting-sources", "", "--settings", path]
        env = self.env | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        said = subprocess.run(probe, env=env, input="", capture_output=True, errors="replace").stderr
        if re.search("settings (files )?did not load", said):
            faults = re.findall(r"settings\.json \((.+?)\): (.+)", said)
            raise LaunchError(
                "--settings is not valid, so the client would drop launch's settings with it. Correct this:"
                + "".join(f"\n  `{key}`: {cause}" for key, cause in faults)
            )
