"""Find the compilers, interpreters and tools that the user's shell would run."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from launcher.sandbox import system

_NAMES_A_TOOLCHAIN = re.compile(
    r"""
      (JAVA|JDK|GRAALVM|MAVEN|M2|ANDROID|ANDROID_NDK|CUDA|GEM|VOLTA|PNPM|COREPACK)_HOME | \w+_SDK_ROOT
    | (GO|SDK|PYENV_|RBENV_|DOTNET_|VCPKG_|BOOST_)ROOT | (NVM|SDKMAN|FNM|ASDF_DATA|MISE_DATA|OPENSSL)_DIR
    | (LD_LIBRARY|DYLD_LIBRARY|LIBRARY|PKG_CONFIG|CMAKE_PREFIX|C_INCLUDE|CPLUS_INCLUDE|NODE|GEM)_PATH
    | (C|CLASS|PYTHON)PATH | CC | CXX | CONDA_PREFIX | VIRTUAL_ENV | PLAYWRIGHT_BROWSERS_PATH | CHROME_BIN
    | (PUPPETEER_EXECUTABLE|CHROME)_PATH | (BUN|DENO)_INSTALL | (PIPX|KOTLIN|SCALA|SPARK|ANT|GRADLE)_HOME
    | SSL_CERT_(FILE|DIR) | NODE_EXTRA_CA_CERTS | (REQUESTS|CURL)_CA_BUNDLE
    """,
    re.VERBOSE,
)
_SYSTEM_PROGRAMS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin")
_LARGEST_WRAPPER = 4096
_PATH_IN_A_SCRIPT = re.compile(rb"/[\w.+@/-]+")


def toolchains(environment: Mapping[str, str]) -> set[Path]:
    found = set(_library_folders())
    for name, value in environment.items():
        if _NAMES_A_TOOLCHAIN.fullmatch(name):
            found.update(_absolute_paths(value))
    on_path = [folder for folder in _absolute_paths(environment.get("PATH", "")) if _can_list(folder)]
    for folder in on_path:
        if str(folder) not in _SYSTEM_PROGRAMS:
            found.update(_from_the_users_folder(folder))
    for folder in {*map(Path.resolve, on_path), *filter(_can_list, [Path("/etc/alternatives")])}:
        for program in _add_ons_called_from(folder):
            found.update([program, *_add_on_around(program.resolve())])
    return found


def _from_the_users_folder(folder: Path) -> Iterator[Path]:
    """A folder on PATH, what its links lead to, and the installation around each."""
    linked = [program for program in folder.iterdir() if _leads_elsewhere(program)]
    yield from (folder, *linked)
    for real_folder in {folder.resolve(), *(Path(os.path.realpath(each)).parent for each in linked)}:
        yield from _installation(real_folder)


def _leads_elsewhere(program: Path) -> bool:
    if not program.is_symlink():
        return False
    real_folder = os.path.dirname(os.path.realpath(program))
    return real_folder not in (os.path.realpath(program.parent), *_SYSTEM_PROGRAMS)


def _installation(programs: Path) -> Iterator[Path]:
    """What the programs in a folder need beside them. A project that merely has a `bin/` stays hidden."""
    prefix = programs.parent
    packages = [folder for folder in programs.parents if folder.name == "node_modules"]
    if packages:
        yield packages[-1]
    elif programs.name == "shims" or _is_a_prefix(programs):
        yield prefix


def _is_a_prefix(programs: Path) -> bool:
    prefix = programs.parent
    if programs.name not in ("bin", "sbin", "condabin") or prefix.name == ".local":
        return False
    has_libraries = any(
        os.path.isdir(prefix / name) for name in ("lib", "lib64", "libexec", "share", "pkg/tool")
    )
    return has_libraries and not system.is_deployed(prefix)


def _add_ons_called_from(folder: Path) -> Iterator[Path]:
    """The programs under /opt and the like that a folder's links and wrapper scripts lead to."""
    for entry in os.scandir(folder):
        for path in filter(system.is_in_an_add_on, _paths_named_by(entry)):
            if os.path.isfile(path) and (os.access(path, os.X_OK) or path.endswith(".jar")):
                yield Path(path)


def _paths_named_by(program: os.DirEntry[str]) -> list[str]:
    with suppress(OSError):
        if program.is_symlink():
            return [os.path.normpath(os.path.join(os.path.dirname(program), os.readlink(program)))]
        if program.is_file() and program.stat().st_size <= _LARGEST_WRAPPER:
            with open(program, "rb", buffering=0) as script:
                return list(map(os.fsdecode, _PATH_IN_A_SCRIPT.findall(script.read())))
    return []


def _add_on_around(program: Path) -> Iterator[Path]:
    """A vendor's program needs the files beside it. A script of somebody's project is shown alone."""
    folder = program.parent.parent if program.parent.name == "bin" else program.parent
    within = [each for each in (folder, *folder.parents) if system.is_in_an_add_on(str(each))]
    yield from _installation(program.parent)
    if within and not any(map(system.is_a_project, within)):
        yield folder


def _library_folders() -> Iterator[Path]:
    """Where the loader is told to look."""
    for settings in Path("/etc/ld.so.conf.d").glob("*.conf"):
        with suppress(OSError):
            yield from map(Path, filter(system.is_in_an_add_on, settings.read_text().splitlines()))


def _absolute_paths(value: str) -> set[Path]:
    return {Path(entry) for entry in value.split(os.pathsep) if os.path.isabs(entry)}


def _can_list(folder: Path) -> bool:
    return os.path.isdir(folder) and os.access(folder, os.R_OK)
