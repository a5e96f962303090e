"""Where people keep credentials: files under HOME, and environment variables."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from launcher.client.sign_in import HELPERS
from launcher.client.user_settings import SettingsFile
from launcher.sandbox.home import find_listed
from launcher.secrets import mentions_secret, secret_variables

_LOCAL_URL = re.compile(r"@(?:localhost|127\.0\.0\.1|\[::1\])(?::(\d+))?(?:[/?]|$)")
_REGISTRY_NAME = re.compile(
    r"(NPM|YARN|BUN|PIP|UV|POETRY|PDM|CARGO_REGISTRIES|BUNDLE|COMPOSER)_|NODE_AUTH_TOKEN$|GOPROXY$|\w+_PROXY$",
    re.IGNORECASE,
)
_SIGN_IN = re.compile(
    r"token|passw|auth|secret|key\s*[=:>]|://\S+@|BUNDLE_\w+__(COM|IO|ORG|NET)",
    re.IGNORECASE,
)
_PUBLISHING_NAME = re.compile("PUBLISH|PYPI_TOKEN", re.IGNORECASE)
_NAMES_A_FILE = (
    "KUBECONFIG",
    "GIT_CONFIG_GLOBAL",
    "PGPASSFILE",
    "GNUPGHOME",
    "GH_CONFIG_DIR",
    "DOCKER_CONFIG",
)


def secret_names(env: Mapping[str, str], local_ports: Collection[int]) -> set[str]:
    """The variables that look secret. The URL of a database on an opened port is meant to be used."""
    names = secret_variables(env)
    for name in list(names):
        local = _LOCAL_URL.search(env[name])
        if local and local_ports and (not local[1] or int(local[1]) in local_ports):
            names.remove(name)
    return names


def is_for_registries(name: str) -> bool:
    """Whether installing packages may need this variable."""
    return bool(_REGISTRY_NAME.match(name) and not _PUBLISHING_NAME.search(name))


def holds_a_sign_in(settings: Path) -> bool:
    return not os.access(settings, os.R_OK) or bool(_SIGN_IN.search(settings.read_text(errors="replace")))


def credential_files(settings: Sequence[SettingsFile], env: Mapping[str, str]) -> Iterator[Path]:
    """Most lie in HOME, which is absent anyway. This keeps them hidden where the user opens a folder."""
    yield from find_listed("credentials").values()
    yield from find_listed("registries").values()
    yield from filter(holds_a_sign_in, find_listed("tool-settings").values())
    yield from (Path.home() / name for name in (".gitconfig", ".config/git"))
    yield from Path.home().glob(".claude.json.*")
    yield from _files_named_by_variables(env)
    yield from _files_of_helpers(settings)


def _files_named_by_variables(env: Mapping[str, str]) -> Iterator[Path]:
    for name, value in env.items():
        for path in filter(os.path.isabs, value.split(os.pathsep)):
            if name in _NAMES_A_FILE or (mentions_secret(name) and os.path.isfile(path)):
                yield Path(path)


def _files_of_helpers(settings: Sequence[SettingsFile]) -> Iterator[Path]:
    """Whoever can read a sign-in helper's files can run it."""
    home = Path.home()
    in_home = re.compile(rf"(?:~|\$HOME|\$\{{HOME}}|{re.escape(str(home))})/([\w./-]+)")
    commands = [file.get(key, str) for file in settings if file.own for key in HELPERS]
    for name in in_home.findall("\n".join(commands)):
        if _is_text(home / name):
            yield home / name


def _is_text(path: Path) -> bool:
    """A key or a script, rather than the interpreter that runs it."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return b"\0" not in file.read(1024)
