"""Take the four stages in turn, each for a bounded number of rounds."""

from collections.abc import Callable
from dataclasses import dataclass
from uuid import uuid4

from launcher.client.stream import Outcome
from launcher.ledger.store import Ledger
from launcher.review import papers
from launcher.review.authorities.desk import Desk
from launcher.review.cache import BaselineCache
from launcher.review.case import Case, readable
from launcher.review.engines import Conversation, Engine
from launcher.review.folder import Folder
from launcher.review.records import Review
from launcher.review.stages.adversary import Adversary
from launcher.review.stages.baseline import Baseline
from launcher.review.stages.checker import Checker
from launcher.review.stages.signer import Signer
from launcher.review.stages.stage import Stage
from launcher.review.text import brief
from launcher.rules import Rules
from launcher.session.budget import Budget
from launcher.session.session import Session, new_record

ROUNDS = 3
_STAGES: tuple[type[Stage], ...] = (Baseline, Checker, Adversary, Signer)


@dataclass
class Pipeline:
    case: Case
    review: Review
    folder: Folder
    rules: Rules
    ledger: Ledger
    budget: Budget
    engine: Engine
    desk: Desk | None
    cache: BaselineCache
    tell: Callable[[str], None]
    """Shows a line of progress."""

    async def run(self) -> None:
        """Stops at the first role that fails: the next would have nothing sound to build on."""
        for kind in _STAGES:
            progress = self.review.stages[kind.role]
            if progress.finished:
                self.tell(f"{kind.role}: {'from the cache' if progress.cached else 'already finished'}")
            elif kind is Baseline and not readable(self.case.blind):
                progress.finished = True
                self.tell("baseline: every material is kept from it, so it has nothing to read")
            elif not await self._run(kind):
                return
            elif kind is Baseline:
                self.cache.store(self.review)

    async def _run(self, kind: type[Stage]) -> bool:
        progress = self.review.stages[kind.role]
        resumed, start = bool(progress.model), self.budget.spent - progress.cost_usd

        def save(news: str) -> None:
            progress.cost_usd = self.budget.spent - start
            self.folder.save(self.review)
            self.tell(f"{kind.role}: {news} (${self.budget.spent:.2f})")

        def on_handoff() -> None:
            save(f"{stage.handoff.accepted} accepted, {progress.sent_back} sent back")

        stage = kind(self.case, self.review, self.desk, on_handoff)
        progress.model, progress.cause = self.rules.role(kind.role).model, "interrupted"
        save("resumed" if resumed else "started")
        try:
            progress.cause = await self._rounds(stage, resumed) or ""
            progress.finished = not progress.cause
        finally:
            save(f"not finished: {progress.cause}" if progress.cause else "finished")
        return progress.finished

    async def _rounds(self, stage: Stage, resumed: bool) -> str | None:
        """Returns why the role failed, if it did."""
        conversation, prompt = self._begin(stage, resumed)
        for number in range(1, ROUNDS + 1):
            if self.budget.halt:
                return self.budget.halt
            accepted = stage.handoff.accepted
            ending = await conversation(prompt)
            if stage.handoff.stalled:
                break
            if ending.outcome is Outcome.ERROR and stage.handoff.accepted > accepted and number < ROUNDS:
                # It was getting on, so the likely cause is a full context, which a new session lacks.
                conversation, prompt = self._begin(stage, resumed=True)
                continue
            if ending.outcome is not Outcome.FINISHED:
                return ending.text or ending.outcome
            if not (owed := _owed(stage)):
                break
            prompt = brief("round", number=number + 1, rounds=ROUNDS, owed=owed)
        return stage.missing

    def _begin(self, stage: Stage, resumed: bool) -> tuple[Conversation, str]:
        def halt() -> str | None:
            return "nothing that it hands over passes" if stage.handoff.stalled else self.budget.halt

        role = self.rules.role(stage.role)
        record = new_record(self.ledger, self.rules, role, str(uuid4()))
        session = Session(self.ledger, record, stage.tools, call_limit=None, halt=halt)
        prompt = [stage.brief()]
        if resumed and stage.reads:
            prompt.append(brief("interrupted"))
        elif resumed:
            prompt.append(brief("interrupted-baseline", notes=papers.baseline(self.review) or "none"))
        return self.engine(role, session), "\n\n".join(prompt)


def _owed(stage: Stage) -> str:
    owed = [f"So far, {stage.missing}."] if stage.missing else []
    if faults := stage.handoff.open_faults:
        owed.append(brief("faults", faults="\n".join(faults)))
    return "\n\n".join(owed + stage.owed())
