from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

import click

from launcher.cli import options
from launcher.terminal import plain, say

if TYPE_CHECKING:
    from launcher.batch.landing import Landing, Wish
    from launcher.ledger.records import BatchRecord


@click.command()
@options.batch_id
@click.option("--unit", "units", multiple=True, metavar="UNIT", help="Land only this unit. May be repeated.")
@click.option("--branch", metavar="NAME", help="Land on this branch, and leave the checkout alone.")
@click.option("--pr", is_flag=True, help="Land on a branch, push it, and open a pull request with gh.")
@click.option("-m", "--message", metavar="TEXT", help="Land as one commit with this message.")
@click.option("--undo", is_flag=True, help="Take the batch's last landing back.")
@options.no_sandbox
def land(
    id: str | None,
    units: tuple[str, ...],
    branch: str | None,
    pr: bool,
    message: str | None,
    undo: bool,
    no_sandbox: bool,
) -> None:
    """Merge a batch's result into this checkout, or put it on a branch.

    It arrives as commits if the checkout was and is clean, and otherwise as uncommitted changes.
    If the branch has moved, or only some units are landed, the checks run again first.
    On a conflict nothing changes. ID defaults to the latest batch.
    """
    if undo and (units or branch or pr or message):
        raise click.UsageError("--undo takes no other option.")
    from launcher.batch.landing import Landing, Wish
    from launcher.batch.opening import users_checkout
    from launcher.batch.stored import find_batch
    from launcher.ledger.store import Ledger

    repo = users_checkout()
    with closing(Ledger.open(repo)) as ledger:
        landing, wish = Landing(repo, ledger, find_batch(ledger, id)), Wish(units, branch, message)
        if undo:
            click.echo(plain(landing.undo()))
        elif pr:
            click.echo(plain(pull_request(landing, wish, no_sandbox)))
        else:
            click.echo(plain(land_now(landing, wish, no_sandbox)))


def land_now(landing: "Landing", wish: "Wish", no_sandbox: bool) -> str:
    def recheck(batch: "BatchRecord", commit: str, commands: Sequence[str]) -> None:
        import asyncio

        from launcher.batch.rechecking import require_passing
        from launcher.execute.local import LocalExecutor
        from launcher.rules import load_rules
        from launcher.session.runtime import Runtime
        from launcher.wording import counted

        say(f"Running {counted(len(commands), 'check')} on what will be landed.")
        rules = load_rules(landing.repo)
        for warning in rules.warnings:
            say(f"launch: {warning}")
        with Runtime() as runtime:
            executor = LocalExecutor(runtime, landing.repo, rules.config, sandboxed=not no_sandbox)
            asyncio.run(require_passing(executor, landing.ledger, batch, commit, commands))

    return landing.land(wish, recheck)


def pull_request(landing: "Landing", wish: "Wish", no_sandbox: bool) -> str:
    """Returns its address."""
    from dataclasses import replace

    from launcher.batch import description
    from launcher.batch.table import Table
    from launcher.errors import LaunchError
    from launcher.landing.pull_request import open_pull_request, require_ready
    from launcher.repo.commits import resolve

    repo, batch = landing.repo, landing.batch
    remote = require_ready(repo, batch.branch)
    branch = wish.branch or f"launch/{batch.id}"
    if branch == batch.branch:
        raise LaunchError(f"A pull request needs a branch other than {branch}.")
    say(land_now(landing, replace(wish, branch=branch), no_sandbox))
    if resolve(repo, f"refs/heads/{branch}") in (None, batch.head):
        raise LaunchError("There is no commit to open a pull request for.")
    table = Table.read(landing.ledger, batch)
    rows = [
        row for row in table.rows if not wish.units or {row.name, row.unit.id, row.parent} & {*wish.units}
    ]
    title = wish.message.splitlines()[0] if wish.message else description.title(rows)
    return open_pull_request(repo, remote, branch, batch.branch, title, description.body(table, rows))
