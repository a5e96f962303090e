"""An environment built from nothing, in which `launch` and its clients reach only the scripted API."""

import os
from pathlib import Path

from launcher.client.binary import find_client
from launcher.rehearsal.api import ScriptedApi

_HARMLESS = ("PATH", "LANG", "LC_ALL", "TERM", "COLORTERM", "NO_COLOR")


def scratch_env(api: ScriptedApi, home: Path) -> dict[str, str]:
    home.mkdir(parents=True, exist_ok=True)
    kept = {name: os.environ[name] for name in _HARMLESS if name in os.environ}
    return kept | api.env | {"HOME": str(home), "LAUNCH_CLAUDE": find_client(), "GIT_CONFIG_NOSYSTEM": "1"}
