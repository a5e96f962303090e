"""Keep secrets out of stored text, and leave all other text as it is."""

import re
from collections.abc import Mapping

REDACTED = "[redacted]"

_SECRET_NAME = re.compile(
    r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|(^|_)(AUTH|AUTHORIZATION|PASS|PAT)|_PWD)(_|$)",
    re.I,
)
_ABOUT_A_SECRET = re.compile(r"_(FILE|PATH|DIR|SOCK|NAME|ID|TYPE|URL|HOST|USER)$|^GIT_CONFIG_KEY_", re.I)
# A word, a small number or a path also occurs in honest tasks and commands: POSTGRES_PASSWORD=postgres.
_ORDINARY = re.compile(r".{0,7}|[a-z]{8,11}|\d{8,9}|[~.]*(/[\w.-]+)*/[a-z0-9_.-]+")
_URL_PASSWORD = re.compile(r"://[^\s/:@]*:([^\s/@]+)@")
_SHAPES = r"""
    (?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=[0-9\[]m))(?:                 # also after a \n or a colour code
        sk-ant-[\w-]{20,}                                             # Anthropic
      | sk-(?:proj|svcacct|admin|or-v1)-[\w-]{40,} | sk-[A-Za-z0-9]{32,}  # OpenAI and its imitators
      | gh[pousr]_[A-Za-z0-9]{36,} | github_pat_\w{40,} | glpat-[\w-]{20,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}(?<!EXAMPLE)\b | AIza[\w-]{35}       # AWS, Google
      | xox[abeprs]-\d[\w-]{20,} | [rs]k_live_[A-Za-z0-9]{20,}        # Slack, Stripe
      | npm_[A-Za-z0-9]{36} | pypi-AgE[\w-]{50,} | hf_[A-Za-z0-9]{34,}
      | eyJ[\w-]{10,2000}\.eyJ[\w-]{10,}\.[\w-]{10,}                  # JSON web token
    )
  | -----BEGIN[A-Z ]*PRIVATE[ ]KEY-----(?:\s|\\n)+[A-Za-z0-9+/]{40}(?:[A-Za-z0-9+/=\s]|\\n)*
"""


class Redactor:
    """Removes the environment's secrets, and keys of well-known shapes."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        values = set()
        for name, value in environment.items():
            values.update(_URL_PASSWORD.findall(value))
            if _SECRET_NAME.search(name) and not _ABOUT_A_SECRET.search(name):
                values.add(value.strip())
        secrets = (value for value in values if not _ORDINARY.fullmatch(value))
        self._secrets = sorted(secrets, key=len, reverse=True)
        self._shapes = re.compile(_SHAPES, re.VERBOSE | re.ASCII)

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, REDACTED)
        return self._shapes.sub(REDACTED, text)
