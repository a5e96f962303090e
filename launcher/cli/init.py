"""`launch init`"""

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
    from launcher.rules.scaffold import scaffold

    repo = Repo.find()
    for path, written in scaffold(repo, folder).items():
        click.echo(plain(f"Wrote {path}" if written else f"Kept {path}"))
    click.echo(plain(install(repo)))
    try:
        checked_rules(repo)
    except LaunchError as error:
        say(f"warning: with the files that were already here, {error}")
    else:
        say("Edit the rules as you like and commit them. `launch coordinator` starts a session.")
