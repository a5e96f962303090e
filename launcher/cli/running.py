"""Run a batch in the foreground: signals, progress, the table and the exit code."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress

import click

from launcher.batch.landing import land_batch
from launcher.batch.stored import find_batch
from launcher.batch.table import EXIT_CODES, Table
from launcher.batch.workshop import Workshop
from launcher.cli.progress import progress
from launcher.cli.signals import until_signal
from launcher.client.binary import find_client
from launcher.ledger.records import BatchRecord, Status
from launcher.ledger.store import Ledger
from launcher.repo.git import Repo
from launcher.rules import Rules
from launcher.session.host import Host
from launcher.session.runtime import Runtime
from launcher.terminal import plain, say


def run_batch(
    repo: Repo,
    rules: Rules,
    find: Callable[[Workshop], Awaitable[BatchRecord]],
    run: Callable[[Workshop, str], Awaitable[None]],
    no_sandbox: bool,
    land: bool,
    as_json: bool,
) -> int:
    async def main() -> tuple[str, int | None]:
        async with Host(runtime, ledger).serving() as host:
            shop = Workshop(host, repo, rules, sandboxed=not no_sandbox)
            batch = await find(shop)
            async with progress(shop, batch.id):
                return batch.id, await until_signal(run(shop, batch.id))

    find_client()
    with closing(Ledger.open(repo)) as ledger, Runtime() as runtime:
        id, signum = asyncio.run(main())
        batch = find_batch(ledger, id)
        try:
            if land and batch.status in (Status.DONE, Status.UNVERIFIED):
                say(land_batch(repo, ledger, batch))
            elif land:
                say(f"Not landed: it is {batch.status}. `launch land {id}` lands what was accepted.")
        finally:
            table = Table.read(ledger, batch)
            with suppress(OSError):  # the terminal may be gone
                click.echo(
                    json.dumps(table.json()) if as_json else plain(table.text(rules.limits.report_lines))
                )
    return 128 + signum if signum else EXIT_CODES[table.status]
