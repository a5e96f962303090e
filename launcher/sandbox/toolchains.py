"""Find the compilers, interpreters and tools that the user's shell would run."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

_NAMES_A_TOOLCHAIN = re.compile(
    r"""
      (JAVA|JDK|GRAALVM|MAVEN|M2|ANDROID|ANDROID_NDK|CUDA|GEM|VOLTA|PNPM|COREPACK)_HOME | \w+_SDK_ROOT
    | (GO|SDK|PYENV_|RBENV_|DOTNET_|VCPKG_|BOOST_)ROOT | (NVM|SDKMAN|FNM|ASDF_DATA|MISE_DATA|OPENSSL)_DIR
    | (LD_LIBRARY|DYLD_LIBRARY|LIBRARY|PKG_CONFIG|CMAKE_PREFIX|C_INCLUDE|CPLUS_INCLUDE|NODE|GEM)_PATH
    | (C|CLASS|PYTHON)PATH | CC | CXX | CONDA_PREFIX | VIRTUAL_ENV | PLAYWRIGHT_BROWSERS_PATH | CHROME_BIN
    | SSL_CERT_(FILE|DIR) | NODE_EXTRA_CA_CERTS | (REQUESTS|CURL)_CA_BUNDLE
    """,
    re.VERBOSE,
)
_SYSTEM_PROGRAMS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin")


def toolchains(environment: Mapping[str, str]) -> set[Path]:
    found = set()
    for name, value in environment.items():
        if _NAMES_A_TOOLCHAIN.fullmatch(name):
            found.update(_absolute_paths(value))
    for folder in _absolute_paths(environment.get("PATH", "")):
        if str(folder) in _SYSTEM_PROGRAMS or not os.access(folder, os.R_OK) or not folder.is_dir():
            continue
        linked = [program for program in folder.iterdir() if _leads_elsewhere(program)]
        found.update([folder, *linked])
        for real_folder in {folder.resolve(), *(Path(os.path.realpath(each)).parent for each in linked)}:
            found.update(_installation(real_folder))
    return found


def _leads_elsewhere(program: Path) -> bool:
    if not program.is_symlink():
        return False
    real_folder = os.path.dirname(os.path.realpath(program))
    return real_folder not in (os.path.realpath(program.parent), *_SYSTEM_PROGRAMS)


def _absolute_paths(value: str) -> set[Path]:
    return {Path(entry) for entry in value.split(os.pathsep) if os.path.isabs(entry)}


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
    return has_libraries and not os.path.lexists(prefix / ".git")
