from contextlib import closing
from typing import Any

import click

from launcher.cli import options
from launcher.terminal import plain


@click.command()
@click.argument("id")
@click.argument("unit")
@click.option("--check", metavar="CMD", help="A corrected check. The work so far is held to it first.")
@options.of_a_run
def retry(
    id: str,
    unit: str,
    check: str | None,
    jobs: int | None,
    max_usd: float | None,
    cluster: str | None,
    **how: Any,
) -> int:
    """Take up a UNIT that failed, was cancelled or was stopped.

    If you changed its work after `launch open`, that is judged first. In a batch that is still running, the
    command returns at once.
    """
    from launcher.batch import commands
    from launcher.batch.opening import users_checkout
    from launcher.batch.stored import find_batch
    from launcher.ledger.records import Action
    from launcher.ledger.store import Ledger

    if check is not None and not check.strip():
        raise click.UsageError("--check is empty.")
    repo = users_checkout()
    with closing(Ledger.open(repo)) as ledger:
        id = find_batch(ledger, id).id
        if answer := commands.send(repo, ledger, id, Action.RETRY, unit, check):
            click.echo(plain(answer))
            return 0

    from launcher.cli.running import How, run_batch

    return run_batch(
        repo,
        options.launch_rules(repo, jobs, max_usd, cluster),
        lambda orders: orders.find(id),
        lambda orders, found: orders.retry(found, unit, check, max_usd),
        How(**how),
    )
