"""The launcher's side of a headless turn: it keeps the accounts, and stops a client that has run out."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from launcher.client.activity import Activity, Kind
from launcher.client.hooks import Hook
from launcher.client.models import price_of
from launcher.client.options import Json
from launcher.client.stream import Ending, News, Outcome, Placed, Priced, Spent, Switched
from launcher.client.usage import Usage
from launcher.session.budget import Budget, Clock, charge_for
from launcher.session.headless import ToolAccess
from launcher.session.host import Host
from launcher.session.session import Session

_NO_HOOKS = (
    "the client ran none of launch's hooks, so no budget could hold and the session was stopped; "
    "look for disableAllHooks or allowManagedHooksOnly in the managed settings"
)


class Supervision:
    def __init__(self, session: Session, budget: Budget, minutes: float, tools: ToolAccess | None) -> None:
        self.tools = tools
        self._session = session
        self._budget = budget
        self._minutes = minutes
        self._charged: dict[str, tuple[Usage, float]] = {}
        """By request, since each is reported when it starts and again when it ends."""

    async def on_hook(self, hook: Hook) -> Json:
        return await self._session.on_hook(hook)

    async def on_usage(self, spent: Spent) -> Ending | None:
        session, budget = self._session, self._budget
        session.ledger.add_usage(session.record.id, spent.usage)
        self._charge(spent.usage, charge_for(spent.usage))
        if not session.heard:
            return Ending(Outcome.OUTAGE, _NO_HOOKS)
        if budget.halt and spent.goes_on:
            return Ending(Outcome.STOPPED, budget.halt)
        return None

    async def on_news(self, news: News) -> None:
        session = self._session
        if isinstance(news, Switched):
            session.ledger.note_switch(session.record.id, news.model)
        elif isinstance(news, Placed):
            session.record.machine = news.machine
            session.ledger.save(session.record)
            session.on_activity(Activity(Kind.MACHINE, news.machine))
        elif isinstance(news, Priced):
            session.ledger.price_requests(session.record.id, news.model, news.price)
            for usage, _ in list(self._charged.values()):
                if price_of(usage.model) is None:
                    self._charge(usage, usage.at(news.price))
        else:
            if session.clock:
                session.clock.extend(news.seconds)  # waiting for the API is not the session's time
            session.on_activity(news)

    async def until_stop(self) -> Ending:
        time_is_up = asyncio.Event()
        self._session.clock = Clock(self._minutes * 60, time_is_up.set)
        self._session.clock.start()
        await time_is_up.wait()
        return Ending(Outcome.STOPPED, f"its time limit of {self._minutes:g} minutes is spent")

    async def on_end(self, ending: Ending) -> Ending:
        ending = self._as_counted(ending)
        await self._session.close(ending.outcome)
        return ending

    def _charge(self, usage: Usage, usd: float) -> None:
        _, charged = self._charged.get(usage.id, (usage, 0.0))
        self._budget.spent += usd - charged
        self._charged[usage.id] = usage, usd

    def _as_counted(self, ending: Ending) -> Ending:
        session, finished = self._session, ending.outcome is Outcome.FINISHED
        if finished and not self._charged:  # as when a managed hook blocks the prompt
            return Ending(Outcome.OUTAGE, f"the client made no request: {ending.text}")
        if session.failure:
            return Ending(Outcome.STOPPED, session.failure)
        if session.calls.exceeded and ending.outcome in (Outcome.FINISHED, Outcome.ERROR):
            return Ending(Outcome.STOPPED, session.calls.cause, handed_in=ending.text if finished else "")
        return ending


@contextmanager
def supervising(host: Host, session: Session, budget: Budget, minutes: float) -> Iterator[Supervision]:
    """Serve the session's tools for one turn."""
    token = host.runtime.token()
    session.record.outcome = session.record.ended = None
    session.tools_listed.clear()  # each client process asks for them anew
    tools = ToolAccess(host.runtime.url, token.secret) if session.tools else None
    with host.admit(session, token, posts_hooks=False):
        yield Supervision(session, budget, minutes, tools)
