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
from launcher.review.engines import Conversation, Engine
from launcher.rules import Role, Rules
from launcher.session.budget import Budget
from launcher.session.host import Host
from launcher.session.runtime import Runtime
from launcher.session.session import Session
from launcher.session.turn import Turn


def bare() -> Options:
    """What makes the client blind: no tools of its own, and none of the user's set-up."""
    # The temporary folder may itself lie in a repository, whose status and log would name the work.
    return restricted(None) + Options(args=("--tools", ""), env={"CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1"})


@asynccontextmanager
async def engine(rules: Rules, ledger: Ledger, budget: Budget) -> AsyncIterator[Engine]:
    find_client()
    options = bare()

    def converse(role: Role, session: Session) -> Conversation:
        prompt, minutes = rules.prompt(role), rules.config.unit_minutes
        turn = Turn(host, session, role, prompt, Path(empty), options, budget, minutes)
        begun = False

        async def tell(text: str) -> Ending:
            nonlocal begun
            resume, begun = begun, True
            return await turn.run(text, resume=resume)

        return tell

    # The client tells the model its folder's path, so the path must say nothing.
    with Runtime() as runtime, tempfile.TemporaryDirectory(prefix="launch-room-") as empty:
        async with Host(runtime, ledger).serving() as host:
            yield converse
