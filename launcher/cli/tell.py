from contextlib import closing

import click

from launcher.terminal import plain


@click.command()
@click.argument("id")
@click.argument("unit")
@click.argument("text")
def tell(id: str, unit: str, text: str) -> None:
    """Give TEXT to the worker of a running UNIT. It reads it with its next request."""
    from launcher.batch import commands
    from launcher.batch.stored import find_batch
    from launcher.ledger.store import Ledger
    from launcher.repo.git import Repo

    repo = Repo.find()
    with closing(Ledger.open(repo)) as ledger:
        click.echo(plain(commands.tell(repo, ledger, find_batch(ledger, id).id, unit, text)))
