"""Let a client read the user's settings, yet hold no real key and reach nothing but the scripted API.

No key or model request depends on `--settings` alone, which one invalid value makes the client drop.
"""

import os
import re
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from launcher.client.options import Options
from launcher.client.restricted import HELPERS
from launcher.client.user_settings import SettingsFile
from launcher.rehearsal.api import ScriptedApi
from launcher.sandbox.credentials import secret_names

_MODEL = re.compile(r"ANTHROPIC_(\w+_)?MODEL(_\w+)?")
_ROUTE = re.compile(r"CLAUDE_CODE_(USE_|HOST_|CLIENT_|\w+_URL$)")


@contextmanager
def diverted(
    api: ScriptedApi, launcher_url: str, settings: Sequence[SettingsFile], scratch: Path
) -> Iterator[Options]:
    """Options that must be added after any that sign in."""
    given = {**os.environ, **_variables(settings)}
    withheld = {*secret_names(given, ()), *filter(_ROUTE.match, given)} - {*filter(_MODEL.fullmatch, given)}
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))  # it never listens, so whatever seeks another host is refused at once
        nowhere = f"http://127.0.0.1:{dead_end.getsockname()[1]}"
        # By port, since a paid gateway may be on this machine too.
        direct = ",".join(url.removeprefix("http://") for url in (api.url, launcher_url))
        proxies = dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"], nowhere) | {"NO_PROXY": direct}
        env = {
            **dict.fromkeys(sorted(withheld), ""),
            **proxies,
            **{name.lower(): value for name, value in proxies.items()},
            **api.env,
            # The client then takes no address, key or provider from any settings, managed ones included.
            "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "1",
            "CLAUDE_SECURESTORAGE_CONFIG_DIR": str(scratch),  # where it looks for a saved sign-in
            "CLAUDE_CODE_ENABLE_TELEMETRY": "",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }
        yield Options(("--no-session-persistence",), {"env": env, **dict.fromkeys(HELPERS, "")}, env)


def for_a_lead(settings: Sequence[SettingsFile]) -> Options:
    """What `--restricted` already settles for every other session."""
    # The client hands each shell hook to this prefix, so none of the user's runs. Ours use no shell.
    quiet = {"CLAUDE_CODE_SHELL_PREFIX": "true"}
    # A diverted client ignores these in settings, and a remapped alias must still show.
    models = {name: value for name, value in _variables(settings).items() if _MODEL.fullmatch(name)}
    return Options(("-p", "--strict-mcp-config"), {"env": quiet}, quiet | models)


def _variables(settings: Sequence[SettingsFile]) -> dict[str, str]:
    return {name: str(value) for file in settings for name, value in file.get("env", dict).items()}
