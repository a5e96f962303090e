"""Run a batch in the foreground: signals, progress, the table and the exit code."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress

import click

from launcher.batch.landing import land_batch
from launcher.batch.orders import Orders
from launcher.batch.stored import find_batch
from launcher.batch.table import EXIT_CODES, Table
from launcher.cli.progress import progress
from launcher.cli.signals import until_signal
from launcher.client.binary import find_client
from launcher.execute.local import LocalExecutor
from launcher.ledger.records import BatchRecord, Status
from launcher.ledger.store import Ledger
from launcher.repo.git import Repo
from launcher.rules import Rules
from launcher.session.host import Host
from launcher.session.runtime import Runtime
from launcher.terminal import plain, say
from launcher.wording import listing


def run_batch(
    repo: Repo,
    rules: Rules,
    find: Callable[[Orders], Awaitable[BatchRecord]],
    run: Callable[[Orders, str], Awaitable[None]],
    no_sandbox: bool,
    land: bool,
    as_json: bool,
) -> int:
    async def main() -> tuple[str, int | None]:
        async with Host(runtime, ledger).serving() as host:
            executor = LocalExecutor(runtime, repo, rules.config, sandboxed=not no_sandbox)
            orders = Orders(host, repo, rules, executor)
            batch = await find(orders)
            async with progress(orders, ledger, batch.id):
                return batch.id, await until_signal(run(orders, batch.id))

    find_client()
    with closing(Ledger.open(repo)) as ledger, Runtime() as runtime:
        id, signum = asyncio.run(main())
        try:
            if land:
                say(_land_if_fit(repo, ledger, find_batch(ledger, id)))
        finally:
            table = Table.read(ledger, find_batch(ledger, id))
            with suppress(OSError):  # the terminal may be gone
                click.echo(
                    json.dumps(table.json()) if as_json else plain(table.text(rules.limits.report_lines))
                )
    return 128 + signum if signum else EXIT_CODES[table.status]


def _land_if_fit(repo: Repo, ledger: Ledger, batch: BatchRecord) -> str:
    if batch.status not in (Status.DONE, Status.UNVERIFIED):
        return f"Not landed: it is {batch.status}. `launch land {batch.id}` lands what was accepted."
    if rows := Table.read(ledger, batch).awaiting_agreement:
        names = listing([row.name for row in rows])
        return f"Not landed: read what the table says of {names}. If you agree, run `launch land {batch.id}`."
    return land_batch(repo, ledger, batch)
