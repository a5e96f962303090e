"""The life of a top-level batch: start it, resume it, add to it, or have some of its units done again."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial

from launcher.batch import retrying
from launcher.batch.checks import Checker, checked_for
from launcher.batch.creating import further_units, new_batch
from launcher.batch.machines import Machines
from launcher.batch.notify import Notifier
from launcher.batch.plan import Units
from launcher.batch.recovery import recover
from launcher.batch.run import Run
from launcher.batch.runner import Runner
from launcher.batch.scope import out_of_scope
from launcher.batch.sending_back import Comments
from launcher.batch.sessions import Sessions
from launcher.batch.state import BatchState
from launcher.batch.statuses import stopped
from launcher.batch.steering import Steering
from launcher.batch.stored import exclusive, find_batch, result_of, result_ref
from launcher.batch.table import Table
from launcher.batch.unit_report import find_unit
from launcher.client.activity import Activity, Kind
from launcher.errors import LaunchError
from launcher.ledger import activity
from launcher.ledger.records import BatchRecord, SessionRecord, Status, UnitRecord
from launcher.repo.commits import changes
from launcher.repo.git import Repo
from launcher.repo.refs import set_ref
from launcher.rules import Rules
from launcher.session.budget import Budget
from launcher.session.host import Host
from launcher.session.process import in_thread
from launcher.session.tools import announce
from launcher.wording import listing


class Orders:
    """All batches of one launcher."""

    def __init__(self, host: Host, repo: Repo, rules: Rules, machines: Machines) -> None:
        self._host = host
        self._ledger = host.ledger
        self._repo = repo
        self._rules = rules
        self._machines = machines
        self._executor = machines.executor
        self.on_change: Callable[[UnitRecord], None] = lambda unit: None
        self.on_wait: Callable[[str], None] = lambda cause: None
        self.on_notice: Callable[[str], None] = lambda text: None
        """What has become of a machine."""
        self.on_start: Callable[[], None] = lambda: None
        """Called once nothing can refuse a batch any more."""
        self._notices: list[str] = []
        self._running: dict[str, Runner] = {}
        self._notifier = Notifier(rules.config.notify, repo.root)
        if machines.cluster:
            machines.cluster.on_notice, machines.cluster.on_check = self._notice, self._log_machine

    async def create(self, order: Units, dispatcher: SessionRecord | None = None) -> BatchRecord:
        """Record a batch on a snapshot of the checkout. Nothing runs yet."""
        await self._machines.require_ready()
        batch, units = await in_thread(new_batch, self._repo, self._rules, order, dispatcher)
        BatchState(self._ledger, self._rules, batch, self.on_change).add(units)
        return batch

    async def find(self, id: str | None) -> BatchRecord:
        return find_batch(self._ledger, id)

    async def run(self, id: str) -> None:
        async with self._opened(id) as (run, runner):
            await self._settle(run, runner, retry=True)

    async def resume(self, id: str, max_usd: float | None) -> None:
        async with self._reopened(id) as (run, runner):
            _grant_afresh(run.sessions.budget, runner.state, max_usd)
            await self._settle(run, runner, retry=True)

    async def retry(self, id: str, unit: str, check: str | None, max_usd: float | None = None) -> None:
        async with self._reopened(id) as (run, runner):
            runner.state.save(*(stopped(each, "interrupted") for each in _with_rows(runner.state)))
            await retrying.retry(self._repo, runner, find_unit(self._ledger, id, unit), check)
            _grant_afresh(run.sessions.budget, runner.state, max_usd)
            await self._settle(run, runner, retry=False)

    async def send_back(self, id: str, comments: Comments) -> None:
        async with self._reopened(id) as (run, runner):
            runner.send_back(comments)
            await self._settle(run, runner, retry=False)

    async def add(self, id: str, order: Units) -> bool:
        """Returns at once, with True, if the batch is running. Otherwise the batch runs again first."""
        batch, known = find_batch(self._ledger, id), self._ledger.find(UnitRecord, batch=id)
        units = await in_thread(further_units, self._repo, self._rules, order, batch, known)
        if runner := self._running.get(id):
            _add(runner, units, order.check)
            return True
        async with self._reopened(id) as (run, runner):
            _add(runner, units, order.check)
            await self._settle(run, runner, retry=False)
        return False

    async def _settle(self, run: Run, runner: Runner, *, retry: bool) -> None:
        state = runner.state
        state.save(replace(state.record, status=Status.RUNNING))
        checked_for.set((state.record.id, None))
        self.on_start()
        announce("\n".join([f"Batch {state.record.id} is running.", *self._notices]))
        self._log_notices([state.record.id])
        await Steering(run, runner).settle(retry=retry)
        self._notifier.ended(Table.read(self._ledger, state.record))

    @asynccontextmanager
    async def _opened(self, id: str) -> AsyncIterator[tuple[Run, Runner]]:
        ledger, executor = self._ledger, self._executor
        with exclusive(self._repo, id):
            batch = find_batch(ledger, id)
            budget = Budget(batch.cap_usd or 0, Table.read(ledger, batch).known_usd)
            sessions = Sessions(self._host, self._rules, executor, budget, partial(self._log, id))
            checker = Checker(executor, ledger, id)
            jobs, cores = self._machines.jobs, self._machines.cores
            run = Run(
                self._repo, ledger, self._rules, executor, sessions, checker, jobs, cores, self.on_change
            )
            runner = Runner(run, batch, self._running)
            try:
                yield run, runner
            finally:
                result = self._finished_part(runner.state) or runner.state.record.tip
                await in_thread(set_ref, self._repo, result_ref(id), result)

    @asynccontextmanager
    async def _reopened(self, id: str) -> AsyncIterator[tuple[Run, Runner]]:
        """A batch that has run before, perhaps under a launcher that died."""
        await self._machines.require_ready()
        result_of(self._repo, id)
        async with self._opened(id) as (run, runner):
            await self._executor.rescue()
            recover(self._repo, runner.state)
            yield run, runner

    def _log(self, top: str, batch: str, unit: str | None, what: Activity) -> None:
        activity.log(self._ledger, batch, unit, what)
        if what.kind is Kind.WAITS:
            self.on_wait(f"{unit or 'the inspection'}: {what.text}")
            self._notifier.waits(top, what)

    def _log_machine(self, machine: str) -> None:
        if whose := checked_for.get():
            activity.log(self._ledger, *whose, Activity(Kind.MACHINE, machine))

    def _notice(self, text: str) -> None:
        self.on_notice(text)
        self._notices.append(text)
        self._log_notices([id for id, runner in self._running.items() if not runner.state.record.parent])

    def _log_notices(self, batches: Sequence[str]) -> None:
        """Those that come before a batch runs are kept for it."""
        while batches and self._notices:
            notice = Activity(Kind.MACHINE, self._notices.pop(0))
            for batch in batches:
                activity.log(self._ledger, batch, None, notice)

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


def _grant_afresh(budget: Budget, state: BatchState, max_usd: float | None) -> None:
    """Money that ran out is granted again. After a crash, what was spent still counts."""
    batch = state.record
    if max_usd or (budget.halt and batch.status is not Status.RUNNING):
        granted = max_usd or batch.max_usd or 0
        budget.limit = budget.spent + granted
        state.save(replace(batch, max_usd=granted, cap_usd=budget.limit))


def _add(runner: Runner, units: Sequence[UnitRecord], check: str | None) -> None:
    state = runner.state
    if taken := [unit.id for unit in units if unit.id in state.units]:
        raise LaunchError(f"Batch {state.record.id} has {listing(taken)} already. Use a new id, or `retry`.")
    state.save(replace(state.record, check_command=check or state.record.check_command, note=None))
    runner.add(units)


def _with_rows(state: BatchState) -> list[UnitRecord]:
    return [each for unit in state.units.values() for each in (unit, *state.rows_under(unit))]
