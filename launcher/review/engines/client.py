"""Run a role in Claude Code, with none of its own tools and nothing of the user's set-up."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from launcher.client.binary import find_client
from launcher.client.options import Options
from launcher.client.restricted import restricted
from launcher.client.stream import Ending
from launcher.ledger.store import Ledger
from launcher.review.engines import Assignment, Engine, in_a_session
from launcher.rules import Rules
from launcher.session.budget import Budget
from launcher.session.host import Host
from launcher.session.runtime import Runtime
from launcher.session.session import Session
from launcher.session.turn import Turn


def bare() -> Options:
    """No tools of the client's own, none of the user's set-up, and no transcript to hold the materials."""
    # The temporary folder may itself lie in a repository, whose status and log would name the work.
    env = {"CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1"}
    return restricted(None) + Options(args=("--tools", "", "--no-session-persistence"), env=env)


@asynccontextmanager
async def engine(rules: Rules, ledger: Ledger, budget: Budget) -> AsyncIterator[Engine]:
    find_client()
    options = bare()

    async def run(assignment: Assignment) -> Ending:
        async def converse(session: Session) -> Ending:
            role, minutes = assignment.role, rules.config.unit_minutes
            turn = Turn(host, session, role, rules.prompt(role), Path(empty), options, budget, minutes)
            return await turn.run(assignment.prompt)

        return await in_a_session(assignment, rules, ledger, converse)

    # The client tells the model its folder's path, so the path must say nothing.
    with Runtime() as runtime, tempfile.TemporaryDirectory(prefix="launch-room-") as empty:
        async with Host(runtime, ledger).serving() as host:
            yield run
