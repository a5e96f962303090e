"""The rows that the launcher writes. A field is a column; docs/ledger.md says what each one means."""

import time
from dataclasses import dataclass, field
from enum import StrEnum
from typing import ClassVar


class Status(StrEnum):
    WAITING = "WAITING"
    RUNNING = "RUNNING"
    CHECKING = "CHECKING"
    MERGED = "MERGED"
    """Accepted, and waiting for the final check."""
    DONE = "DONE"
    REPORTED = "REPORTED"
    UNVERIFIED = "UNVERIFIED"
    PARTIAL = "PARTIAL"
    FAILED = "FAILED"
    BLOCKED = "BLOCKED"


@dataclass
class Record:
    TABLE: ClassVar[str]


@dataclass
class ProtocolRecord(Record):
    TABLE = "protocols"
    version: str
    name: str
    source: str
    """The file as it was written."""
    text: str
    """What sessions received."""
    limits: dict[str, int]


@dataclass
class SessionRecord(Record):
    TABLE = "sessions"
    id: str
    role: str
    tier: str
    """coordinator, manager, worker or reviewer: which budget it is judged by."""
    source: str = "launch"
    interactive: bool = False
    parent: str | None = None
    batch: str | None = None
    unit: str | None = None
    protocol_version: str | None = None
    pinned_model: str | None = None
    pinned_effort: str | None = None
    model: str | None = None
    effort: str | None = None
    calls: int = 0
    """Tool calls asked for, denied ones too."""
    budget_calls: int = 0
    """Those since its latest budget was granted."""
    peak_calls: int = 0
    """The most that `budget_calls` has been."""
    budgets: int = 1
    wakeups: int = 0
    outcome: str | None = None
    started: float = field(default_factory=time.time)
    ended: float | None = None


@dataclass
class BatchRecord(Record):
    TABLE = "batches"
    id: str
    checkout: str
    base: str
    tip: str
    protocol_version: str
    head: str | None = None
    branch: str | None = None
    """`head` and `branch` are the checkout's when `base` was taken; `base` is `head` if it was clean."""
    parent: str | None = None
    """The batch whose manager dispatched this one."""
    dispatcher: str | None = None
    under_manager: bool = False
    check_command: str | None = None
    max_usd: float | None = None
    cap_usd: float | None = None
    """`max_usd`, plus whatever was spent before a resume granted it afresh."""
    merges: list[list[str]] = field(default_factory=list)
    """[unit, commit] for each step from `base` to `tip`; the unit is empty where none answers for it."""
    status: Status = Status.RUNNING
    reason: str = ""
    inspector: str | None = None
    note: str | None = None
    """The inspecting manager's."""
    landed: str | None = None
    """The commit of this batch that was last landed."""
    started: float = field(default_factory=time.time)
    ended: float | None = None


@dataclass
class UnitRecord(Record):
    TABLE = "units"
    batch: str
    id: str
    role: str
    task: str
    check_command: str | None = None
    paths: list[str] | None = None
    after: list[str] = field(default_factory=list)
    status: Status = Status.WAITING
    reason: str = ""
    report: str = ""
    notes: list[str] = field(default_factory=list)
    commit_id: str | None = None
    attempts: int = 0
    send_backs: int = 0
    conflicts: int = 0
    repairs: int = 0
    redone: bool = False
    session: str | None = None
    inner_batch: str | None = None
    worktree: str | None = None
    start: str | None = None
    """The commit that its unmerged work builds on."""
    saved: str | None = None
    """That work."""
    feedback: str = ""
    """What its session is told next."""
    started: float | None = None
    ended: float | None = None


@dataclass
class AttemptRecord(Record):
    TABLE = "attempts"
    batch: str
    unit: str
    number: int
    role: str
    session: str
    start: str
    commit_id: str | None = None
    report: str | None = None
    claimed_success: bool = False
    """The session ended its turn without an error, and did not say `CANNOT:`."""
    verdict: str | None = None
    """accepted, check_failed, out_of_scope, conflict, submodule, error, cannot or stopped."""
    reason: str = ""
    check_command: str | None = None
    exit_code: int | None = None
    output: str | None = None
    started: float = field(default_factory=time.time)
    ended: float | None = None


@dataclass
class CheckRecord(Record):
    """A check that belongs to no attempt: on a base, or on a merged tree."""

    TABLE = "checks"
    batch: str
    commit_id: str
    command: str
    exit_code: int
    output: str
    started: float
    ended: float
