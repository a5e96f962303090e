"""The sessions of workers and managers: their records, their supervision, and what halts them all."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from uuid import uuid4

from launcher.batch.prompts import brief
from launcher.client.activity import Activity, Kind
from launcher.client.stream import Ending, Outcome
from launcher.execute.specs import AttemptResult, AttemptSpec, Executor
from launcher.ledger.records import BatchRecord, SessionRecord
from launcher.rules import Role, Rules
from launcher.session.budget import Budget, call_limit
from launcher.session.headless import TurnSpec
from launcher.session.host import Host
from launcher.session.session import Session, new_record
from launcher.session.supervision import supervising
from launcher.session.tools import AnyTool

OnActivity = Callable[[str, str | None, Activity], None]
"""Takes a batch, a unit, and what that unit does."""


@dataclass(frozen=True)
class Assignment:
    """One turn of work for a session."""

    role: Role
    task: str
    news: Sequence[str]
    """What has happened since its last turn."""
    tools: Sequence[AnyTool]
    commit: str
    ref: str | None = None
    has_work: bool = False
    place: str | None = None
    head: str | None = None
    check: str = ""


class Sessions:
    """One for a batch and the batches of its managers, which share its money."""

    def __init__(
        self, host: Host, rules: Rules, executor: Executor, budget: Budget, on_activity: OnActivity
    ) -> None:
        self._on_activity = on_activity
        self._inboxes: defaultdict[tuple[str | None, str | None], list[str]] = defaultdict(list)
        self._host = host
        self._ledger = host.ledger
        self._rules = rules
        self._executor = executor
        self.budget = budget
        self._outage: str | None = None
        self._unstarted: set[str] = set()

    @property
    def halt(self) -> str | None:
        """Why no session may start."""
        return self._outage or self.budget.halt

    def halt_all(self, cause: str) -> None:
        self._outage = self._outage or cause

    def tell(self, batch: str, unit: str, text: str) -> None:
        self._inboxes[batch, unit].append(brief("told", text=text))
        self._on_activity(batch, unit, Activity(Kind.PROMPT, text))

    def open(self, role: Role, batch: BatchRecord, unit: str | None, known: str | None) -> str:
        """The session called `known`, or else a new one."""
        if known and self._ledger.get(SessionRecord, id=known):
            return known
        return self._new(role, batch.id, unit, batch.dispatcher).id

    async def work(self, id: str, assignment: Assignment, on_new_id: Callable[[str], None]) -> AttemptResult:
        """If the client has forgotten the conversation, a new session takes its place."""
        record = self._ledger.get(SessionRecord, id=id)
        assert record
        result = await self._turn(record, assignment)
        if result.ending.outcome is Outcome.FORGOTTEN:
            successor = self._new(assignment.role, record.batch, record.unit, record.parent)
            successor.budget_calls = record.budget_calls
            on_new_id(successor.id)
            result = await self._turn(successor, assignment)
        if result.ending.outcome is Outcome.OUTAGE:
            self.halt_all(result.ending.text)
        return result

    def _new(self, role: Role, batch: str | None, unit: str | None, parent: str | None) -> SessionRecord:
        record = new_record(self._ledger, self._rules, role, str(uuid4()))
        record.parent, record.batch, record.unit = parent, batch, unit
        self._ledger.save(record)
        self._unstarted.add(record.id)
        return record

    async def _turn(self, record: SessionRecord, assignment: Assignment) -> AttemptResult:
        if self.halt:
            return AttemptResult(Ending(Outcome.STOPPED, self.halt), assignment.place or "")
        resume = record.id not in self._unstarted
        self._unstarted.discard(record.id)
        prompt = _prompt(record, assignment)
        session = self._session(record, assignment)
        session.on_activity(Activity(Kind.PROMPT, prompt))
        with supervising(self._host, session, self.budget, self._rules.config.unit_minutes) as supervision:
            role = assignment.role
            turn = TurnSpec(record.id, resume, role, self._rules.prompt(role), prompt, supervision.tools)
            spec = AttemptSpec(
                turn,
                assignment.commit,
                assignment.ref,
                assignment.has_work,
                assignment.place,
                assignment.head,
                assignment.check,
                record.machine,
            )
            return await self._executor.attempt(spec, supervision)

    def _session(self, record: SessionRecord, assignment: Assignment) -> Session:
        def halt() -> str | None:
            # A worker that still reaches the API goes on. A manager could start nobody.
            return self.halt if assignment.tools else self.budget.halt

        limit = call_limit(record.tier, self._rules.limits)
        session = Session(self._ledger, record, assignment.tools, limit, halt)
        session.inbox = self._inboxes[record.batch, record.unit]
        session.on_activity = partial(self._on_activity, record.batch or "", record.unit)
        if record.outcome == Outcome.STOPPED and session.calls.exceeded:
            session.calls.renew()
        return session


def _prompt(record: SessionRecord, assignment: Assignment) -> str:
    """Only a turn that finished is sure to have left the task in the client's transcript."""
    knows_task = record.outcome == Outcome.FINISHED and assignment.news
    return "\n\n".join(assignment.news if knows_task else [assignment.task, *assignment.news])
