"""What a batch asks of an executor, and what it gets back. All of it is plain data."""

from dataclasses import dataclass
from typing import Protocol

from launcher.client.stream import Ending
from launcher.execute.results import CheckResult
from launcher.session.headless import Supervisor, TurnSpec
from launcher.worktrees.worktree import Saved

MOST_LOSSES = 3
"""Work that loses so many machines in a row may be what brings them down, so it stops."""


@dataclass(frozen=True)
class AttemptSpec:
    turn: TurnSpec
    commit: str
    """What the session finds in its folder."""
    ref: str | None
    """Where its files are saved, even if the launcher dies. None for a session that only reads."""
    has_work: bool = False
    """`commit` holds the session's own work, which may be what makes `setup` fail."""
    place: str | None = None
    """Where the session worked before. The same folder keeps its prompt cache warm."""
    head: str | None = None
    """Where the unit started. The session's git shows what `commit` adds to it as uncommitted."""
    check: str = ""
    """The command whose warm build the session starts from."""
    machine: str | None = None
    """The machine of a cluster that has the session's conversation."""


@dataclass(frozen=True)
class AttemptResult:
    ending: Ending
    place: str
    saved: Saved | None = None
    hints: tuple[str, ...] = ()
    """How the sandbox got in the session's way."""
    advice: str = ""
    """What launch.toml lacks for the dependencies that it changed."""


@dataclass(frozen=True)
class CheckSpec:
    commit: str
    command: str
    place: str | None = None
    """A folder that is likely to hold nearly this commit already."""
    base: str | None = None
    """Set if `commit` is this base of a batch, with no worker's files: then others may reuse its build."""
    may_blame: bool = False
    """A failure would be held against a worker."""
    is_common: bool = False
    """The command covers every unit, so every machine must be able to run it."""


class Executor(Protocol):
    """It holds no ledger, lock or budget. Cancelling a call ends its processes and saves its work."""

    def require_ready(self) -> None:
        """Raises if it could run nothing, as when there is no sandbox."""

    async def attempt(self, spec: AttemptSpec, supervisor: Supervisor) -> AttemptResult:
        """Run one turn of a session on a commit, and save what it wrote."""

    async def check(self, spec: CheckSpec) -> CheckResult:
        """Run a command on exactly that commit."""

    async def save(self, session: str) -> Saved | None:
        """Save what a session has written so far. None unless it is at work."""

    async def move(self, session: str, commit: str) -> None:
        """Put another commit into the folder of a session that waits for a tool."""

    async def rescue(self) -> None:
        """Save what the sessions of a dead launcher left behind."""
