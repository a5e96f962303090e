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
from launcher.client.restricted import shell_variables
from launcher.client.sign_in import HELPERS
from launcher.client.user_settings import SettingsFile
from launcher.rehearsal.api import ScriptedApi
from launcher.secrets import mentions_secret, secret_variables

_MODEL = re.compile(r"ANTHROPIC_(\w+_)?MODEL(_\w+)?")
_ROUTE = re.compile(r"(ANTHROPIC|AWS|AZURE|OTEL)_|CLAUDE_CODE_(USE_|HOST_|CLIENT_|\w+_URL$)")


@contextmanager
def diverted(
    api: ScriptedApi, launcher_url: str, settings: Sequence[SettingsFile], scratch: Path
) -> Iterator[Options]:
    """Options that must be added after any that sign in."""
    given = {**os.environ, **shell_variables(settings)}
    withheld = {*secret_variables(given), *filter(mentions_secret, given), *filter(_ROUTE.match, given)}
    withheld -= {*filter(_MODEL.fullmatch, given)}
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
            # The client hands each shell hook and stdio server to this, so none of them runs.
            "CLAUDE_CODE_SHELL_PREFIX": "true",
        }
        yield Options(("--no-session-persistence",), {"env": env, **dict.fromkeys(HELPERS, "")}, env)


def for_a_lead(settings: Sequence[SettingsFile]) -> Options:
    """What `--restricted` already settles for every other session."""
    # A diverted client ignores these in settings, and a remapped alias must still show.
    models = {name: value for name, value in shell_variables(settings).items() if _MODEL.fullmatch(name)}
    return Options(("-p", "--strict-mcp-config"), env=models)
