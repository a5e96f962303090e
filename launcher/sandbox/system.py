"""Tell the system from the projects that people keep beside it, under /usr and /opt."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from launcher.sandbox.programs import listed

SHARED_FOLDERS = ("/usr/local", "/usr", "/opt")
"""An entry of one of these is the system's if it is standard, or is laid out as a compiler or a library."""
PACKAGE_FOLDERS = ("/etc", "/usr/lib", "/usr/share", "/usr/local/lib", "/usr/local/share")
"""An entry of one of these is the system's unless it has a repository or secrets of its own."""

_STANDARD = re.compile(
    r"s?bin|etc|games|include|lib(32|64|x32|exec)?|local|man|share|ssl|standalone|X11.*"
    r"|\w+-(linux|none|w64)-\w+"  # a cross-compiler's
)
_SIGNS_OF_A_DEPLOYMENT = (".git", ".env")
_SIGNS_OF_SOURCE = (
    *("pyproject.toml", "setup.py", "requirements.txt", "package.json", "Cargo.toml", "go.mod"),
    *("pom.xml", "build.gradle", "Gemfile", "composer.json", "CMakeLists.txt", "Makefile", "Dockerfile"),
)


def system_paths() -> list[Path]:
    """What every command can read, but for the `foreign_paths` inside."""
    known = [Path(path) for pattern in listed("system") for path in glob.glob(pattern)]
    return [*known, *filter(_is_a_development_kit, _add_ons())]


def foreign_paths() -> list[Path]:
    """What lies in the system's folders and may be anybody's. It stays hidden unless it is needed."""
    deployed = filter(is_deployed, _entries(PACKAGE_FOLDERS))
    return [*_add_ons(), *map(Path, deployed), *map(Path, listed("served"))]


def is_in_an_add_on(path: str) -> bool:
    """Whether the path lies in an entry of a shared folder that is not a standard one."""
    for folder in SHARED_FOLDERS:
        if path.startswith(f"{folder}/"):
            return not _STANDARD.fullmatch(path.removeprefix(f"{folder}/").partition("/")[0])
    return False


def is_deployed(folder: Path | str) -> bool:
    return _has_any(folder, _SIGNS_OF_A_DEPLOYMENT)


def is_a_project(folder: Path) -> bool:
    return is_deployed(folder) or _has_any(folder, _SIGNS_OF_SOURCE)


def _add_ons() -> list[Path]:
    return [Path(entry) for entry in _entries(SHARED_FOLDERS) if is_in_an_add_on(entry)]


def _is_a_development_kit(folder: Path) -> bool:
    """A compiler, an interpreter or a library comes with headers, and an application does not."""
    if is_a_project(folder) or _has_any(folder, ("pyvenv.cfg",)):
        return False
    return _has_any(folder, ("include",)) and _has_any(folder, ("lib", "lib64"))


def _has_any(folder: Path | str, names: tuple[str, ...]) -> bool:
    return any(os.access(f"{folder}/{name}", os.F_OK) for name in names)


def _entries(folders: tuple[str, ...]) -> Iterator[str]:
    """Not the links, which show no more than what they lead to."""
    for folder in folders:
        if os.access(folder, os.R_OK):
            yield from (entry.path for entry in os.scandir(folder) if not entry.is_symlink())
