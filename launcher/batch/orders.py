"""The life of a top-level batch: start it, resume it, or send some of its units back."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace

from launcher.batch import given_tests
from launcher.batch.checks import Checker
from launcher.batch.plan import Order, Units, units_of
from launcher.batch.recovery import recover
from launcher.batch.run import Run
from launcher.batch.runner import Runner
from launcher.batch.scope import out_of_scope
from launcher.batch.sessions import Sessions
from launcher.batch.state import BatchState
from launcher.batch.stored import exclusive, find_batch, result_of, result_ref
from launcher.batch.table import Table
from launcher.execute.specs import Executor
from launcher.ledger.records import BatchRecord, SessionRecord, Status, UnitRecord
from launcher.repo.commits import changes, set_ref
from launcher.repo.git import Repo
from launcher.repo.snapshot import snapshot
from launcher.rules import Rules
from launcher.session.budget import Budget
from launcher.session.host import Host
from launcher.session.process import in_thread


class Orders:
    """All batches of one launcher."""

    def __init__(self, host: Host, repo: Repo, rules: Rules, executor: Executor) -> None:
        self._host = host
        self._ledger = host.ledger
        self._repo = repo
        self._rules = rules
        self._executor = executor
        self._jobs = asyncio.Semaphore(rules.config.jobs)
        self.on_change: Callable[[UnitRecord], None] = lambda unit: None

    async def create(self, order: Units, dispatcher: SessionRecord | None = None) -> BatchRecord:
        """Record a batch on a snapshot of the checkout. Nothing runs yet."""
        id, repo, config = os.urandom(4).hex(), self._repo, self._rules.config
        under_manager = bool(dispatcher and dispatcher.tier == "manager")
        units = units_of(order, self._rules, id, under_manager=under_manager)
        self._executor.require_ready()
        checkout = await in_thread(snapshot, repo)
        units = await in_thread(given_tests.name_files, repo, units, checkout.commit, {})
        base = await in_thread(given_tests.base_without, repo, units, checkout)
        await in_thread(set_ref, repo, result_ref(id), base)
        batch = BatchRecord(
            id,
            str(repo.root),
            base=base,
            tip=base,
            protocol_version=self._rules.protocol.version,
            head=checkout.head,
            branch=checkout.branch,
            dispatcher=dispatcher.id if dispatcher else None,
            under_manager=under_manager,
            check_command=None if isinstance(order, Order) and order.goal else order.check,
            max_usd=config.max_usd,
            cap_usd=config.max_usd,
        )
        units = await in_thread(given_tests.store, repo, batch, units, checkout.commit, {})
        BatchState(self._ledger, self._rules, batch, self.on_change).add(units)
        return batch

    async def find(self, id: str | None) -> BatchRecord:
        return find_batch(self._ledger, id)

    async def run(self, id: str) -> None:
        async with self._opened(id) as (runner, _):
            await runner.settle()

    async def resume(self, id: str, max_usd: float | None) -> None:
        """Money that ran out is granted afresh. After a crash, what was spent still counts."""
        async with self._reopened(id) as (runner, budget):
            batch = runner.state.record
            if max_usd or (budget.halt and batch.status is not Status.RUNNING):
                granted = max_usd or batch.max_usd or 0
                budget.limit = budget.spent + granted
                runner.state.save(replace(batch, max_usd=granted, cap_usd=budget.limit))
            await runner.settle()

    async def send_back(self, id: str, comments: Sequence[tuple[str, str]]) -> None:
        async with self._reopened(id) as (runner, _):
            runner.send_back(comments)
            await runner.settle(retry=False)

    @asynccontextmanager
    async def _opened(self, id: str) -> AsyncIterator[tuple[Runner, Budget]]:
        ledger, executor = self._ledger, self._executor
        with exclusive(self._repo, id):
            batch = find_batch(ledger, id)
            budget = Budget(batch.cap_usd or 0, Table.read(ledger, batch).known_usd)
            sessions = Sessions(self._host, self._rules, executor, budget)
            checker = Checker(executor, ledger, id)
            run = Run(
                self._repo, ledger, self._rules, executor, sessions, checker, self._jobs, self.on_change
            )
            runner = Runner(run, batch)
            try:
                yield runner, budget
            finally:
                result = self._finished_part(runner.state) or runner.state.record.tip
                await in_thread(set_ref, self._repo, result_ref(id), result)

    @asynccontextmanager
    async def _reopened(self, id: str) -> AsyncIterator[tuple[Runner, Budget]]:
        """A batch that has run before, perhaps under a launcher that died."""
        self._executor.require_ready()
        result_of(self._repo, id)
        async with self._opened(id) as (runner, budget):
            await self._executor.rescue()
            recover(self._repo, runner.state)
            yield runner, budget

    def _finished_part(self, state: BatchState) -> str | None:
        """A goal that was stopped still hands over the units that its manager had finished."""
        goal, *others = state.units.values()
        if others or state.record.merges or goal.status is not Status.PARTIAL or not state.is_goal(goal):
            return None
        inner = state.batch_under(goal)
        finished = [step.commit for step in inner.merges if step.unit] if inner else []
        if not finished:
            return None
        changed = [change.path for change in changes(self._repo, state.record.base, finished[-1])]
        return None if out_of_scope(changed, goal.paths, self._rules.protected) else finished[-1]
