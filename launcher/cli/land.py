from contextlib import closing

import click

from launcher.cli import options
from launcher.terminal import plain


@click.command()
@options.batch_id
def land(id: str | None) -> None:
    """Merge a batch's result into this checkout.

    It arrives as commits if the checkout was and is clean, and otherwise as uncommitted changes.
    On a conflict nothing changes. ID defaults to the latest batch.
    """
    from launcher.batch.landing import land_batch
    from launcher.batch.stored import find_batch
    from launcher.ledger.store import Ledger
    from launcher.repo.git import Repo

    repo = Repo.find()
    with closing(Ledger.open(repo)) as ledger:
        click.echo(plain(land_batch(repo, ledger, find_batch(ledger, id))))
