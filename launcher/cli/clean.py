from contextlib import closing

import click

from launcher.cli import options


@click.command()
@options.batch_id
def clean(id: str | None) -> None:
    """Remove idle worktrees and the refs of landed batches.

    Work that is not landed goes only when you give its batch's ID. The ledger keeps all but their logs.
    """
    from launcher.batch import cleaning
    from launcher.batch.stored import find_batch
    from launcher.ledger.store import Ledger
    from launcher.repo.git import Repo

    repo = Repo.find()
    with closing(Ledger.open(repo)) as ledger:
        click.echo(cleaning.clean(repo, ledger, find_batch(ledger, id) if id else None))
