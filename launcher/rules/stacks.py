"""What each language needs before a unit can add a dependency."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from launcher.rules.config import Config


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
    commands = (command for sign, command in stack.setups if (checkout / sign).exists())
    return next((command.format(pip=_PIP) for command in commands), None)
