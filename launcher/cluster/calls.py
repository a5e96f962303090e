"""What the two ends of a link may ask of each other. Each is a `Receiver` of commits too."""

from typing import Protocol

from launcher.client.hooks import Hook
from launcher.client.options import Json
from launcher.client.stream import Ending, News, Spent
from launcher.cluster.facts import Facts
from launcher.cluster.project import Clone, Project
from launcher.execute.results import CheckResult
from launcher.execute.specs import AttemptResult, AttemptSpec, CheckSpec
from launcher.worktrees.worktree import Saved


class ToMachine(Protocol):
    async def version(self) -> str: ...

    async def examine(self) -> Facts: ...

    async def busy(self) -> int:
        """How many of its jobs are taken, by any launcher."""

    async def open(self, project: Project) -> None: ...

    async def open_clone(self, clone: Clone) -> list[str]:
        """Returns the commits that it holds already."""

    async def fill_clone(self, clone: Clone) -> None: ...

    async def start(self) -> None:
        """The clones are filled. Raises if it could run nothing."""

    async def check(self, spec: CheckSpec) -> CheckResult: ...

    async def attempt(self, spec: AttemptSpec) -> AttemptResult:
        """Even if it is cancelled, the launcher has been given its work to keep."""

    async def save(self, session: str) -> Saved | None: ...


class ToLauncher(Protocol):
    """A `Supervisor` for each session, and a place for its work."""

    async def on_hook(self, session: str, hook: Hook) -> Json: ...

    async def on_usage(self, session: str, spent: Spent) -> Ending | None: ...

    async def on_news(self, session: str, news: News) -> None: ...

    async def until_stop(self, session: str) -> Ending: ...

    async def on_end(self, session: str, ending: Ending) -> Ending: ...

    async def keep(self, session: str, commit: str, suffix: str) -> None:
        """Point the session's ref, with `suffix` appended, at a commit that has arrived."""
