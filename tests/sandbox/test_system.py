"""Of /usr and /opt, a command sees the system and toolchains, and nobody's project."""

import os

import pytest

from launcher.sandbox import policy, system
from tests.sandbox.conftest import write

PROJECTS = (
    *("opt/app/.env", "opt/app/deploy", "opt/notes/today", "opt/apps/b/key", "opt/loose-file"),
    *("opt/cxx/CMakeLists.txt", "opt/cxx/include/a.h", "opt/cxx/lib/a.cc"),
    *("opt/service/pyvenv.cfg", "opt/service/include/a.h", "opt/service/lib/app.py"),
    *("opt/site/.env", "opt/site/lib/app.rb", "usr/src/app/main.py", "usr/app/key", "usr/local/app/key"),
    *("usr/share/wiki/.env", "usr/share/wiki/settings.php"),
)
TOOLCHAINS = (
    *("usr/lib/libc.so", "usr/share/zoneinfo/UTC", "usr/local/lib/liba.so", "usr/arm-linux-gnueabihf/crt.o"),
    *("opt/jdk/include/jni.h", "opt/jdk/lib/modules", "usr/local/cuda/include/a.h", "usr/local/cuda/lib64/a"),
    *("opt/apps/a/browser", "opt/apps/a/resources.pak", "opt/cli/bin/cli", "opt/cli/data"),
    *("opt/venv/bin/python", "opt/venv/lib/site.py", "opt/site/bin/rails"),
)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A folder that stands for the root of a machine with projects and toolchains side by side."""
    root = tmp_path / "machine"
    for name in (*PROJECTS, *TOOLCHAINS):
        write(root / name, "#!/bin/sh\n").chmod(0o755)
    programs = root / "usr/local/bin"
    write(programs / "cli", f'#!/bin/sh\nexec {root}/opt/cli/bin/cli "$@"\n')
    (programs / "browser").symlink_to("../../../opt/apps/a/browser")
    (programs / "deploy").symlink_to(root / "opt/app/deploy")
    path = [os.environ["PATH"], programs, root / "opt/venv/bin", root / "opt/site/bin"]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, path)))
    for name in ("SHARED_FOLDERS", "PACKAGE_FOLDERS"):
        real = getattr(system, name)
        monkeypatch.setattr(system, name, (*(f"{root}{folder}" for folder in real), *real))
    monkeypatch.setattr(policy, "system_paths", lambda: [*system.system_paths(), root / "usr"])
    return root


def readable(site, who, machine, **access):
    probes = {name: f"grep -q sh {machine}/{name}" for name in (*PROJECTS, *TOOLCHAINS)}
    return site.successes(who, probes, **access)


@pytest.mark.parametrize("who", ["worker", "check"])
def test_projects_beside_the_toolchains_are_hidden(site, machine, who):
    assert readable(site, who, machine) == {*TOOLCHAINS, "opt/app/deploy"}


def test_the_user_can_open_them_and_is_told_how(site, machine):
    opened = (f"{machine}/usr/app", f"{machine}/usr/local")
    assert readable(site, "check", machine, readable=opened) >= {"usr/app/key", "usr/local/app/key"}
    with site.shell() as shell:
        hints = shell.command("true").hints.about(f"cat: {machine}/usr/app/key: No such file or directory")
    assert "readable = [" in hints[0]


def test_setup_alone_reads_the_folders_that_pip_installs_from(site, machine, home, monkeypatch):
    monkeypatch.setenv("PIP_FIND_LINKS", f"https://example.invalid/opt {machine}/opt/notes")
    write(home / ".config/pip/pip.conf", f"[global]\nextra-index-url =\n  file://{machine}/usr/app/simple\n")
    assert readable(site, "setup", machine) - readable(site, "check", machine) == {
        "opt/notes/today",
        "usr/app/key",
    }
