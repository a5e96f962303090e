"""Bring a batch to rest: run what is open in dependency order, check the whole, and give it a status."""

import asyncio
import time

from launcher.batch.batch import Batch
from launcher.batch.final import final_check
from launcher.batch.inspection import inspect, uncovered
from launcher.batch.ladder import climb, reject
from launcher.batch.stored import LOST, UNFINISHED
from launcher.errors import LaunchError
from launcher.ledger.records import Status, UnitRecord
from launcher.session.process import together


async def settle(batch: Batch, *, retry: bool = True) -> None:
    """With `retry`, PARTIAL units go on too. However this ends, the ledger holds a state to resume from."""
    record = batch.record
    record.status, record.reason, record.ended = Status.RUNNING, "", None
    for unit in batch.units.values():
        if unit.status in (Status.RUNNING, Status.CHECKING) or (retry and unit.status is Status.PARTIAL):
            unit.status = Status.WAITING
        elif unit.status is Status.BLOCKED:
            unit.status = Status.WAITING  # a manager may have dispatched the failed unit anew
        elif unit.status in (Status.DONE, Status.UNVERIFIED):
            unit.status = Status.MERGED  # the tip may move, so its check must pass again
    batch.shop.ledger.save(record, *batch.units.values())
    stopped: str | None = "interrupted"
    try:
        await _run_units(batch)
        while not await final_check(batch):
            await _run_units(batch)
        stopped = await inspect(batch) if uncovered(batch) else None
    except (LaunchError, OSError) as error:
        stopped = str(error)
    finally:
        _conclude(batch, stopped)


async def send_back(batch: Batch, unit: UnitRecord, reason: str) -> None:
    unit.repairs = 0
    async with batch.merging:
        batch.move(unit, await reject(batch, unit, f"It was sent back: {reason}"), f"sent back: {reason}")
    await settle(batch, retry=False)


async def _run_units(batch: Batch) -> None:
    waiting = [unit for unit in batch.units.values() if unit.status is Status.WAITING]
    at_rest = {unit.id: asyncio.Event() for unit in waiting}

    async def run(unit: UnitRecord) -> None:
        for id in at_rest.keys() & unit.after:
            await at_rest[id].wait()
        needed = [] if batch.steps_of(unit) else [batch.units[id] for id in unit.after]
        if lost := next((other for other in needed if other.status in LOST), None):
            batch.move(unit, Status.BLOCKED, f"it waits for {lost.id}, which is {lost.status}")
        elif stopped := next((other for other in needed if other.status in UNFINISHED), None):
            batch.move(unit, Status.PARTIAL, f"it waits for {stopped.id}")
        else:
            await climb(batch, unit)
        at_rest[unit.id].set()

    await together(map(run, waiting))


def _conclude(batch: Batch, stopped: str | None) -> None:
    record, units = batch.record, batch.units.values()
    for unit in units:
        if unit.status in UNFINISHED and unit.status is not Status.PARTIAL:
            unit.status, unit.reason = Status.PARTIAL, stopped or ""
    statuses = {unit.status for unit in units}
    if stopped or statuses & {Status.PARTIAL, Status.MERGED}:
        record.status = Status.FAILED if statuses & {*LOST} else Status.PARTIAL
        causes = (unit.reason for unit in units if unit.status is Status.PARTIAL and unit.attempts)
        record.reason = stopped or batch.run.halt or next(causes, "")
    elif record.reason or statuses & {*LOST}:
        record.status = Status.FAILED
    else:
        record.status = Status.UNVERIFIED if Status.UNVERIFIED in statuses else Status.DONE
    record.ended = time.time()
    batch.shop.ledger.save(record, *units)
