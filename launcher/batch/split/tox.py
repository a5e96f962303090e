"""List the commands that a call of tox runs."""

import configparser
import re
import shlex
import tomllib
from collections.abc import Iterator
from typing import Any

from launcher.batch.split.shell import Call
from launcher.repo.blobs import Tree

Table = dict[str, Any]

_FILES = ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml")
_CHOOSING_ENVIRONMENTS = ("-e", "--env")
_ROOT = re.compile(r"\{(toxinidir|tox_root)\}")
_INTERPRETER = re.compile(r"\{env_?python\}")
_OWN_PROGRAMS = re.compile(r"\{env_?bin_?dir\}(/|\{/\})")
_DEFAULT_ARGUMENTS = re.compile(r"\{posargs:?([^{}]*)\}")
_CONDITION = re.compile(r"^[\w{}!,.-]+: ", re.MULTILINE)


def named_settings(call: Call) -> list[str]:
    return [call.path(name) for name in call.values("-c", "--conf")]


def commands(tree: Tree, call: Call) -> Iterator[str]:
    """Each as a line for a shell."""
    chosen = [name for value in call.values(*_CHOOSING_ENVIRONMENTS) for name in value.split(",")]
    for path in named_settings(call) or map(call.path, _FILES):
        read = _from_toml if path.endswith(".toml") else _from_ini
        try:
            found = read(tree.text(path), chosen)
        except (ValueError, configparser.Error):
            continue
        yield from map(_filled_in, found)


def _from_ini(content: str, chosen: list[str]) -> list[str]:
    settings = configparser.ConfigParser(interpolation=None, strict=False)
    settings.read_string(content)
    listed = [
        settings.get(core, key, fallback="") for core in ("tox", "tox:tox") for key in ("envlist", "env_list")
    ]
    names = chosen or re.findall(r"[\w.-]+", " ".join(listed))
    found = []
    for name in names or [""]:
        sections = [each for each in settings.sections() if name in _environments_of(each)] or ["testenv"]
        for section in sections:
            inherited = settings.get("testenv", "commands", fallback="")
            found.append(settings.get(section, "commands", fallback=inherited))
    lines = "\n".join(found).replace("\\\n", " ")
    return [line.lstrip("-! ") for line in _CONDITION.sub("", lines).splitlines()]


def _environments_of(section: str) -> list[str]:
    """`testenv:{lint,types}` has two."""
    return re.findall(r"[\w.-]+", section.removeprefix("testenv:")) if section.startswith("testenv:") else []


def _from_toml(content: str, chosen: list[str]) -> list[str]:
    whole = tomllib.loads(content)
    settings = _table(_table(whole, "tool"), "tox") or whole
    if isinstance(legacy := settings.get("legacy_tox_ini"), str):
        return _from_ini(legacy, chosen)
    inherited = _table(settings, "env_run_base")
    found = []
    for name in chosen or _list(settings.get("env_list")) or [""]:
        environment = inherited | _table(_table(settings, "env"), str(name))
        found += [shlex.join(_words(command)) for command in _list(environment.get("commands"))]
    return found


def _words(value: object) -> Iterator[str]:
    """A word may be a table that stands for the user's arguments, with a default."""
    for word in _list(value):
        yield from _words(word.get("default")) if isinstance(word, dict) else [str(word)]


def _filled_in(command: str) -> str:
    command = _OWN_PROGRAMS.sub("", _INTERPRETER.sub("python", _ROOT.sub(".", command)))
    return _DEFAULT_ARGUMENTS.sub(r"\1", command.replace("{/}", "/"))


def _table(table: Table, key: str) -> Table:
    value = table.get(key)
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
