"""Set a review up, run what is left of it, and write its report whatever happens."""

import json
from collections.abc import Callable
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from launcher.errors import LaunchError
from launcher.ledger.store import Ledger
from launcher.repo.git import Repo
from launcher.review.authorities.desk import Desk
from launcher.review.authorities.entries import Authorities
from launcher.review.authorities.statutes import Statutes
from launcher.review.cache import BaselineCache
from launcher.review.case import Case
from launcher.review.folder import Folder
from launcher.review.pipeline import Pipeline
from launcher.review.records import ROLES, digest
from launcher.review.report.model import Report
from launcher.review.signing import publish
from launcher.rules import Rules
from launcher.rules.protocol import REVIEW
from launcher.session.budget import Budget


@dataclass
class Order:
    case: Case
    folder: Folder
    repo: Repo | None
    rules: Rules
    engine: str
    fresh: bool
    tell: Callable[[str], None]
    report: Report | None = None
    """Set by `run`, even if that is cancelled."""

    async def run(self) -> None:
        case, folder, rules = self.case, self.folder, self.rules
        case.require_sources()
        terms, budget = self._terms(), Budget(rules.config.max_usd)
        async with AsyncExitStack() as stack:
            # All that can refuse comes first, so that a slip moves no earlier review aside.
            ledger = stack.enter_context(closing(Ledger.open(self.repo)))
            authorities = await self._authorities(stack)
            module = import_module(f"launcher.review.engines.{self.engine}")
            engine = await stack.enter_async_context(module.engine(rules, ledger, budget))
            folder.path.mkdir(parents=True, exist_ok=True)
            stack.enter_context(folder.locked())

            review, cache = folder.begin(case, terms, fresh=self.fresh), BaselineCache(case, rules)
            if not (self.fresh or review.stages["baseline"].finished):
                cache.restore(review)
            desk = Desk(authorities, review) if authorities else None
            try:
                await Pipeline(
                    case, review, folder, rules, ledger, budget, engine, desk, cache, self.tell
                ).run()
            finally:
                folder.save(review)
                self.report = publish(folder, case, review)

    async def _authorities(self, stack: AsyncExitStack) -> Authorities | None:
        if self.case.statutes:
            return Statutes(self.case.statutes)
        if not self.rules.config.authorities:
            return None
        from launcher.review.authorities.server import connected

        root = self.repo.root if self.repo else Path.cwd()
        return await stack.enter_async_context(connected(self.rules.config.authorities, root))

    def _terms(self) -> str:
        """A digest of the rules, since a review that was begun under others cannot be resumed."""
        parts = [self.case.work.name, json.dumps(self.rules.config.authorities, sort_keys=True, default=str)]
        for role in map(self.rules.role, ROLES):
            if role.protocol != REVIEW:
                raise LaunchError(
                    f"{role.path} takes the place of the review's {role.name}, but does not carry its "
                    f"protocol. Rename the role, or write `protocol: {REVIEW}` in its frontmatter."
                )
            parts += [self.rules.prompt(role), role.model, role.effort]
        return digest(*parts)
