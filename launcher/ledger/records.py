"""The rows that the launcher writes. A field is a column; docs/ledger.md says what each one means."""

import time
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, ClassVar, NamedTuple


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
    CANCELLED = "CANCELLED"
    FAILED = "FAILED"
    BLOCKED = "BLOCKED"


class Verdict(StrEnum):
    """What came of one attempt."""

    ACCEPTED = "accepted"
    CHECK_FAILED = "check_failed"
    TESTS_CHANGED = "tests_changed"
    """The check passes, but not with the old tests, or with fewer of them."""
    OUT_OF_SCOPE = "out_of_scope"
    CONFLICT = "conflict"
    SUBMODULE = "submodule"
    ERROR = "error"
    REFUSED = "refused"
    CANNOT = "cannot"
    STOPPED = "stopped"


class Doubt(StrEnum):
    """Why merged work is UNVERIFIED."""

    TESTS_CHANGED = "tests_changed"
    FEWER_TESTS = "fewer_tests"
    DROPPED_SIDE = "dropped_side"
    LOST_DEPENDENCY = "lost_dependency"
    NO_CHANGE = "no_change"
    UNNOTICED = "unnoticed"
    UNCHECKED = "unchecked"


class Action(StrEnum):
    """What a running batch can be told to do."""

    TELL = "tell"
    STOP = "stop"
    RETRY = "retry"
    SAVE = "save"


class Step(NamedTuple):
    """One move of a batch's tip."""

    unit: str
    """Empty where no unit answers for it."""
    commit: str


@dataclass(frozen=True)
class Conflict:
    """A merge that a unit's worker has to resolve. The other side is the unit's `start`."""

    base: str
    own: str
    paths: list[str]
    failed_resolutions: int = 0


class Record:
    TABLE: ClassVar[str]
    __dataclass_fields__: ClassVar[dict[str, Any]]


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
    machine: str | None = None
    """The machine of a cluster on which it ran."""
    outcome: str | None = None
    started: float = field(default_factory=time.time)
    ended: float | None = None


@dataclass(frozen=True)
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
    merges: list[Step] = field(default_factory=list)
    """The way from `base` to `tip`."""
    status: Status = Status.RUNNING
    reason: str = ""
    inspector: str | None = None
    note: str | None = None
    """The inspecting manager's."""
    landed: str | None = None
    """The commit of this batch that was last landed."""
    started: float = field(default_factory=time.time)
    ended: float | None = None


@dataclass(frozen=True)
class UnitRecord(Record):
    TABLE = "units"
    batch: str
    id: str
    role: str
    task: str
    check_command: str | None = None
    paths: list[str] | None = None
    after: list[str] = field(default_factory=list)
    title: str | None = None
    tests: list[str] = field(default_factory=list)
    """The files that a lead wrote for it."""
    tests_commit: str | None = None
    """A commit that adds just those files to its parent."""
    refactor: bool = False
    status: Status = Status.WAITING
    reason: str = ""
    proof: str = ""
    """What its checks showed, in a few words."""
    doubt: Doubt | None = None
    changed_tests: str = ""
    """The lines of existing tests that someone has to agree to."""
    dropped: list[str] = field(default_factory=list)
    """The files in which a side of a conflict was dropped."""
    report: str = ""
    notes: list[str] = field(default_factory=list)
    commit_id: str | None = None
    attempts: int = 0
    send_backs: int = 0
    conflicts: int = 0
    repairs: int = 0
    redone: bool = False
    questioned: bool = False
    """It has been sent back once for changing existing tests."""
    comments: list[str] = field(default_factory=list)
    """All that a lead or a person has told it, or sent it back for."""
    kept_steps: int = 0
    """So many of its steps were accepted before it was sent back. They stay if the rework fails."""
    judge_only: bool = False
    """Its next attempt needs no model: the work is a person's, or its rows', or is held to a new check."""
    conflict: Conflict | None = None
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


@dataclass(frozen=True)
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
    verdict: Verdict | None = None
    reason: str = ""
    check_command: str | None = None
    exit_code: int | None = None
    output: str | None = None
    started: float = field(default_factory=time.time)
    ended: float | None = None


@dataclass(frozen=True)
class CheckRecord(Record):
    """One run of a check."""

    TABLE = "checks"
    batch: str
    commit_id: str
    command: str
    exit_code: int
    output: str
    started: float
    ended: float
    run: int = 0
    """Counts the runs of this command on this commit, from 1. Run 0 had no count of tests taken."""
    tests: int | None = None
    skipped: int | None = None
    confirmed: bool = False
    """A failure that was repeated, at a time when the command could pass elsewhere."""


@dataclass(frozen=True)
class LandingRecord(Record):
    TABLE = "landings"
    batch: str
    number: int
    commit_id: str
    """The commit of the batch that was landed."""
    landed_before: str | None = None
    branch: str | None = None
    head_before: str | None = None
    head_after: str | None = None
    files_after: str | None = None
    """A commit of the checkout's files, whose parent has them as they were. None if only a branch moved."""
    undone: bool = False
    time: float = field(default_factory=time.time)


@dataclass(frozen=True)
class CommandRecord(Record):
    TABLE = "commands"
    id: str
    batch: str
    action: Action
    unit: str | None = None
    text: str | None = None
    time: float = field(default_factory=time.time)
    refused: bool = False
    answer: str | None = None
