"""The commands that the client runs to sign in, all of them outside any sandbox."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from launcher.client.options import Json

HELPERS = (
    *("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"),
    *("otelHeadersHelper", "proxyAuthHelper"),
)
"""The settings that are such commands."""

CLOUD_PROGRAMS = ("az", "azd", "gcloud")
"""What the clouds' libraries in the client look for on PATH."""

_CREDENTIAL_PROCESS = re.compile(
    r"^([ \t]*credential_process[ \t]*=[ \t]*)(.*?)(?:[ \t]+[#;].*)?$", re.MULTILINE
)

Rewrite = Callable[[str], str]


def helpers_through(rewrite: Rewrite, settings: Json) -> Json:
    return {key: rewrite(settings[key]) for key in HELPERS if key in settings}


def aws_config_through(rewrite: Rewrite, env: Mapping[str, str]) -> str | None:
    """The user's AWS configuration with its commands rewritten; None if it has none."""
    file = Path(os.path.expanduser(env.get("AWS_CONFIG_FILE") or "~/.aws/config"))
    try:
        config = file.read_text(errors="surrogateescape")
    except OSError:
        return None
    rewritten, commands = _CREDENTIAL_PROCESS.subn(lambda line: line[1] + rewrite(line[2]), config)
    return rewritten if commands else None
