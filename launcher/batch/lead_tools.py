"""What a lead's tools do: open, steer and land batches."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from launcher.batch import commands, tools
from launcher.batch.aside import aside
from launcher.batch.landing import Landing, Wish
from launcher.batch.orders import Orders
from launcher.batch.plan import LeadOrder, LeadUnits
from launcher.batch.rechecking import require_passing
from launcher.batch.stored import find_batch, is_running
from launcher.batch.table import Table
from launcher.batch.unit_report import find_unit
from launcher.execute.specs import Executor
from launcher.ledger import activity
from launcher.ledger.records import Action, BatchRecord, SessionRecord
from launcher.ledger.store import Ledger
from launcher.repo.git import Repo
from launcher.rules import Rules
from launcher.session.tools import AnyTool, Consent
from launcher.wording import tail

_LOG_CHARACTERS = 8000


@dataclass(frozen=True)
class LeadTools:
    repo: Repo
    ledger: Ledger
    rules: Rules
    executor: Executor
    orders: Orders
    lead: SessionRecord

    def all(self, consent: Consent) -> list[AnyTool]:
        """`consent` is for those that start workers."""
        order = LeadOrder if self.lead.tier == "coordinator" else LeadUnits
        return [
            tools.dispatch(order, self._dispatch, consent),
            tools.send_back(self._send_back, consent),
            tools.land(self._land, self._about_landing),
            tools.report(self.repo),
            tools.status(self._status),
            tools.tell(self._tell),
            tools.stop(self._stop),
            tools.retry(self._retry, consent),
            tools.resume(self._resume, consent),
        ]

    async def _dispatch(self, order: LeadUnits) -> str:
        if order.batch is None:
            id = (await self.orders.create(order, self.lead)).id
            await self.orders.run(id)
            return self._table(id)
        id = find_batch(self.ledger, order.batch).id
        if await self.orders.add(id, order):
            return f"Added to batch {id}, which is running. Its one table will have these units too."
        return self._table(id)

    async def _send_back(self, request: tools.SendBack) -> str:
        id = self._id(request)
        await self.orders.send_back(id, request.comments)
        return self._table(id)

    async def _resume(self, request: tools.OfBatch) -> str:
        id = self._id(request)
        await self.orders.resume(id, None)
        return self._table(id)

    async def _retry(self, request: tools.Retry) -> str:
        id, unit, check = self._id(request), request.unit, request.check
        if answer := await aside(
            self.repo, lambda ledger: commands.send(self.repo, ledger, id, Action.RETRY, unit, check)
        ):
            return answer
        await self.orders.retry(id, unit, check)
        return self._table(id)

    async def _tell(self, request: tools.Tell) -> str:
        id = self._id(request)
        return await aside(
            self.repo, lambda ledger: commands.tell(self.repo, ledger, id, request.unit, request.text)
        )

    async def _stop(self, request: tools.OfUnitOrBatch) -> str:
        id = self._id(request)
        return await aside(self.repo, lambda ledger: commands.stop(self.repo, ledger, id, request.unit))

    async def _status(self, request: tools.OfUnitOrBatch) -> str:
        id = self._id(request)
        if request.unit is None:
            return self._table(id)
        unit = find_unit(self.ledger, id, request.unit)
        log = activity.as_text(activity.entries(self.ledger, unit.batch, unit.id), named=False)
        return f"{unit.id} is {unit.status}. Its log:\n{tail(log, _LOG_CHARACTERS)}"

    async def _land(self, request: tools.Land) -> str:
        loop, batch = asyncio.get_running_loop(), find_batch(self.ledger, request.batch)
        wish = Wish(request.units, request.branch, request.message)

        def recheck(batch: BatchRecord, commit: str, checks: Sequence[str]) -> None:
            checking = require_passing(self.executor, self.ledger, batch, commit, checks)
            asyncio.run_coroutine_threadsafe(checking, loop).result()

        return await aside(self.repo, lambda ledger: Landing(self.repo, ledger, batch).land(wish, recheck))

    def _about_landing(self, request: tools.Land) -> str:
        batch = find_batch(self.ledger, request.batch)
        return Landing(self.repo, self.ledger, batch).about(Wish(request.units))

    def _id(self, request: tools.OfBatch) -> str:
        return find_batch(self.ledger, request.batch).id

    def _table(self, id: str) -> str:
        batch = find_batch(self.ledger, id)
        table = Table.read(self.ledger, batch, running=is_running(self.repo, batch))
        return table.text(self.rules.limits.report_lines)
