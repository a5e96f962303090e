import time
from contextlib import closing

import click

from launcher.cli import options
from launcher.terminal import plain

_POLL_SECONDS = 0.2


@click.command()
@options.batch_id
@click.argument("unit", required=False)
@click.option("-f", "--follow", is_flag=True, help="Go on printing until the unit or the batch has ended.")
def logs(id: str | None, unit: str | None, follow: bool) -> None:
    """Print the messages, commands and results of one UNIT, or of the whole batch.

    ID defaults to the latest batch.
    """
    from launcher.batch.statuses import AT_WORK
    from launcher.batch.stored import find_batch, is_running
    from launcher.batch.unit_report import find_unit
    from launcher.ledger import activity
    from launcher.ledger.store import Ledger
    from launcher.repo.git import Repo

    repo = Repo.find()
    with closing(Ledger.open(repo)) as ledger:
        id, seen = find_batch(ledger, id).id, 0
        while True:
            found = find_unit(ledger, id, unit) if unit else None
            goes_on = is_running(repo, find_batch(ledger, id)) and (found is None or found.status in AT_WORK)
            entries = activity.entries(
                ledger, found.batch if found else id, found.id if found else None, after=seen
            )
            if entries:
                click.echo(plain(activity.as_text(entries, named=found is None)))
                seen = entries[-1].number
            if not (follow and goes_on):
                return
            time.sleep(_POLL_SECONDS)
