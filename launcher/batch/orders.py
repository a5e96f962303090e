"""The life of a top-level batch: start it, resume it, or send one of its units back."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from launcher.batch import scheduler
from launcher.batch.batch import Batch, Run
from launcher.batch.plan import Order, Units, units_of
from launcher.batch.scope import out_of_scope
from launcher.batch.stored import exclusive, find_batch, result_of, result_ref
from launcher.batch.table import Table
from launcher.batch.workshop import Workshop
from launcher.errors import LaunchError
from launcher.ledger.records import BatchRecord, SessionRecord, Status
from launcher.ledger.redaction import REDACTED
from launcher.repo.commits import changes, set_ref
from launcher.repo.snapshot import snapshot
from launcher.session.budget import Budget
from launcher.session.process import in_thread


async def create(shop: Workshop, order: Units, dispatcher: SessionRecord | None = None) -> BatchRecord:
    """Record a batch on a snapshot of the checkout. Nothing runs yet."""
    under_manager = bool(dispatcher and dispatcher.tier == "manager")
    units = units_of(order, shop.rules, under_manager=under_manager)
    shop.sandbox.require()
    base = await in_thread(snapshot, shop.repo)
    record = BatchRecord(
        os.urandom(4).hex(),
        str(shop.repo.root),
        base=base.commit,
        tip=base.commit,
        protocol_version=shop.rules.protocol.version,
        head=base.head,
        branch=base.branch,
        dispatcher=dispatcher.id if dispatcher else None,
        under_manager=under_manager,
        check_command=None if isinstance(order, Order) and order.goal else order.check,
        max_usd=shop.rules.config.max_usd,
        cap_usd=shop.rules.config.max_usd,
    )
    await in_thread(set_ref, shop.repo, result_ref(record.id), base.commit)
    Batch(shop, record, Run(record.id, Budget(0))).add(units)
    return record


async def run(shop: Workshop, id: str) -> None:
    async with _opened(shop, id) as batch:
        await scheduler.settle(batch)


async def resume(shop: Workshop, id: str, max_usd: float | None) -> None:
    """Money that ran out is granted afresh. After a crash, what was spent still counts."""
    async with _reopened(shop, id) as batch:
        record, budget = batch.record, batch.run.budget
        if max_usd or (budget.halt and record.status is not Status.RUNNING):
            record.max_usd = max_usd or record.max_usd
            record.cap_usd = budget.limit = budget.spent + (record.max_usd or 0)
        await scheduler.settle(batch)


async def send_back(shop: Workshop, id: str, unit: str, reason: str) -> None:
    async with _reopened(shop, id) as batch:
        await scheduler.send_back(batch, batch.accepted(unit), reason)


@asynccontextmanager
async def _opened(shop: Workshop, id: str) -> AsyncIterator[Batch]:
    with exclusive(shop.repo, id):
        record = find_batch(shop.ledger, id)
        budget = Budget(record.cap_usd or 0, Table.read(shop.ledger, record).known_usd)
        batch = Batch(shop, record, Run(id, budget))
        try:
            yield batch
        finally:
            result = _finished_part(batch) or record.tip
            await in_thread(set_ref, shop.repo, result_ref(id), result)


@asynccontextmanager
async def _reopened(shop: Workshop, id: str) -> AsyncIterator[Batch]:
    """A batch that has run before, perhaps under a launcher that died."""
    shop.sandbox.require()
    result_of(shop.repo, id)
    async with _opened(shop, id) as batch:
        _require_whole_checks(batch)
        await in_thread(shop.pool.rescue)
        yield batch


def _require_whole_checks(batch: Batch) -> None:
    """Only the launcher that was given a secret knows it: the ledger does not keep one."""
    rows = [row for unit in batch.units.values() for row in (unit, *batch.rows_under(unit))]
    for check in (batch.record.check_command, *(row.check_command for row in rows)):
        if check and REDACTED in check:
            raise LaunchError(
                f"The check `{check}` held a secret, which was not stored, so it cannot run again. "
                "`launch land` takes the finished units, and `launch status --plan` prints a plan to edit."
            )


def _finished_part(batch: Batch) -> str | None:
    """A goal that was stopped still hands over the units that its manager had finished."""
    shop, (goal, *others) = batch.shop, batch.units.values()
    if others or goal.status is not Status.PARTIAL or not batch.is_goal(goal):
        return None
    inner = batch.batch_under(goal)
    finished = [commit for owner, commit in inner.merges if owner] if inner else []
    if not finished:
        return None
    changed = (change.path for change in changes(shop.repo, batch.record.base, finished[-1]))
    return None if out_of_scope(changed, goal.paths, shop.rules.protected) else finished[-1]
