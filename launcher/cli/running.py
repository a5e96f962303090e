"""Run a batch from the command line: signals, progress, the table and the exit code."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click

from launcher.batch.landing import Landing, Wish
from launcher.batch.machines import machines_for
from launcher.batch.orders import Orders
from launcher.batch.stored import find_batch
from launcher.batch.table import EXIT_CODES, Table
from launcher.cli import detaching
from launcher.cli.land import land_now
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
from launcher.wording import listing


@dataclass(frozen=True)
class How:
    no_sandbox: bool
    land: bool
    as_json: bool
    detach: bool


def run_batch(
    repo: Repo,
    rules: Rules,
    find: Callable[[Orders], Awaitable[BatchRecord]],
    run: Callable[[Orders, str], Awaitable[None]],
    how: How,
) -> int:
    async def main() -> tuple[str, int | None]:
        async with (
            Host(runtime, ledger).serving() as host,
            machines_for(runtime, repo, rules.config, sandboxed=not how.no_sandbox) as machines,
        ):
            orders = Orders(host, repo, rules, machines)
            orders.on_notice = say
            id = (await find(orders)).id
            if let_go:
                orders.on_start = partial(_hand_over, let_go, repo, id, how)
            async with progress(orders, ledger, id, live=not how.detach):
                return id, await until_signal(run(orders, id))

    find_client()
    let_go = detaching.fork() if how.detach else None
    with closing(Ledger.open(repo)) as ledger, Runtime() as runtime:
        id, signum = asyncio.run(main())
        try:
            if how.land:
                say(_land_if_fit(repo, ledger, find_batch(ledger, id), how.no_sandbox))
        finally:
            table = Table.read(ledger, find_batch(ledger, id))
            with suppress(OSError):  # the terminal may be gone
                click.echo(
                    json.dumps(table.json()) if how.as_json else plain(table.text(rules.limits.report_lines))
                )
    return 128 + signum if signum else EXIT_CODES[table.status]


def _hand_over(let_go: Callable[[Path], None], repo: Repo, id: str, how: How) -> None:
    log = repo.data_dir / "logs" / f"{id}.log"
    click.echo(json.dumps({"batch": id, "status": Status.RUNNING}) if how.as_json else id)
    say(f"It runs on by itself, and writes to {log}. `launch status --watch` follows it.")
    let_go(log)


def _land_if_fit(repo: Repo, ledger: Ledger, batch: BatchRecord, no_sandbox: bool) -> str:
    if batch.status not in (Status.DONE, Status.UNVERIFIED):
        return f"Not landed: it is {batch.status}. `launch land {batch.id}` lands what was accepted."
    if rows := Table.read(ledger, batch).awaiting_agreement:
        names = listing([row.name for row in rows])
        return f"Not landed: read what the table says of {names}. If you agree, run `launch land {batch.id}`."
    return land_now(Landing(repo, ledger, batch), Wish(), no_sandbox)
