"""Recognise secrets. The sandbox withholds what this module finds, and the ledger redacts it."""

import re
from collections.abc import Mapping

KEY_SHAPES = re.compile(
    r"""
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
    """,
    re.VERBOSE | re.ASCII,
)
"""Keys that give themselves away, wherever they stand."""

_SECRET_WORD = re.compile(
    r"""
      SECRET | PASSW(OR)?D | PASSPHRASE | CREDENTIAL | CONNECTION_?STRING
    | (TOKEN|KEY)S?\d*(_|$)
    | (^|_)(AUTH|AUTHORIZATION|PASS|PAT|JWT|DSN|COOKIE|WEBHOOK|CREDS)(_|$)
    | _PWD$ | ^(OP|BW)_SESSION | ^(ANTHROPIC|OTEL)_.*HEADERS$
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ABOUT_A_SECRET = re.compile(
    r"""
      _(FILE|PATH|DIR|SOCK|NAME|TYPE|HOST|PORT|USER|USERNAME|REGION|MODE|BACKEND|PROVIDER|PREFIX|ALGORITHM)$
    | _(TTL|TIMEOUT|EXPIRY|LIMIT|LENGTH|SIZE|COUNT|BUDGET|SECONDS|MINUTES|MS)$
    | (?<!WEBHOOK)(?<!SECRET)_(URL|URI|ENDPOINT|DOMAIN)$ | (?<!KEY)(?<!SECRET)_ID$
    | (^|_)(PUBLISHABLE|PUBLIC|SORT|PARTITION|CACHE)_KEY$ | ^GIT_CONFIG_KEY_
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SWITCH = re.compile(r"|[01]|true|false|yes|no|on|off|none", re.IGNORECASE)
_EMBEDDED = re.compile(
    r"""
      ://[^\s/:@]*:([^\s/@]+)@                                        # a URL with a password
    | https?://([^\s/:@]+):?@                                         # or with a token for its user
    | (?:password|passwd|secret|token|api_?key|\bsig)'?=\s*'?([^\s&;'"]+)  # -Dpassword=…, ?token=…
    | authorization:\s*(?:\w+\s+)?([^\s'"]+)
    """,
    re.VERBOSE | re.IGNORECASE,
)


def mentions_secret(name: str) -> bool:
    """Whether a variable or a setting is a secret by its name, or says where one is."""
    return bool(_SECRET_WORD.search(re.sub(r"[.-]", "_", name)))


def secrets_in(name: str, value: str) -> set[str]:
    """The secret parts of one variable: all of it, a password inside it, or nothing."""
    found = {match[0] for match in KEY_SHAPES.finditer(value)}
    found |= {"".join(groups) for groups in _EMBEDDED.findall(value)}
    if _is_secret_by_name(name, value.strip()):
        found.add(value.strip())
    return found


def secret_variables(environment: Mapping[str, str]) -> set[str]:
    return {name for name, value in environment.items() if secrets_in(name, value)}


def _is_secret_by_name(name: str, value: str) -> bool:
    if not mentions_secret(name) or _ABOUT_A_SECRET.search(name):
        return False
    counts_tokens = "TOKENS" in name.upper() and value.isdecimal()
    return not (counts_tokens or _SWITCH.fullmatch(value))
