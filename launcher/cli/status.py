import json
import sys
import time
from contextlib import closing, nullcontext
from typing import TYPE_CHECKING

import click

from launcher.cli import options
from launcher.terminal import plain

if TYPE_CHECKING:
    from launcher.batch.table import Table

_LISTED = 20


@click.command()
@options.batch_id
@click.argument("unit", required=False)
@click.option("--list", "listing", is_flag=True, help=f"List the latest {_LISTED} batches instead.")
@click.option("--watch", is_flag=True, help="Show a live table until the batch ends.")
@click.option("--plan", is_flag=True, help="Print the batch's units as a plan, to edit and run again.")
@options.as_json
def status(id: str | None, unit: str | None, listing: bool, watch: bool, plan: bool, as_json: bool) -> None:
    """Show a batch's table, or one UNIT's report, diff and check output.

    ID defaults to the latest batch.
    """
    from dataclasses import asdict

    from launcher.batch.stored import find_batch, is_running, report_lines
    from launcher.batch.table import Table
    from launcher.ledger.records import BatchRecord, Status
    from launcher.ledger.store import Ledger
    from launcher.repo.git import Repo

    def read(batch: BatchRecord) -> Table:
        return Table.read(ledger, batch, running=is_running(repo, batch))

    repo = Repo.find()
    with closing(Ledger.open(repo)) as ledger:
        latest = ledger.latest_batches(_LISTED)
        if listing or not (id or latest):
            tables = [read(batch) for batch in latest]
            return _print(as_json, [table.json() for table in tables], _list(tables))
        batch = find_batch(ledger, id)
        if unit:
            from launcher.batch.unit_report import find_unit, unit_report

            found = find_unit(ledger, batch.id, unit)
            text = unit_report(repo, ledger, found)
            return _print(as_json, asdict(found) | {"dossier": text}, text)
        if watch:
            from launcher.cli.progress import REFRESH_SECONDS, live_table, plain_lines

            with live_table() if sys.stderr.isatty() else nullcontext(plain_lines()) as show:
                while (table := read(find_batch(ledger, batch.id))).status is Status.RUNNING:
                    show(table)
                    time.sleep(REFRESH_SECONDS)
        table = read(find_batch(ledger, batch.id))
        if plan:
            return click.echo(table.plan(), nl=False)
        text = table.text(report_lines(ledger, batch))
        text += f"\n`launch status {batch.id} UNIT` shows a unit in full."
        others = [read(other) for other in latest[1:6] if not id and not as_json]
        return _print(as_json, table.json(), f"{text}\n\nEarlier:\n{_list(others)}" if others else text)


def _list(tables: "list[Table]") -> str:
    from launcher.columns import aligned
    from launcher.wording import date, dollars, listing

    rows: list[tuple[str, ...]] = [
        (
            table.batch.id,
            date(table.batch.started),
            table.status,
            dollars(table.cost_usd),
            "yes" if table.landed else ", ".join(table.branches) or "no",
            listing([row.unit.id for row in table.rows], 3),
        )
        for table in tables
    ]
    heading = ("batch", "started", "status", "cost", "landed", "units")
    if not rows:
        return "No batch yet. `launch manager --batch` starts one."
    return "\n".join(aligned([heading, *rows]))


def _print(as_json: bool, value: object, text: str) -> None:
    click.echo(json.dumps(value) if as_json else plain(text))
