"""Set a review up, run what is left of it, and write its report whatever happens."""

from collections.abc import Callable
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from launcher.ledger.store import Ledger
from launcher.repo.git import Repo
from launcher.review.authorities.entries import Authorities
from launcher.review.authorities.statutes import Statutes
from launcher.review.cache import BaselineCache
from launcher.review.case import Case
from launcher.review.folder import Folder
from launcher.review.opening import open_review
from launcher.review.pipeline import Pipeline
from launcher.review.publishing import Published, publish
from launcher.rules import Rules
from launcher.session.budget import Budget


@dataclass
class Run:
    case: Case
    folder: Folder
    repo: Repo | None
    rules: Rules
    engine: str
    fresh: bool
    tell: Callable[[str], None]
    published: Published | None = None
    """Set by `run`, even if that is cancelled."""

    async def run(self) -> None:
        case, folder, rules = self.case, self.folder, self.rules
        budget = Budget(rules.config.max_usd)
        async with AsyncExitStack() as stack:
            # All that can refuse comes first, so that a slip moves no earlier review aside.
            ledger = stack.enter_context(closing(Ledger.open(self.repo)))
            authorities = await self._authorities(stack)
            module = import_module(f"launcher.review.engines.{self.engine}")
            engine = await stack.enter_async_context(module.engine(rules, ledger, budget))
            folder.path.mkdir(parents=True, exist_ok=True)
            stack.enter_context(folder.locked())

            opening = open_review(case, folder, rules, fresh=self.fresh)
            review, cache = opening.review, BaselineCache(case, rules)
            if not opening.resumed:
                folder.archive()
            try:
                await Pipeline(
                    case, review, folder, rules, budget, engine, authorities, cache, self.tell
                ).run()
            finally:
                folder.save(review)
                self.published = publish(folder, case, review)

    async def _authorities(self, stack: AsyncExitStack) -> Authorities | None:
        as_of = self.case.options.as_of
        if self.case.statutes:
            return Statutes(self.case.statutes, as_of)
        if not self.rules.config.authorities:
            return None
        from launcher.review.authorities.server import connected

        root = self.repo.root if self.repo else Path.cwd()
        return await stack.enter_async_context(connected(self.rules.config.authorities, root, as_of))
