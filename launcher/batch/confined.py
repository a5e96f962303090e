"""Start or resume the session of a worker or manager, confined to a worktree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from uuid import uuid4

from launcher.batch.batch import Batch
from launcher.client.command import long_cache
from launcher.client.stream import Ending, Outcome
from launcher.ledger.records import SessionRecord
from launcher.rules import Role
from launcher.session.budget import call_limit
from launcher.session.session import Session, new_record
from launcher.session.tools import AnyTool
from launcher.session.turn import Turn
from launcher.worktrees.pool import Worktree


@dataclass
class ConfinedSession:
    batch: Batch
    role: Role
    record: SessionRecord
    is_new: bool

    @classmethod
    def open(cls, batch: Batch, role: Role, unit: str | None, known: str | None) -> "ConfinedSession":
        """The session called `known`, or else a new one."""
        ledger = batch.shop.ledger
        if record := ledger.get(SessionRecord, id=known):
            return cls(batch, role, record, is_new=False)
        record = new_record(ledger, batch.shop.rules, role, str(uuid4()))
        record.parent, record.batch, record.unit = batch.record.dispatcher, batch.record.id, unit
        ledger.save(record)
        return cls(batch, role, record, is_new=True)

    @property
    def calls(self) -> int | None:
        return call_limit(self.record.tier, self.batch.shop.rules.limits)

    async def work(
        self,
        worktree: Worktree,
        brief: str,
        news: Sequence[str],
        tools: Sequence[AnyTool],
        on_new_id: Callable[[str], None],
    ) -> Ending:
        """A new session is told the brief and the news; one that remembers the brief, only the news."""
        ending = await self._turn(worktree, tools, [brief, *news] if self.is_new else news)
        if ending.outcome is Outcome.FORGOTTEN:
            forgotten = self.record
            self.record = ConfinedSession.open(self.batch, self.role, forgotten.unit, None).record
            self.record.budget_calls = forgotten.budget_calls
            self.is_new = True
            on_new_id(self.record.id)
            ending = await self._turn(worktree, tools, [brief, *news])
        if ending.outcome is Outcome.OUTAGE:
            self.batch.run.outage = self.batch.run.outage or ending.text
        return ending

    async def _turn(self, worktree: Worktree, tools: Sequence[AnyTool], prompt: Sequence[str]) -> Ending:
        shop, run = self.batch.shop, self.batch.run
        if run.halt:
            return Ending(Outcome.STOPPED, run.halt)
        session = Session(
            shop.ledger, self.record, tools, self.calls, halt=lambda: run.halt if tools else run.budget.halt
        )
        if self.record.outcome == Outcome.STOPPED and session.calls.exceeded:
            session.calls.renew()
        with shop.sandbox.cell(worktree.path, worktree.env()) as cell:
            options = long_cache() + cell.worker(self.role) if tools else cell.worker(self.role)
            system_prompt, minutes = shop.rules.prompt(self.role), shop.rules.config.unit_minutes
            turn = Turn(
                shop.host, session, self.role, system_prompt, worktree.path, options, run.budget, minutes
            )
            return await turn.run("\n\n".join(prompt), resume=not self.is_new)
