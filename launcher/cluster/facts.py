"""Whether a machine can do a batch's work, as the machine itself finds it."""

import os
import subprocess
from dataclasses import dataclass

from launcher.client.binary import client_version, dotted, find_client, sign_in_advice
from launcher.client.restricted import restricted
from launcher.errors import LaunchError
from launcher.sandbox import unavailable


@dataclass(frozen=True)
class Facts:
    client: str
    """Its version; empty if there is none."""
    cannot_sign_in: str | None
    cannot_confine: str | None
    load: float
    cores: int


def examine() -> Facts:
    try:
        client = dotted(client_version(find_client()))
        cannot_sign_in = None if _has_sign_in() else f"Claude Code is not signed in. {sign_in_advice()}"
    except LaunchError as error:
        client, cannot_sign_in = "", str(error)
    return Facts(client, cannot_sign_in, unavailable(), os.getloadavg()[0], os.cpu_count() or 1)


def _has_sign_in() -> bool:
    """As a worker's client would look for one. Nothing is sent, so the API may still refuse it."""
    options = restricted(None)
    if "apiKeyHelper" in options.settings:
        return True
    asked = [find_client(), "auth", "status"]
    env = {**os.environ, **options.env, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    return (
        subprocess.run(asked, env=env, cwd="/", stdin=subprocess.DEVNULL, capture_output=True).returncode == 0
    )
