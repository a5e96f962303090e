"""Take the four stages in turn, and the parts of each side by side."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from launcher.review.authorities.entries import Authorities
from launcher.review.cache import BaselineCache
from launcher.review.case import Case
from launcher.review.engines import Engine
from launcher.review.folder import Folder
from launcher.review.records import Part, Review
from launcher.review.sessions import run_part
from launcher.review.stages.adversary import Adversary
from launcher.review.stages.baseline import Baseline
from launcher.review.stages.checker import Checker
from launcher.review.stages.signer import Signer
from launcher.review.stages.stage import Stage
from launcher.rules import Rules
from launcher.session.budget import Budget
from launcher.session.process import together
from launcher.wording import counted

_STAGES: tuple[type[Stage], ...] = (Baseline, Checker, Adversary, Signer)


@dataclass
class Pipeline:
    case: Case
    review: Review
    folder: Folder
    rules: Rules
    budget: Budget
    engine: Engine
    authorities: Authorities | None
    cache: BaselineCache
    tell: Callable[[str], None]
    """Shows a line of progress."""

    async def run(self) -> None:
        """Stops at the first role that fails: the next would have nothing sound to build on."""
        for kind in _STAGES:
            progress = self.review.stages[kind.role]
            if progress.finished:
                self.tell(f"{kind.role}: {'from the cache' if progress.cached else 'already finished'}")
                continue
            await _StageRun(self, kind).run()
            if not progress.finished:
                return
            if kind is Baseline:
                self.cache.store(self.review)


class _StageRun:
    def __init__(self, pipeline: Pipeline, kind: type[Stage]) -> None:
        self._pipeline = pipeline
        self._kind = kind
        self._progress = pipeline.review.stages[kind.role]
        self._spent_elsewhere = pipeline.budget.spent - self._progress.cost_usd
        self._slots = asyncio.Semaphore(pipeline.rules.config.jobs)
        self._stages: list[Stage] = []
        self._failure: str | None = None

    async def run(self) -> None:
        progress = self._progress
        progress.model, progress.cause = self._pipeline.rules.role(self._kind.role).model, "interrupted"
        try:
            progress.cause = await self._run_waves() or ""
            progress.finished = not progress.cause
        finally:
            self._save(f"not finished: {progress.cause}" if progress.cause else "finished")

    async def _run_waves(self) -> str | None:
        """Returns why the role failed, if it did."""
        case, review, progress = self._pipeline.case, self._pipeline.review, self._progress
        interrupted = [part for part in progress.parts if not part.finished]
        for part in interrupted:
            part.read.clear()  # a new session knows nothing of what a dead one had read
        await self._run_wave(interrupted or progress.add(self._kind.share_out(case, review)))
        if not self._failure and not any(part.across for part in interrupted):
            await self._run_wave(progress.add(self._kind.close(review)))
        if self._failure:
            return self._failure
        if missing := self._kind.missing(review):
            for stage in self._stages:
                stage.part.finished = False
        return missing

    async def _run_wave(self, parts: list[Part]) -> None:
        if parts:
            self._save(f"started {counted(len(parts), 'part')}")
            await together(map(self._run_part, parts))

    async def _run_part(self, part: Part) -> None:
        pipeline = self._pipeline
        async with self._slots:
            if self._failure:  # it would only fail too
                return
            stage = self._kind(pipeline.case, pipeline.review, part, pipeline.authorities, self._on_handoff)
            self._stages.append(stage)
            failure = await run_part(stage, pipeline.engine, pipeline.rules, pipeline.budget)
            part.finished = not failure
            self._failure = self._failure or failure

    def _on_handoff(self) -> None:
        accepted = sum(stage.handoff.accepted for stage in self._stages)
        self._save(f"{accepted} accepted, {self._progress.sent_back} sent back")

    def _save(self, news: str) -> None:
        pipeline = self._pipeline
        self._progress.cost_usd = pipeline.budget.spent - self._spent_elsewhere
        pipeline.folder.save(pipeline.review)
        pipeline.tell(f"{self._kind.role}: {news} (${pipeline.budget.spent:.2f})")
