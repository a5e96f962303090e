"""launch.toml: its keys, their defaults, and the values that each may take."""

import math
import posixpath
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from launcher.errors import suggestion
from launcher.rules.files import Problem, decode, line_of, parse_toml

CONFIG = "launch.toml"
PROTOCOL = "protocol/dispatch.md"
AGENTS = "agents"


@dataclass(frozen=True)
class Access:
    """What the sandbox lets through, beyond the worktree."""

    hosts: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()
    writable: tuple[str, ...] = ()
    local_ports: tuple[int, ...] = ()


@dataclass(frozen=True)
class Config:
    protocol: str | None = None
    agents: str | None = None
    check: str | None = None
    jobs: int = 10
    max_usd: float = 25
    unit_minutes: float = 60
    check_minutes: float = 15
    setup: str | None = None
    notify: str | None = None
    cluster: str | None = None
    """Its folder."""
    cluster_include: bool = False
    """The files of .worktreeinclude travel too."""
    cluster_jobs: int | None = None
    """From `--jobs` alone: the key `jobs` is about this machine."""
    prices: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    sandbox: Access = Access()
    authorities: Mapping[str, Any] = field(default_factory=dict)

    @property
    def protocol_path(self) -> str:
        return posixpath.normpath(self.protocol or PROTOCOL)

    @property
    def agents_path(self) -> str:
        return posixpath.normpath(self.agents or AGENTS)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip()) and "\0" not in value


def is_inner_path(value: Any) -> bool:
    if not _is_text(value) or "\\" in value:
        return False
    return posixpath.normpath(value).split("/")[0].lower() not in ("", ".", "..", "~", ".git")


def _list_of(accepts: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and all(map(accepts, value))


def _is_price(value: object) -> bool:
    if not (
        isinstance(value, dict) and {"input", "output"} <= value.keys() <= {"input", "output", "cache_read"}
    ):
        return False
    return all(type(usd) in (int, float) and 0 <= usd < math.inf for usd in value.values())


_Kind = tuple[Callable[[Any], bool], str]
_PATH: _Kind = (is_inner_path, "a path inside the repository, from its root, with forward slashes")
_COMMAND: _Kind = (_is_text, "a shell command in quotes")
_AMOUNT: _Kind = (lambda value: type(value) in (int, float) and 0 < value < math.inf, "a number above 0")
_TABLE: _Kind = (lambda value: isinstance(value, dict), "a table, under a heading in single brackets")
_KEYS: dict[str, _Kind] = {
    "protocol": _PATH,
    "agents": _PATH,
    "check": _COMMAND,
    "jobs": (lambda value: type(value) is int and value > 0, "a whole number above 0"),
    "max_usd": _AMOUNT,
    "unit_minutes": _AMOUNT,
    "check_minutes": _AMOUNT,
    "setup": _COMMAND,
    "notify": _COMMAND,
    "cluster": (_is_text, "the path of a folder that `launch cluster init` wrote"),
    "cluster_include": (lambda value: type(value) is bool, "true or false"),
    "prices": (
        lambda table: isinstance(table, dict) and all(map(_is_price, table.values())),
        'a table of dollars per million tokens, with lines such as `"my-model" = { input = 1, output = 5 }`',
    ),
    "sandbox": _TABLE,
    "authorities": _TABLE,
}
_SANDBOX_KEYS: dict[str, _Kind] = {
    "hosts": (
        _list_of(lambda host: _is_text(host) and "/" not in host),
        'a list of host names, as in ["example.com"]',
    ),
    "readable": (_list_of(_is_text), 'a list of paths, as in ["../shared"]'),
    "writable": (_list_of(_is_text), 'a list of paths, as in ["~/.cache/pip"]'),
    "local_ports": (
        _list_of(lambda port: type(port) is int and 0 < port < 65536),
        "a list of ports, as in [5432]",
    ),
}


def parse_config(content: bytes) -> Config:
    text = decode(CONFIG, content)
    table = parse_toml(CONFIG, text)
    _validate(text, table, _KEYS)
    sandbox = table.pop("sandbox", {})
    _validate(text, sandbox, _SANDBOX_KEYS)
    return Config(**table, sandbox=Access(**{key: tuple(value) for key, value in sandbox.items()}))


def _validate(text: str, table: dict[str, Any], kinds: dict[str, _Kind]) -> None:
    for key, value in table.items():
        if key not in kinds:
            raise Problem(CONFIG, line_of(text, key), f"`{key}` is not a setting here.{_advice(key, kinds)}")
        accepts, wanted = kinds[key]
        if not accepts(value):
            raise Problem(CONFIG, line_of(text, key), f"`{key}` must be {wanted}, not {value!r:.80}.")


def _advice(key: str, kinds: dict[str, _Kind]) -> str:
    if key in _KEYS:
        return " Move it above the first [heading]."
    if key in _SANDBOX_KEYS:
        return " Move it under [sandbox]."
    return suggestion(key, kinds) or f" The settings are {', '.join(kinds)}."
