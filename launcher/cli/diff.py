from contextlib import closing

import click

from launcher.cli import options
from launcher.terminal import plain


@click.command()
@options.batch_id
@click.argument("unit", required=False)
@click.option("--stat", is_flag=True, help="List the files, and how much of each changed.")
def diff(id: str | None, unit: str | None, stat: bool) -> None:
    """Show a batch's result, or all that one UNIT has written so far.

    ID defaults to the latest batch.
    """
    import sys

    from launcher.batch.diffs import batch_span, unit_span
    from launcher.batch.stored import find_batch
    from launcher.batch.unit_report import find_unit
    from launcher.ledger.store import Ledger
    from launcher.repo.commits import patch
    from launcher.repo.git import Repo

    repo = Repo.find()
    with closing(Ledger.open(repo)) as ledger:
        batch = find_batch(ledger, id)
        if unit:
            span = unit_span(repo, ledger, batch, find_unit(ledger, batch.id, unit), unit)
        else:
            span = batch_span(repo, batch)
    shown = patch(repo, span.start, span.commit, stat=stat)
    # A pipe gets the exact bytes, for `git apply`.
    click.echo(plain(shown.decode(errors="replace")) if sys.stdout.isatty() else shown, nl=False)
