from contextlib import closing

import click

from launcher.terminal import plain, say


@click.command()
@click.argument("id")
@click.argument("unit")
def open(id: str, unit: str) -> None:
    """Put a UNIT's work into an ordinary git worktree, and print its path.

    Change it there, committed or not. `launch retry` then judges what you made of it.
    """
    from launcher.batch.opening import open_unit
    from launcher.batch.stored import find_batch, result_of
    from launcher.batch.unit_report import find_unit
    from launcher.ledger.store import Ledger
    from launcher.repo.git import Repo

    repo = Repo.find()
    with closing(Ledger.open(repo)) as ledger:
        id = find_batch(ledger, id).id
        result_of(repo, id)
        click.echo(plain(str(open_unit(repo, ledger, find_unit(ledger, id, unit)))))
    say(f"When you have changed it, `launch retry {id} {unit}` judges it. `git worktree remove` removes it.")
