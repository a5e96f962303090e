"""Find the folders on this machine from which the user's installers take packages."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from launcher.sandbox.home import find_listed

_SYSTEM_SETTINGS = ("/etc/pip.conf", "/etc/xdg/pip/pip.conf", "/etc/uv/uv.toml")
_KEY = r"find.links|index.url|constraint"
_VARIABLE = re.compile(rf"(PIP|UV)_\w*({_KEY}|INDEX|CONFIG_FILE)", re.IGNORECASE)
_SETTING = re.compile(rf"(?:{_KEY})\s*[=:](.*(?:\n[ \t]+.*)*)")
_PATH = re.compile(r"""(?:^|[\s"',]|file://)(/[^\s"',]+)""")


def package_folders(environment: Mapping[str, str]) -> Iterator[Path]:
    values = [value for name, value in environment.items() if _VARIABLE.fullmatch(name)]
    for file in (*map(Path, _SYSTEM_SETTINGS), *find_listed("tool-settings").values()):
        with suppress(OSError):
            values += _SETTING.findall(os.fsdecode(file.read_bytes()))
    for path in map(Path, _PATH.findall("\n".join(values))):
        yield path.parent if path.name == "simple" else path  # an index has its files beside it
