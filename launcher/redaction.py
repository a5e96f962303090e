"""Keep secrets out of stored text, and leave all other text as it is."""

import re
from collections.abc import Mapping

from launcher.secrets import KEY_SHAPES, secrets_in

REDACTED = "[redacted]"

# A word, a small number or a path also occurs in honest tasks and commands: POSTGRES_PASSWORD=postgres.
_ORDINARY = re.compile(r".{0,7}|[a-z]{8,11}|\d{8,9}|[~.]*(/[\w.-]+)*/[a-z0-9_.-]+")


class Redactor:
    """Removes the environment's secrets, and keys of well-known shapes."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        found = {secret for name, value in environment.items() for secret in secrets_in(name, value)}
        distinctive = [secret for secret in found if not _ORDINARY.fullmatch(secret)]
        self._secrets = sorted(distinctive, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, REDACTED)
        return KEY_SHAPES.sub(REDACTED, text)
