"""One attempt at a unit: its session works, and what it wrote becomes a commit."""

from collections.abc import Callable
from dataclasses import replace

from launcher.batch import ladder, prompts
from launcher.batch.cannot import refusal_in
from launcher.batch.commit_message import commit_message
from launcher.batch.ladder import Judgement
from launcher.batch.manager import InnerBatch, Manager
from launcher.batch.run import Run
from launcher.batch.sessions import Assignment
from launcher.batch.slots import Slot
from launcher.batch.state import BatchState
from launcher.batch.statuses import ACCEPTED
from launcher.batch.stored import attempt_ref
from launcher.batch.unit_report import history_for_redo
from launcher.client.stream import Ending, Fault, Outcome
from launcher.execute.specs import MOST_LOSSES, AttemptResult, CheckSpec
from launcher.ledger.records import AttemptRecord, BatchRecord, Status, UnitRecord, Verdict
from launcher.repo.commits import changes, commit_tree
from launcher.repo.refs import read_ref, set_ref
from launcher.session.budget import call_limit
from launcher.session.process import in_thread
from launcher.session.session import tier_of
from launcher.wording import cut, listing
from launcher.worktrees.storing import LEFT_OUT, STRANDED
from launcher.worktrees.worktree import Saved

MAX_REPORT_CHARACTERS = 100_000

OpenInner = Callable[[Run, BatchRecord], InnerBatch]


class Attempt:
    """An attempt that was stopped or cut short is taken up again, under the same number."""

    def __init__(self, run: Run, state: BatchState, id: str, slot: Slot, open_inner: OpenInner) -> None:
        self._run, self._state, self._id = run, state, id
        self._role = state.role_of(self.unit)
        self.record, self._resumed = self._begin()
        self._ref = attempt_ref(self.record)
        self._manager = self._open_manager(slot, open_inner) if self._role.dispatches else None
        self.only_judged = self.record.claimed_success
        """Its session had finished before the launcher stopped, so that only the judging is left."""
        self.remarks: list[str] = []
        """What the session wrote that is not in the commit."""

    @property
    def unit(self) -> UnitRecord:
        return self._state.units[self._id]

    async def work(self, before: str) -> Judgement | None:
        """None if the session ended as if it had succeeded. `before` is where its checks first ran."""
        if self._resumed and (rescued := await self._read_ref(self._ref)):
            self._state.save(replace(self.unit, saved=await self._commit(rescued)))
        if self._manager:
            await self._manager.catch_up(self.record.start, self.unit.saved)
            await self._keep(self._manager.tip)
        judgement = None
        if not (self.only_judged or self._needs_no_model()):
            judgement = await self._converse(before)
        self.record = replace(self.record, commit_id=self.unit.saved or self.record.start)
        if self._resumed and await self._read_ref(self._ref + STRANDED):
            judgement = self._stranded(judgement, "a submodule")
        return judgement

    def _begin(self) -> tuple[AttemptRecord, bool]:
        unit, batch = self.unit, self._state.record
        assert unit.start
        session = self._run.sessions.open(self._role, batch, unit.id, unit.session)
        last = self._run.ledger.get(AttemptRecord, batch=unit.batch, unit=unit.id, number=unit.attempts)
        if last and last.verdict in (None, Verdict.STOPPED) and last.session == session:
            record, resumed = replace(last, verdict=None, reason=""), True
        else:
            number = unit.attempts + 1
            record, resumed = (
                AttemptRecord(batch.id, unit.id, number, self._role.name, session, unit.start),
                False,
            )
        running = replace(unit, status=Status.RUNNING, reason="", session=session, attempts=record.number)
        self._state.save(running, record)
        return record, resumed

    def _open_manager(self, slot: Slot, open_inner: OpenInner) -> Manager:
        run, unit, start = self._run, self.unit, self.record.start
        batch = self._state.batch_under(unit) or BatchRecord(
            f"{unit.batch}+{unit.id}+{unit.attempts}",
            self._state.record.checkout,
            base=start,
            tip=start,
            protocol_version=run.rules.protocol.version,
            parent=unit.batch,
            under_manager=True,
            status=Status.DONE,
        )
        batch = replace(batch, dispatcher=unit.session)
        self._state.save(replace(unit, inner_batch=batch.id), batch)
        message = commit_message(run.ledger, unit)
        return Manager(run.repo, run.ledger, run.rules, run.executor, open_inner(run, batch), slot, message)

    def _needs_no_model(self) -> bool:
        rows = self._state.rows_under(self.unit)
        return self.unit.judge_only and all(row.status in ACCEPTED for row in rows)

    async def _converse(self, before: str) -> Judgement | None:
        """A turn that loses its machine goes on from its saved work, as the same attempt."""
        for _ in range(MOST_LOSSES):
            result = await self._turn(before)
            judgement = await self._take(result)
            if result.ending.outcome is not Outcome.LOST:
                break
            self._state.save(ladder.noted(self.unit, f"interrupted: {result.ending.text}"))
            self._resumed = True
        return judgement

    async def _turn(self, before: str) -> AttemptResult:
        unit, manager = self.unit, self._manager
        commit = unit.saved or self.record.start
        assignment = Assignment(
            self._role,
            await self._task(before),
            self._news(),
            manager.its_tools() if manager else [],
            commit,
            ref=self._ref if self._role.writes or manager else None,
            has_work=commit != before,
            place=unit.worktree,
            head=None if manager else self.record.start,
            check=unit.check_command or next(iter(self._state.common_checks), ""),
        )
        return await self._run.sessions.work(self.record.session, assignment, self._renamed)

    async def _task(self, before: str) -> str:
        run, state, unit = self._run, self._state, self.unit
        checks = [unit.check_command] if unit.check_command else state.common_checks
        commits = [before] if unit.check_command else [before, state.record.base]
        passing = [
            check for check in checks if any(run.checker.remembered(CheckSpec(at, check)) for at in commits)
        ]
        task = prompts.unit_brief(
            unit,
            writes=state.writes(unit),
            passing_checks=passing,
            calls=call_limit(tier_of(self._role), run.rules.limits),
            report_lines=run.rules.limits.report_lines,
        )
        if not unit.redone:
            return "\n\n".join([task, *(prompts.brief("told", text=comment) for comment in unit.comments)])
        earlier = [attempt for attempt in state.attempts_of(unit) if attempt.session != unit.session]
        history = await in_thread(history_for_redo, run.repo, unit, earlier)
        return "\n\n".join([task, prompts.brief("redo", history=history)])

    def _news(self) -> list[str]:
        news = [self.unit.feedback] if self.unit.feedback else []
        if self._resumed:
            news.append(prompts.brief("interrupted"))
        if self._manager and self._manager.inner.state.units:
            news.append(prompts.brief("table", table=self._manager.table()))
        return news

    def _renamed(self, session: str) -> None:
        self.record = replace(self.record, session=session)
        self._state.save(replace(self.unit, session=session), self.record)
        if self._manager:
            inner = self._manager.inner.state
            inner.save(replace(inner.record, dispatcher=session))

    async def _take(self, result: AttemptResult) -> Judgement | None:
        judgement, report = _read(result.ending)
        saved = await self._commit(result.saved.commit) if result.saved else self.unit.saved
        if result.saved:
            self.remarks = self._remarks_on(result.saved)
        if result.advice:
            self.remarks.append(result.advice)
        if judgement:
            self.remarks += result.hints
        unit = replace(
            self.unit, saved=saved, report=report or self.unit.report, worktree=result.place or None
        )
        self._state.save(ladder.noted(unit, *self.remarks))
        if result.saved and result.saved.stranded:
            judgement = self._stranded(judgement, f"the submodule {listing(result.saved.stranded)}")
        self.record = replace(self.record, report=report, claimed_success=judgement is None)
        self._state.save(self.record)  # so that a crash from here on does not pay for the turn again
        return judgement

    async def _commit(self, files: str) -> str:
        """All of the unit's unmerged work: one commit on its start, or a manager's inner tip."""
        repo, start = self._run.repo, self.record.start
        if self._manager:
            await self._manager.absorb(files)
            commit = self._manager.tip
        elif files in (self.unit.saved, start):
            commit = files
        elif await in_thread(changes, repo, start, files):
            commit = await in_thread(
                commit_tree, repo, files, start, commit_message(self._run.ledger, self.unit)
            )
        else:
            commit = start
        if commit != files:
            await in_thread(set_ref, repo, self._ref, commit)
        return commit

    async def _read_ref(self, ref: str) -> str | None:
        return await in_thread(read_ref, self._run.repo, ref)

    async def _keep(self, commit: str) -> None:
        await in_thread(set_ref, self._run.repo, self._ref, commit)
        self._state.save(replace(self.unit, saved=commit))

    def _remarks_on(self, saved: Saved) -> list[str]:
        remarks = []
        if saved.left_out:
            remarks.append(
                f"not committed, as build output or too large: {listing(saved.left_out)} "
                f"(what cannot be built again is kept in {self._ref}{LEFT_OUT})"
            )
        if saved.ignored_sources:
            remarks.append(f"not committed, because git ignores it: {listing(saved.ignored_sources)}")
        return remarks

    def _stranded(self, judgement: Judgement | None, where: str) -> Judgement:
        self._state.save(
            ladder.noted(self.unit, f"what it wrote in a submodule is kept in {self._ref}{STRANDED}")
        )
        return judgement or Judgement(Verdict.SUBMODULE, f"no commit can carry its edits in {where}")


def _read(ending: Ending) -> tuple[Judgement | None, str]:
    """What the end of a turn decides by itself, and the session's report."""
    text = cut(ending.text.strip(), MAX_REPORT_CHARACTERS)
    if ending.outcome is Outcome.FINISHED:
        refusal = refusal_in(text)
        return Judgement(Verdict.CANNOT, refusal) if refusal else None, text
    if ending.outcome is not Outcome.ERROR:
        return Judgement(Verdict.STOPPED, text), cut(ending.handed_in.strip(), MAX_REPORT_CHARACTERS)
    if ending.fault is Fault.REFUSAL:
        return Judgement(Verdict.REFUSED, text), ""
    return Judgement(Verdict.ERROR, text, needs_new_session=ending.fault is Fault.TOKEN_LIMIT), ""
