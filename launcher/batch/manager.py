"""A manager is a unit whose role may dispatch. Its units form an inner batch, whose tip is its work."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Protocol

from launcher.batch import given_tests, merging, tools
from launcher.batch.plan import Units, units_of
from launcher.batch.sending_back import Comments
from launcher.batch.slots import Slot
from launcher.batch.state import BatchState
from launcher.batch.statuses import OPEN
from launcher.batch.table import Table
from launcher.errors import LaunchError
from launcher.execute.specs import Executor
from launcher.ledger.store import Ledger
from launcher.repo.git import Repo
from launcher.rules import Rules
from launcher.session.process import in_thread
from launcher.session.tools import AnyTool
from launcher.wording import listing


class InnerBatch(Protocol):
    """It is run like any other batch."""

    state: BatchState

    async def settle(self, *, retry: bool = True) -> None: ...

    def send_back(self, comments: Comments) -> None: ...


@dataclass
class Manager:
    repo: Repo
    ledger: Ledger
    rules: Rules
    executor: Executor
    inner: InnerBatch
    slot: Slot
    message: str
    """For the commits of its own edits."""

    @property
    def tip(self) -> str:
        return self.inner.state.record.tip

    async def catch_up(self, start: str, saved: str | None) -> None:
        """Before the manager speaks, finish whatever it had dispatched."""
        state = self.inner.state
        if start not in merging.history(state.record):  # other units of the outer batch were merged since
            state.save(state.advanced(await in_thread(merging.adopt, self.repo, state.record, "", start)))
        await self.absorb(saved or start)
        if any(unit.status in OPEN for unit in state.units.values()):
            async with self.slot.lent():
                await self.inner.settle()

    async def absorb(self, saved: str) -> None:
        """Put the manager's own edits on the inner tip."""
        state = self.inner.state
        if saved not in merging.history(state.record):
            step = await in_thread(merging.append, self.repo, state.record, "", saved, self.message)
            state.save(state.advanced(step))

    def table(self) -> str:
        return Table.read(self.ledger, self.inner.state.record).text(self.rules.limits.report_lines)

    def its_tools(self) -> list[AnyTool]:
        own_batch = self.inner.state.record.id
        return [
            tools.dispatch(Units, self._dispatch),
            tools.send_back(self._send_back),
            tools.report(self.repo, own_batch),
        ]

    async def _dispatch(self, order: Units) -> str:
        state = self.inner.state
        units = units_of(order, self.rules, state.record.id, under_manager=True, earlier=state.units.values())
        written = await self._save()
        units = await in_thread(given_tests.name_files, self.repo, units, written, state.units)
        await self.absorb(await in_thread(given_tests.set_aside, self.repo, units, written, self.tip))
        units = await in_thread(given_tests.store, self.repo, state.record, units, written, state.units)
        async with self._waiting():
            state.save(replace(state.record, check_command=order.check or state.record.check_command))
            state.add(units)
            await self.inner.settle(retry=False)
        return self.table()

    async def _send_back(self, request: tools.SendBack) -> str:
        written = await self._save()
        self.inner.send_back(request.comments)
        await self.absorb(written)
        async with self._waiting():
            await self.inner.settle(retry=False)
        return self.table()

    async def _save(self) -> str:
        saved = await self.executor.save(self._session)
        assert saved, "a manager that calls a tool is at work"
        if saved.stranded:
            raise LaunchError(
                f"No commit here can carry your edits inside {listing(saved.stranded)}. Undo them."
            )
        return saved.commit

    @asynccontextmanager
    async def _waiting(self) -> AsyncIterator[None]:
        """The workers build on the manager's edits, and their accepted work arrives in its folder."""
        # If its client dies meanwhile, its folder must not pass for an edit that undoes its units.
        await self.executor.move(self._session, self.tip)
        async with self.slot.lent():
            yield
        await self.executor.move(self._session, self.tip)

    @property
    def _session(self) -> str:
        session = self.inner.state.record.dispatcher
        assert session
        return session
