from contextlib import closing

import click

from launcher.cli import options
from launcher.terminal import plain


@click.command()
@options.batch_id
@click.argument("unit", required=False)
def stop(id: str | None, unit: str | None) -> None:
    """Stop one UNIT, or the whole batch, and keep its work.

    `launch retry` takes a unit up again, and `launch resume` a batch. ID defaults to the latest batch.
    """
    from launcher.batch import commands
    from launcher.batch.stored import find_batch
    from launcher.ledger.store import Ledger
    from launcher.repo.git import Repo

    repo = Repo.find()
    with closing(Ledger.open(repo)) as ledger:
        click.echo(plain(commands.stop(repo, ledger, find_batch(ledger, id).id, unit)))
