"""Start a client that ignores the user's set-up, yet still signs in as they do."""

import json
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from launcher.client.options import Json, Options
from launcher.client.sign_in import HELPERS
from launcher.client.user_settings import SettingsFile, user_settings

_VALUES = ("forceLoginMethod", "forceLoginOrgUUID", "modelOverrides", "skipWebFetchPreflight")

_VARIABLES = re.compile(
    r"""
      (ANTHROPIC|AWS|AZURE|GOOGLE|GCLOUD|CLOUDSDK|CLOUD_ML|VERTEX)_.*    # keys, providers, model aliases
    | CLAUDE_CODE_(USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_\w+)|SKIP_\w+_AUTH|OAUTH_\w+|API_KEY_\w+)
    | (?i:(HTTPS?|ALL|NO)_PROXY) | NODE_EXTRA_CA_CERTS | SSL_CERT_(FILE|DIR)    # the way to the API
    | CLAUDE_CODE_(CLIENT_\w+|CERT_STORE|PROXY_\w+|MAX_RETRIES|MAX_OUTPUT_TOKENS|PROMPT_CACHE_TTL)
    | CLAUDE_CODE_(EXTRA_\w+|ATTRIBUTION_HEADER|MAX_CONTEXT_TOKENS|AUTO_COMPACT_WINDOW|DISABLE_1M_CONTEXT)
    | CLAUDE_CODE_ENABLE_PROXY_AUTH_HELPER
    | CLAUDE_CODE_DISABLE_(ADAPTIVE_THINKING|REFUSAL_FALLBACK|NONSTREAMING_FALLBACK)
    | DISABLE_INTERLEAVED_THINKING | CLAUDE_STREAM_\w+_MS | CLAUDE_AUTOCOMPACT_PCT_OVERRIDE
    | API_TIMEOUT_MS | CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS | DISABLE_PROMPT_CACHING\w*
    | DISABLE_(TELEMETRY|ERROR_REPORTING|AUTOUPDATER) | DO_NOT_TRACK    # what is reported, and to whom
    | CLAUDE_CODE_(DISABLE_NONESSENTIAL_TRAFFIC|ENABLE_TELEMETRY) | OTEL_.*
    """,
    re.VERBOSE,
)
_LIMITS = re.compile(r"BASH_(DEFAULT_TIMEOUT_MS|MAX_TIMEOUT_MS|MAX_OUTPUT_LENGTH)|MCP_(TOOL_)?TIMEOUT")
"""These grant nothing, so a project may set them too."""
_FOR_THE_CLIENT = re.compile(r"(ANTHROPIC|CLAUDE|MCP|DISABLE|ENABLE)_.*|MAX_(THINKING|MCP_OUTPUT)_TOKENS")


def restricted(project: Path | None) -> Options:
    return restricted_by(user_settings(project), project)


def restricted_by(files: Sequence[SettingsFile], project: Path | None) -> Options:
    settings: Json = {}
    env: dict[str, str] = {}
    for file in files:
        env |= {name: value for name, value in _variables(file).items() if _reaches_the_client(name, file)}
        if not file.own:
            continue
        settings |= {key: file.values[key] for key in _VALUES if key in file.values}
        for key in HELPERS:
            # The client would run `./get-key.sh` from its own folder, where a worker can rewrite it.
            if command := file.get(key, str):
                folder = shlex.quote(str(project or Path.cwd()))
                settings[key] = f"unset GIT_DIR; cd {folder} || exit; {command}"
    return Options(("--restricted", "--strict-mcp-config"), settings, env)


def shell_variables(files: Sequence[SettingsFile]) -> dict[str, str]:
    """What the settings add to the environment of a lead's commands."""
    return {name: value for file in files for name, value in _variables(file).items()}


def variables_left_out(files: Sequence[SettingsFile]) -> list[str]:
    """Those that are meant for the client, and that a restricted one does not get."""
    return [
        f"the variable {name} in {file.path}"
        for file in files
        for name in _variables(file)
        if _FOR_THE_CLIENT.fullmatch(name) and not _reaches_the_client(name, file)
    ]


def _reaches_the_client(name: str, file: SettingsFile) -> bool:
    return bool(_LIMITS.fullmatch(name) or (file.own and _VARIABLES.fullmatch(name)))


def _variables(file: SettingsFile) -> dict[str, str]:
    given = file.get("env", dict).items()
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in given}
