"""What each language needs in a sandbox: its registry, its installer, and its neighbouring folders."""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from launcher.repo.git import Repo
from launcher.rules.config import Config
from launcher.rules.files import loose_file


@dataclass(frozen=True)
class Stack:
    manifests: tuple[str, ...]
    hosts: tuple[str, ...]
    setups: tuple[tuple[str, str], ...] = ()
    """A file that shows which installer is in use, and its command. None where the build itself fetches."""
    stores: tuple[str, ...] = ()
    """Where its tool keeps packages, under HOME."""


STACKS = (
    Stack(
        manifests=("pyproject.toml", "requirements.txt", "setup.py"),
        hosts=("pypi.org", "files.pythonhosted.org"),
        setups=(
            ("uv.lock", "uv sync --inexact"),
            ("poetry.lock", "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install"),
            ("requirements.txt", "{pip} install -r requirements.txt"),
            ("pyproject.toml", "{pip} install -e ."),
            ("setup.py", "{pip} install -e ."),
        ),
    ),
    Stack(
        manifests=("package.json",),
        hosts=("registry.npmjs.org", "registry.yarnpkg.com"),
        setups=(
            ("pnpm-lock.yaml", "CI=true pnpm install --no-frozen-lockfile --ignore-scripts"),
            ("yarn.lock", "YARN_ENABLE_SCRIPTS=false YARN_IGNORE_SCRIPTS=true yarn install"),
            ("bun.lock", "bun install --ignore-scripts"),
            ("package.json", "npm install --ignore-scripts"),
        ),
    ),
    Stack(("Cargo.toml",), ("index.crates.io", "static.crates.io"), stores=(".cargo/registry",)),
    Stack(("go.mod",), ("proxy.golang.org", "sum.golang.org"), stores=("go/pkg/mod",)),
    Stack(("pom.xml",), ("repo.maven.apache.org",), stores=(".m2/repository",)),
    Stack(
        manifests=("build.gradle", "build.gradle.kts"),
        hosts=("repo.maven.apache.org", "*.gradle.org"),
        stores=(".gradle/caches/modules-2",),
    ),
)
# The worktree's environment is active, if there is one. One that uv made has no pip.
_PIP = (
    '{ [ "$VIRTUAL_ENV" ] || { python3 -m venv .venv && . .venv/bin/activate; }; }'
    " && python -m ensurepip && python -m pip"
)
# A file, the programs that read it, and how it names a folder that it cannot do without.
_PATH_DEPENDENCIES = (
    ("Cargo.toml", r"cargo", r"""^[^#\n]*\bpath\s*=\s*["'](\.\./[^"']+)"""),
    ("go.mod", r"go", r"=>\s*(\.\./\S+)"),
    ("go.work", r"go", r"^\s*(?:use\s+)?(\.\./\S+)"),
    ("Makefile", r"g?make", r"^include\s+(\.\./\S+)"),
    ("CMakeLists.txt", r"cmake", r"^\s*(?:add_subdirectory|include)\s*\(\s*(?:\$\{\w+\}/)?(\.\./[^\s)]+)"),
    ("settings.gradle", r"gradlew?", r"""includeBuild\W+?(\.\./[^"']+)"""),
    ("settings.gradle.kts", r"gradlew?", r"""includeBuild\W+?(\.\./[^"']+)"""),
)


@dataclass(frozen=True)
class Proposal:
    setup: str | None
    hosts: tuple[str, ...]

    def toml(self) -> str:
        import tomli_w

        settings: dict[str, object] = {"setup": self.setup} if self.setup else {}
        if self.hosts:
            settings["sandbox"] = {"hosts": self.hosts}
        return tomli_w.dumps(settings)


def propose(checkout: Path, config: Config, manifests: Iterable[str]) -> Proposal | None:
    """What `config` lacks for units that change these files, which are named from the checkout's root."""
    names = {Path(path).name for path in manifests}
    stacks = [stack for stack in STACKS if names.intersection(stack.manifests)]
    setups = [] if config.setup else [setup for stack in stacks if (setup := _setup(stack, checkout))]
    # Any open host may be the user's mirror of a registry.
    hosts = [] if config.sandbox.hosts else [host for stack in stacks for host in stack.hosts]
    if not setups and not hosts:
        return None
    return Proposal(" && ".join(setups) or None, tuple(dict.fromkeys(hosts)))


def _setup(stack: Stack, checkout: Path) -> str | None:
    for file, command in stack.setups:
        if (checkout / file).exists():
            return command.format(pip=_PIP)
    return None


def missing_for_new_dependencies(
    repo: Repo, config: Config, old: str, new: str, changed: Iterable[str]
) -> str:
    """A note for a unit that has changed dependencies which nothing here could install."""
    manifests = [path for path in changed if any(Path(path).name in stack.manifests for stack in STACKS)]
    manifests = [
        path for path in manifests if _dependencies(repo, old, path) != _dependencies(repo, new, path)
    ]
    proposal = propose(repo.root, config, manifests)
    if not proposal:
        return ""
    lines = [f"`setup = {json.dumps(proposal.setup)}`"] if proposal.setup else []
    if proposal.hosts:
        lines.append(f"`hosts = {json.dumps(proposal.hosts)}` under [sandbox]")
    return (
        f"it changed the dependencies in {manifests[0]}, but no new one can be installed: "
        f"put {' and '.join(lines)} in launch.toml, and run `launch trust`"
    )


def _dependencies(repo: Repo, commit: str, manifest: str) -> object:
    """The parts of a manifest that name dependencies; all of it, where its format is not JSON or TOML."""
    text = (repo.query("cat-file", "blob", f"{commit}:{manifest}") or b"").decode(errors="replace")
    try:
        parsed = json.loads(text) if manifest.endswith(".json") else tomllib.loads(text)
    except ValueError:
        return text
    return list(_dependency_tables(parsed))


def _dependency_tables(table: object) -> Iterator[object]:
    if not isinstance(table, dict):
        return
    for key, value in table.items():
        if "dependenc" in key.lower():
            yield value
        else:
            yield from _dependency_tables(value)


def path_dependencies(checkout: Path, command: str) -> Iterator[Path]:
    """What the command's build takes from outside the checkout."""
    for file, programs, pattern in _PATH_DEPENDENCIES:
        if re.search(rf"\b{programs}\b", command):
            for path in re.findall(pattern, loose_file(checkout / file), re.MULTILINE):
                yield Path(os.path.normpath(checkout / path))
