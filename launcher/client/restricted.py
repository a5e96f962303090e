"""Start a client that ignores the user's set-up, yet still signs in as they do."""

import json
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from launcher.client.options import Json, Options
from launcher.client.user_settings import SettingsFile, user_settings

HELPERS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper")
"""The settings that are commands, which the client runs outside any sandbox."""

_VALUES = ("forceLoginMethod", "forceLoginOrgUUID", "modelOverrides", "skipWebFetchPreflight")

_VARIABLES = re.compile(
    r"""
      (ANTHROPIC|AWS|AZURE|GOOGLE|GCLOUD|CLOUDSDK|CLOUD_ML|VERTEX)_.*    # keys, providers, model aliases
    | CLAUDE_CODE_(USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_\w+)|SKIP_\w+_AUTH|OAUTH_\w+|API_KEY_\w+)
    | (?i:(HTTPS?|ALL|NO)_PROXY) | NODE_EXTRA_CA_CERTS | SSL_CERT_(FILE|DIR)    # the way to the API
    | CLAUDE_CODE_(CLIENT_\w+|CERT_STORE|PROXY_\w+|MAX_RETRIES|MAX_OUTPUT_TOKENS|PROMPT_CACHE_TTL)
    | API_TIMEOUT_MS | CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS | DISABLE_PROMPT_CACHING\w*
    | DISABLE_(TELEMETRY|ERROR_REPORTING|AUTOUPDATER) | DO_NOT_TRACK    # what is reported, and to whom
    | CLAUDE_CODE_(DISABLE_NONESSENTIAL_TRAFFIC|ENABLE_TELEMETRY) | OTEL_.*
    """,
    re.VERBOSE,
)


def restricted(project: Path | None) -> Options:
    return restricted_by(user_settings(project), project)


def restricted_by(files: Sequence[SettingsFile], project: Path | None) -> Options:
    settings: Json = {}
    env: dict[str, str] = {}
    for file in files:
        if not file.own:
            continue
        settings |= {key: file.values[key] for key in _VALUES if key in file.values}
        for key in HELPERS:
            # The client would run `./get-key.sh` from its own folder, where a worker can rewrite it.
            if command := file.get(key, str):
                settings[key] = f"cd {shlex.quote(str(project or Path.cwd()))} || exit; {command}"
        for name, value in file.get("env", dict).items():
            if _VARIABLES.fullmatch(name):
                env[name] = value if isinstance(value, str) else json.dumps(value)
    return Options(("--restricted", "--strict-mcp-config"), settings, env)
