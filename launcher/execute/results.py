"""A check passes, fails, or could not run."""

from dataclasses import dataclass
from enum import Enum, auto

from launcher.execute.output import Count
from launcher.wording import tail

TIMED_OUT = 124  # as timeout(1) has it


@dataclass(frozen=True)
class Passed:
    command: str
    output: str = ""
    count: Count | None = None
    """None unless a known test runner printed one."""
    hints: tuple[str, ...] = ()
    """Why tests may have been skipped."""

    @property
    def exit_code(self) -> int:
        return 0


@dataclass(frozen=True)
class Failed:
    command: str
    exit_code: int
    output: str = ""
    count: Count | None = None
    hints: tuple[str, ...] = ()
    """What the sandbox has to do with it, and how to open the way. `output` ends with them too."""

    @property
    def summary(self) -> str:
        how = "timed out" if self.exit_code == TIMED_OUT else f"exited {self.exit_code}"
        return f"`{self.command}` {how}"

    @property
    def evidence(self) -> str:
        return f"{self.summary}:\n\n{tail(self.output)}".strip()


class Obstacle(Enum):
    SETUP = auto()
    """The repository's `setup` failed."""
    SUSPENDED = auto()
    """The check failed, but the machine slept while it ran."""
    HIDDEN = auto()
    """On the base, the check needs a neighbour of the checkout that the sandbox hides."""


@dataclass(frozen=True)
class CouldNotRun:
    """It says nothing about the commit."""

    obstacle: Obstacle
    cause: str


Ran = Passed | Failed
CheckResult = Passed | Failed | CouldNotRun
