"""Give a worktree its own virtual environment: the checkout's packages, but the worktree's code."""

import csv
import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from launcher.repo.files import version_of
from launcher.worktrees.dependencies.relocation import Relocation
from launcher.worktrees.extras import Extra

_PROBE = """import json, site, sys, sysconfig
print(json.dumps([sys.prefix, sys.executable, "python%d.%d" % sys.version_info[:2],
    [site.getusersitepackages(), *site.getsitepackages()],
    [site.getuserbase() + "/bin", sysconfig.get_path("scripts")]]))"""
# How installers start a script: a plain #! line, or a hop through sh where that line cannot hold the path.
_START = re.compile(rb"\A#!(?:/.*/python[\d.]*|/bin/sh\n'''exec' .*python.*\n' '''.*)\n")
_POINTERS = ("*.pth", "*.egg-link", "*editable*.py")


@dataclass(frozen=True)
class Python:
    """A virtual environment, or an interpreter with packages of its own (conda, a container's)."""

    prefix: Path
    interpreter: Path
    site_name: Path
    """Where a virtual environment keeps its packages, relative to itself."""
    sites: tuple[Path, ...]
    scripts: tuple[Path, ...]

    @classmethod
    def of_venv(cls, prefix: Path) -> "Python | None":
        if not os.path.isfile(prefix / "pyvenv.cfg"):
            return None
        if not (site := max(prefix.glob("lib/*/site-packages"), key=os.path.getmtime, default=None)):
            return None
        name, real = site.relative_to(prefix), prefix.resolve()
        return cls(real, real / "bin/python", name, (real / name,), (real / "bin",))

    @classmethod
    def active(cls, checkout: Path) -> "Python | None":
        """The one that the user's shell would run."""
        if venv := os.environ.get("VIRTUAL_ENV"):
            return cls.of_venv(Path(venv))
        if not (command := shutil.which("python3")):
            return None
        answer = subprocess.run([command, "-I", "-c", _PROBE], cwd=checkout, capture_output=True, input=b"")
        if answer.returncode:
            return None
        prefix, interpreter, name, sites, scripts = json.loads(answer.stdout.splitlines()[-1])
        return cls.of_venv(Path(prefix)) or cls(
            Path(prefix),
            Path(interpreter),
            Path("lib", name, "site-packages"),
            tuple(map(Path, sites)),
            tuple(map(Path, scripts)),
        )

    def depends_on(self, checkout: Path) -> bool:
        """Whether it lies in the checkout, or has the checkout's code installed."""
        if self.prefix.is_relative_to(checkout):
            return True
        away = Relocation({checkout: Path("/")}, copy=False)
        files = (each for site in self.sites for kind in _POINTERS for each in site.glob(kind))
        contents = (each.read_bytes() for each in files if each.is_file())
        return any(away.text(content) != content for content in contents) or any(
            project.is_relative_to(checkout) for site in self.sites for _, project in _local_installs(site)
        )

    def folders(self) -> list[Path]:
        """All that it needs to run, with the projects that are installed in it as editable."""
        folders = [self.prefix, self.interpreter.resolve().parent.parent, *self.sites, *self.scripts]
        for site in self.sites:
            for file in filter(Path.is_file, site.glob("*.pth")):
                folders += [
                    Path(line) for line in os.fsdecode(file.read_bytes()).splitlines() if line[:1] == "/"
                ]
            if any(site.glob("*editable*.py")):
                folders += [project for _, project in _local_installs(site)]
        return folders

    def as_extra(self, path: str, outer: Relocation) -> Extra:
        version = version_of([self.prefix / "pyvenv.cfg", *self.sites, *self.scripts])
        return Extra(path, f"{version} {outer.copy}", lambda venv: self._place(venv, outer))

    def _place(self, venv: Path, outer: Relocation) -> None:
        is_venv = (self.prefix / "pyvenv.cfg").is_file()
        moved = outer.and_first({self.prefix: venv}) if is_venv else outer
        site, scripts = venv / self.site_name, venv / "bin"
        site.mkdir(parents=True)
        scripts.mkdir()
        (venv / ".gitignore").write_text("*\n")
        if is_venv:
            shutil.copy(self.prefix / "pyvenv.cfg", venv)
            for source, target in _missing((self.prefix,), venv):
                moved.borrow(source, target)
        else:
            home = self.interpreter.resolve().parent
            (venv / "pyvenv.cfg").write_text(f"home = {home}\ninclude-system-site-packages = false\n")
        for name in ("python", "python3", self.site_name.parent.name):
            # Python takes its environment from beside the link, wherever the link leads.
            (scripts / name).symlink_to(self.interpreter.resolve())
        python = shlex.quote(str(outer.seen(scripts / "python")))
        start = os.fsencode(f"#!/bin/sh\n'''exec' {python} \"$0\" \"$@\"\n' '''\n")
        for source, target in _missing(self.scripts, scripts):
            if is_venv or _is_script(source):
                moved.rewrite(source, target, lambda content: _START.sub(lambda _: start, content))
        for source in self.sites:
            _link_own_code(source, site, moved)
        for source, target in _missing(self.sites, site):
            _carry_package(source, target, moved)


def _missing(sources: tuple[Path, ...], folder: Path) -> Iterator[tuple[Path, Path]]:
    """Each entry of `sources` that `folder` lacks so far, and where it would go."""
    for source in (each for parent in sources for each in parent.glob("*")):
        if source.name != "__pycache__" and not os.path.lexists(folder / source.name):
            yield source, folder / source.name


def _is_script(path: Path) -> bool:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return bool(_START.match(file.read(1024)))


def _carry_package(source: Path, target: Path, moved: Relocation) -> None:
    if source.suffix == ".pth" and source.is_file():
        lines = os.fsdecode(source.read_bytes()).splitlines()
        target.write_bytes(b"".join(_pth_line(line, source.parent, moved) + b"\n" for line in lines))
    elif any(source.match(kind) for kind in _POINTERS):
        moved.rewrite(source, target)
    elif source.suffix == ".dist-info" and (source / "direct_url.json").is_file():
        target.mkdir()
        for each in source.iterdir():
            moved.rewrite(each, target / each.name)
    else:
        moved.borrow(source, target)


def _pth_line(line: str, site: Path, moved: Relocation) -> bytes:
    if not line.strip() or line.startswith(("#", "import ", "import\t")):
        return moved.text(os.fsencode(line))
    return os.fsencode(moved.path(site / line.rstrip()))


def _local_installs(site: Path) -> Iterator[tuple[Path, Path]]:
    """The metadata folder and the project folder of each package that was installed from a folder."""
    for origin in site.glob("*.dist-info/direct_url.json"):
        if url := re.search(r'"url":\s*"(file:[^"]*)"', origin.read_text(errors="replace")):
            yield origin.parent, Path(unquote(urlsplit(url[1]).path)).resolve()


def _link_own_code(source: Path, site: Path, moved: Relocation) -> None:
    """`pip install .` left a copy of the checkout's code. Put the worktree's in its place."""
    for metadata, project in _local_installs(source):
        if moved.path(project) == project or not (metadata / "RECORD").is_file():
            continue
        rows = csv.reader((metadata / "RECORD").read_text(errors="replace").splitlines())
        for name in {row[0].partition("/")[0] for row in rows if row and row[0].endswith(".py")} - {".."}:
            homes = (project / layout / name for layout in ("src", "", "lib", "python"))
            if (code := next(filter(Path.exists, homes), None)) and not os.path.lexists(site / name):
                (site / name).symlink_to(moved.path(code))
