"""In a large order, one manager reads the diffs that no check has proved, and adds a note to the table."""

from dataclasses import dataclass, replace

from launcher.batch import tools
from launcher.batch.aside import aside
from launcher.batch.manager import InnerBatch
from launcher.batch.prompts import brief
from launcher.batch.run import Run
from launcher.batch.sessions import Assignment
from launcher.batch.state import BatchState
from launcher.batch.statuses import OPEN
from launcher.batch.table import Table
from launcher.batch.unit_report import unit_report
from launcher.client.stream import Outcome
from launcher.ledger.records import Status, UnitRecord
from launcher.wording import cut

_BRIEF_CHARACTERS = 120_000
_NOTE_CHARACTERS = 2000


def to_inspect(state: BatchState, manager_at: int) -> list[UnitRecord]:
    units = state.units.values()
    if state.record.note is not None or len(units) < manager_at:
        return []
    if any(unit.status in OPEN for unit in units):
        return []
    return [unit for unit in state.with_status(Status.UNVERIFIED) if unit.commit_id]


@dataclass(frozen=True)
class Inspection:
    run: Run
    batch: InnerBatch

    async def inspect(self, units: list[UnitRecord]) -> str | None:
        """Returns what stopped the inspection, if anything did."""
        run, state = self.run, self.batch.state
        lines = run.rules.limits.report_lines
        whole = await aside(run.repo, lambda ledger: [unit_report(run.repo, ledger, unit) for unit in units])
        reports = [cut(report, _BRIEF_CHARACTERS // len(units)) for report in whole]
        reader = replace(run.rules.role("manager"), tools=("Read", "Grep", "Glob"))
        assignment = Assignment(
            reader,
            brief("inspection", batch=state.record.id, lines=lines, units="\n\n".join(reports)),
            [brief("interrupted")] if state.record.inspector else [],
            [tools.send_back(self._send_back), tools.report(run.repo, state.record.id)],
            state.record.tip,
        )
        session = run.sessions.open(reader, state.record, None, state.record.inspector)
        self._remember(session)
        ending = (await run.sessions.work(session, assignment, self._remember)).ending
        if ending.outcome in (Outcome.STOPPED, Outcome.OUTAGE):
            return f"the inspection stopped: {ending.text}"
        note = cut("\n".join(ending.text.splitlines()[:lines]), _NOTE_CHARACTERS)
        state.save(replace(state.record, note=note))
        return None

    def _remember(self, session: str) -> None:
        state = self.batch.state
        state.save(replace(state.record, inspector=session))

    async def _send_back(self, request: tools.SendBack) -> str:
        state = self.batch.state
        self.batch.send_back(request.comments)
        await self.batch.settle(retry=False)
        table = Table.read(self.run.ledger, state.record).text(self.run.rules.limits.report_lines)
        state.save(replace(state.record, status=Status.RUNNING))
        return table
