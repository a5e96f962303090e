"""`launch hooks`"""

import click

from launcher.repo.git import Repo
from launcher.terminal import plain


@click.group()
def hooks() -> None:
    """Run `launch check` at every commit that changes the rules."""


@hooks.command()
def install() -> None:
    """Install the pre-commit and pre-merge-commit hooks. An existing hook keeps running."""
    from launcher.guard import install as hook

    click.echo(plain(hook.install(Repo.find())))


@hooks.command()
def uninstall() -> None:
    """Remove the hooks, and put back what was there before."""
    from launcher.guard import install as hook

    click.echo(plain(hook.uninstall(Repo.find())))
