"""Show a running batch: a live table on a terminal, and otherwise one plain line for each change."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import TYPE_CHECKING

from launcher.batch.stored import find_batch
from launcher.batch.table import Table
from launcher.ledger.records import Status, UnitRecord
from launcher.ledger.store import Ledger
from launcher.terminal import plain, say
from launcher.wording import cut

if TYPE_CHECKING:
    from launcher.batch.orders import Orders

REFRESH_SECONDS = 0.5
_BUSY = (Status.RUNNING, Status.CHECKING)
_COLOURS = {
    **dict.fromkeys([Status.DONE, Status.REPORTED, Status.MERGED], "green"),
    **dict.fromkeys([Status.FAILED, Status.BLOCKED], "red"),
    **dict.fromkeys([Status.PARTIAL, Status.UNVERIFIED], "yellow"),
    Status.WAITING: "dim",
}


@asynccontextmanager
async def progress(orders: "Orders", ledger: Ledger, id: str, *, live: bool) -> AsyncIterator[None]:
    if not (live and sys.stderr.isatty()):
        say(f"batch {id}")
        orders.on_change, orders.on_wait = _say_change, say
        yield
        return

    async def refresh() -> None:
        while True:
            show(Table.read(ledger, find_batch(ledger, id), running=True))
            await asyncio.sleep(REFRESH_SECONDS)

    with live_table() as show:
        refreshing = asyncio.create_task(refresh())
        try:
            yield
        finally:
            refreshing.cancel()


def plain_lines() -> Callable[[Table], None]:
    """For whoever follows another launcher's batch through a pipe."""
    seen: dict[tuple[str, str], Status] = {}

    def show(table: Table) -> None:
        for unit in (row.unit for row in table.rows):
            if seen.get((unit.batch, unit.id)) is not unit.status:
                seen[unit.batch, unit.id] = unit.status
                _say_change(unit)

    return show


def _say_change(unit: UnitRecord) -> None:
    name = "/".join([*unit.batch.split("+")[1:2], unit.id])
    reason = f": {cut(' '.join(unit.reason.split()), 200)}" if unit.reason else ""
    say(f"{name} {unit.status}{reason}")


@contextmanager
def live_table() -> Iterator[Callable[[Table], None]]:
    from rich.console import Console
    from rich.live import Live
    from rich.table import Table as Grid
    from rich.text import Text

    def show(table: Table) -> None:
        room = max(live.console.height - 4, 1)
        rows = (
            table.rows
            if len(table.rows) <= room
            else sorted(table.rows, key=lambda row: row.status not in _BUSY)
        )
        widths = [
            max(map(len, column)) for column in zip(table.headings, *map(table.cells_of, rows), strict=True)
        ]
        room_for_doing = max(live.console.width - sum(widths) - 2 * len(widths) - 1, 10)
        hidden = f"and {len(rows) - room} more" if len(rows) > room else None
        grid = Grid(
            *table.headings,
            "now",
            title=table.title,
            title_justify="left",
            caption=hidden,
            box=None,
            pad_edge=False,
        )
        for row in rows[:room]:
            grid.add_row(
                *(
                    Text(plain(cell), no_wrap=True)
                    for cell in (*table.cells_of(row), cut(row.doing, room_for_doing, "…"))
                ),
                style=_COLOURS.get(row.status),
            )
        live.update(grid, refresh=True)

    live = Live(console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False)
    live.start()
    try:
        yield show
    finally:
        with suppress(OSError):  # the terminal may be gone
            live.stop()
