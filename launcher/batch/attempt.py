"""One attempt at a unit: a session works, the launcher commits, and then the launcher judges."""

import time
from contextlib import AbstractAsyncContextManager

from launcher.batch.batch import Batch, note
from launcher.batch.confined import ConfinedSession
from launcher.batch.judge import Verdict, judge
from launcher.batch.manager import Management
from launcher.batch.stored import attempt_ref
from launcher.batch.text import brief, commit_message, unit_brief
from launcher.batch.workshop import Slot
from launcher.client.stream import Ending, Outcome
from launcher.errors import LaunchError
from launcher.ledger.records import AttemptRecord, Status, UnitRecord
from launcher.repo.commits import read_ref
from launcher.session.process import in_thread
from launcher.wording import cut, listing
from launcher.worktrees.worktree import STRANDED, Worktree

MAX_REPORT_CHARACTERS = 100_000


class Attempt:
    """An attempt that was stopped or cut short is taken up again, under the same number."""

    def __init__(self, batch: Batch, unit: UnitRecord, slot: Slot) -> None:
        self.batch, self.unit, self.shop = batch, unit, batch.shop
        self.role = batch.role_of(unit)
        self.session = ConfinedSession.open(batch, self.role, unit.id, unit.session)
        unit.session, unit.start = self.session.record.id, unit.start or batch.record.tip
        last = self.shop.ledger.get(AttemptRecord, batch=unit.batch, unit=unit.id, number=unit.attempts)
        self.resumed = bool(last and last.verdict in (None, Verdict.STOPPED) and last.session == unit.session)
        if last and self.resumed:
            self.record = last
        else:
            unit.attempts += 1
            self.record = AttemptRecord(
                unit.batch, unit.id, unit.attempts, self.role.name, unit.session, unit.start
            )
        self.record.verdict = None
        self.ref = attempt_ref(self.record)
        self.management = Management(batch, unit, slot, self.ref) if self.role.dispatches else None
        self.own_worktree = bool(self.role.writes or self.management or unit.check_command)

    async def run(self) -> AttemptRecord:
        unit, record = self.unit, self.record
        self.batch.move(unit, Status.RUNNING, "", record)
        if self.resumed:
            unit.saved = await self._read(self.ref) or unit.saved
        if self.management:
            await self.management.catch_up()
        async with self._worktree() as worktree:
            if not record.claimed_success:  # otherwise only the judging was cut short
                await self._work(worktree)
            record.commit_id = unit.saved or record.start
            if self.resumed and await self._read(self.ref + STRANDED):
                self._strand("a submodule")
            if not record.verdict:
                self.batch.move(unit, Status.CHECKING, "", record)
                await judge(self.batch, unit, record, worktree)
        record.ended = time.time()
        return record

    async def _read(self, ref: str) -> str | None:
        return await in_thread(read_ref, self.shop.repo, ref)

    def _worktree(self) -> AbstractAsyncContextManager[Worktree]:
        if self.own_worktree:
            return self.shop.worktree("work", self.unit.worktree)
        return self.shop.reading_room(self.record.start)

    async def _work(self, worktree: Worktree) -> None:
        unit = self.unit
        if not self.own_worktree:
            await self._converse(worktree)
            return
        commit = unit.saved or self.record.start
        if (failed := await self.shop.prepare(worktree, commit)) and not unit.saved:
            raise LaunchError(f"the setup command {failed.evidence}")
        await in_thread(worktree.claim, self.ref)
        await self._converse(worktree)
        saved = await in_thread(worktree.save, self.ref, commit_message(unit, self.session.record))
        unit.saved = await self.management.absorb(saved.commit) if self.management else saved.commit
        if saved.stranded:
            self._strand(f"the submodule {listing(saved.stranded)}")

    def _strand(self, where: str) -> None:
        note(self.unit, f"what it wrote in a submodule is kept in {self.ref}{STRANDED}")
        if not self.record.verdict:
            self.record.verdict = Verdict.SUBMODULE
            self.record.reason = f"no commit can carry its edits in {where}"

    async def _converse(self, worktree: Worktree) -> None:
        unit, session = self.unit, self.session
        news = [unit.feedback] if unit.feedback else []
        if self.resumed:
            news.append(brief("interrupted"))
        if self.management:
            news += self.management.news()
        if not session.is_new and unit.worktree != str(worktree.path):
            news.append(brief("moved", path=worktree.path))
        unit.worktree = str(worktree.path)
        self.shop.ledger.save(unit)
        lines = self.shop.rules.limits.report_lines
        task = unit_brief(unit, writes=self.batch.writes(unit), calls=session.calls, report_lines=lines)
        tools = self.management.tools(worktree) if self.management else []
        self._take(await session.work(worktree, task, news, tools, self._renamed))

    def _renamed(self, session: str) -> None:
        self.unit.session = self.record.session = session
        self.shop.ledger.save(self.unit, self.record)

    def _take(self, ending: Ending) -> None:
        """Note how the turn ended, at once, so that a crash from here on does not pay for it again."""
        record, text = self.record, cut(ending.text.strip(), MAX_REPORT_CHARACTERS)
        if ending.outcome is Outcome.ERROR:
            record.verdict, record.reason = Verdict.ERROR, text
        elif ending.outcome is not Outcome.FINISHED:
            record.verdict = Verdict.STOPPED
            record.reason, _, record.report = text.partition("\n")
        elif (plain := text.lstrip("*_#`> ")).startswith("CANNOT:"):
            record.verdict, record.reason, record.report = Verdict.CANNOT, plain.splitlines()[0], text
        else:
            record.claimed_success, record.report = True, text
        self.unit.report = record.report or self.unit.report
        if not record.verdict:
            self.shop.ledger.save(self.unit, record)
