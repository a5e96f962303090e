"""`launch init`"""

import os

import click

from launcher.errors import LaunchError
from launcher.terminal import plain, say


@click.command()
@click.option(
    "--dir", "folder", metavar="DIR", help="Keep protocol/ and agents/ in this folder of the repository."
)
def init(folder: str | None) -> None:
    """Write editable rules and launch.toml, and install the hook. Overwrites nothing."""
    from launcher.guard import checked_rules
    from launcher.guard.install import install
    from launcher.repo.git import Repo
    from launcher.rules.loading import read_config, working_tree
    from launcher.rules.scaffold import scaffold
    from launcher.rules.stacks import propose

    repo = Repo.find()
    for path, written in scaffold(repo, folder).items():
        click.echo(plain(f"Wrote {path}" if written else f"Kept {path}"))
    click.echo(plain(install(repo)))
    try:
        checked_rules(repo)
        proposal = propose(repo.root, read_config(working_tree(repo)), os.listdir(repo.root))
    except LaunchError as error:
        say(f"warning: with the files that were already here, {error}")
        return
    if proposal:
        click.echo("\nTo let units add dependencies, put this in launch.toml and run `launch trust`:\n")
        click.echo(proposal.toml())
    say("Edit the rules as you like and commit them. `launch coordinator` starts a session.")
