"""A manager is a unit whose role may dispatch. Its units form an inner batch, whose tip is its work."""

import asyncio
from collections.abc import Awaitable, Callable

from launcher.batch import tools
from launcher.batch.batch import Batch, note
from launcher.batch.merging import advance, message
from launcher.batch.plan import Units, units_of
from launcher.batch.stored import UNFINISHED
from launcher.batch.table import Table
from launcher.batch.text import brief
from launcher.batch.workshop import Slot
from launcher.errors import LaunchError
from launcher.ledger.records import BatchRecord, Status, UnitRecord
from launcher.repo.commits import set_ref
from launcher.session.process import in_thread
from launcher.session.tools import AnyTool
from launcher.wording import listing
from launcher.worktrees.pool import Worktree

OWN_EDITS = "the manager changed files itself"


class Management:
    def __init__(self, outer: Batch, unit: UnitRecord, slot: Slot, ref: str) -> None:
        assert unit.start
        self.outer, self.unit, self.slot, self.ref, self.shop = outer, unit, slot, ref, outer.shop
        unit.inner_batch = unit.inner_batch or f"{unit.batch}+{unit.id}+{unit.attempts}"
        record = self.shop.ledger.get(BatchRecord, id=unit.inner_batch) or BatchRecord(
            unit.inner_batch,
            outer.record.checkout,
            base=unit.start,
            tip=unit.start,
            protocol_version=self.shop.rules.protocol.version,
            parent=unit.batch,
            under_manager=True,
            status=Status.DONE,
        )
        record.dispatcher = unit.session
        if record.base != unit.start:  # its earlier work is merged, or in `unit.saved`
            record.base, record.tip, record.merges = unit.start, unit.start, []
        self.inner = Batch(self.shop, record, outer.run)

    async def catch_up(self) -> None:
        """Before the manager speaks, finish whatever it had dispatched."""
        from launcher.batch.scheduler import settle  # a manager's batch is run like any other

        await self.absorb(self.unit.saved or self.inner.record.tip)
        if any(unit.status in (*UNFINISHED, Status.MERGED) for unit in self.inner.units.values()):
            async with self.slot.lent():
                await settle(self.inner)
        self.unit.saved = self.inner.record.tip

    async def absorb(self, saved: str) -> str:
        """Put the manager's own edits on the inner tip, and return that tip."""
        record = self.inner.record
        known = saved == record.base or any(saved == commit for _, commit in record.merges)
        if not known and await advance(self.inner, "", saved, message(self.outer, self.unit)):
            note(self.unit, OWN_EDITS)
        self.unit.saved = record.tip
        self.shop.ledger.save(self.unit, record)
        await in_thread(set_ref, self.shop.repo, self.ref, record.tip)
        return record.tip

    def news(self) -> list[str]:
        return [brief("table", table=self._table())] if self.inner.units else []

    def tools(self, worktree: Worktree) -> list[AnyTool]:
        from launcher.batch.scheduler import send_back, settle

        async def dispatch(order: Units) -> str:
            units = units_of(order, self.shop.rules, under_manager=True, earlier=self.inner.units.values())

            async def run() -> None:
                self.inner.record.check_command = order.check or self.inner.record.check_command
                self.inner.add(units)
                await settle(self.inner, retry=False)

            return await self._while_waiting(worktree, run)

        async def back(request: tools.SendBack) -> str:
            unit = self.inner.accepted(request.unit)
            return await self._while_waiting(worktree, lambda: send_back(self.inner, unit, request.reason))

        own_batch = self.inner.record.id
        return [tools.dispatch(Units, dispatch), tools.send_back(back), tools.report(self.shop, own_batch)]

    async def _while_waiting(self, worktree: Worktree, run: Callable[[], Awaitable[None]]) -> str:
        """The workers build on the manager's edits, and their accepted work arrives in its worktree."""
        saved = await in_thread(worktree.save, self.ref, message(self.outer, self.unit))
        if saved.stranded:
            await in_thread(worktree.claim, self.ref)
            raise LaunchError(
                f"No commit here can carry your edits inside {listing(saved.stranded)}. Undo them."
            )
        await self.absorb(saved.commit)
        try:
            async with self.slot.lent():
                await run()
        except asyncio.CancelledError:
            # Its client has died. Left as it is, the worktree would pass for an edit that undoes its units.
            await in_thread(worktree.reset, self.inner.record.tip)
            raise
        await self.shop.prepare(worktree, self.inner.record.tip)
        await in_thread(worktree.claim, self.ref)
        return self._table()

    def _table(self) -> str:
        return Table.read(self.shop.ledger, self.inner.record).text(self.shop.rules.limits.report_lines)
