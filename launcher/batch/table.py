"""The table: built from the ledger, and never from what a model says of itself."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from launcher.batch.statuses import ACCEPTED, AT_WORK, NEEDS_AGREEMENT
from launcher.batch.stored import result_ref
from launcher.client.options import Json
from launcher.columns import aligned
from launcher.ledger import activity
from launcher.ledger.records import BatchRecord, CheckRecord, LandingRecord, Status, UnitRecord
from launcher.ledger.store import Ledger, Spend
from launcher.wording import cut, dollars, listing, tail

EXIT_CODES = {Status.DONE: 0, Status.FAILED: 1, Status.PARTIAL: 3, Status.UNVERIFIED: 4}
HEADINGS = ("unit", "role", "status", "tries", "calls", "cost", "time")
_TEXT_CHARACTERS = 40_000  # the client cuts a tool's result a little above this
_CHANGED_LINES = 12
_UNCHECKED = "merged, but the final check has not passed yet"


@dataclass(frozen=True)
class Row:
    unit: UnitRecord
    parent: str | None
    status: Status
    calls: int
    cost_usd: float | None
    seconds: float | None
    doing: str = ""
    machine: str | None = None

    @property
    def name(self) -> str:
        return f"{self.parent}/{self.unit.id}" if self.parent else self.unit.id

    @property
    def cells(self) -> tuple[str, ...]:
        unit = self.unit
        clock = "" if self.seconds is None else "{}:{:02}".format(*divmod(round(self.seconds), 60))
        return (
            self.name,
            unit.role,
            self.status,
            str(unit.attempts),
            str(self.calls),
            dollars(self.cost_usd),
            clock,
        )

    def details(self, report_lines: int, characters: int) -> list[str]:
        """Our own remarks, then the report. Each line of that is marked, so that none can pass for a row."""
        unit = self.unit
        reason = _UNCHECKED if unit.status is Status.MERGED else unit.reason
        remarks = (self.doing and f"now: {self.doing}", reason, unit.proof, *unit.notes)
        lines = [f"! {cut(' '.join(remark.split()), 300)}" for remark in remarks if remark]
        lines += _first_lines("|", unit.changed_tests, _CHANGED_LINES)
        lines += _first_lines(">", unit.report, report_lines)
        if characters <= 20:
            return []
        return cut("\n".join(f"    {line}" for line in lines), characters).splitlines()


@dataclass(frozen=True)
class Table:
    batch: BatchRecord
    status: Status
    rows: list[Row]
    cost_usd: float | None
    known_usd: float
    red_checks: list[CheckRecord]
    branches: list[str]
    """Those that `land --branch` or `--pr` has made of it."""

    @classmethod
    def read(cls, ledger: Ledger, batch: BatchRecord, *, running: bool = False) -> "Table":
        """Unless the batch is `running`, whatever the ledger shows as under way was cut short."""
        own = ledger.spent(batch.id)
        below: defaultdict[str, list[Spend]] = defaultdict(list)
        for inner in ledger.find(BatchRecord, parent=batch.id):
            below[inner.id.split("+")[1]] += ledger.spent(inner.id).values()

        def rows(id: str, parent: str | None, spent: dict[str | None, Spend]) -> Iterator[Row]:
            machines = ledger.machines(id)
            for unit in ledger.find(UnitRecord, batch=id):
                mine = [spent[unit.id]] if unit.id in spent else []
                cut_short = unit.status in (*AT_WORK, Status.MERGED) and not running
                status = Status.PARTIAL if cut_short else unit.status
                end = unit.ended or (time.time() if running else batch.ended)
                seconds = end - unit.started if end and unit.started else None
                cost = _total(mine if parent else mine + below[unit.id])
                is_busy = status in (Status.RUNNING, Status.CHECKING)
                now = activity.doing(ledger, unit.batch, unit.id) if is_busy else ""
                calls = sum(each.calls for each in mine)
                yield Row(unit, parent, status, calls, cost, seconds, now, machines.get(unit.id))
                if unit.inner_batch:
                    yield from rows(unit.inner_batch, unit.id, ledger.spent(unit.inner_batch))

        everything = [*own.values(), *(each for spends in below.values() for each in spends)]
        return cls(
            batch,
            Status.PARTIAL if batch.status is Status.RUNNING and not running else batch.status,
            list(rows(batch.id, None, own)),
            _total(everything),
            sum(each.known_usd for each in everything),
            _red_checks(ledger, batch),
            _branches(ledger, batch),
        )

    @property
    def landed(self) -> bool:
        """All of it: a resume or a send-back can add work after a landing."""
        return self.batch.landed == self.batch.tip

    @property
    def headings(self) -> tuple[str, ...]:
        return (*HEADINGS, "machine") if self._names_machines else HEADINGS

    def cells_of(self, row: Row) -> tuple[str, ...]:
        return (*row.cells, row.machine or "") if self._names_machines else row.cells

    @cached_property
    def _names_machines(self) -> bool:
        return any(row.machine for row in self.rows)

    @property
    def title(self) -> str:
        facts = [self.status, f"cost {dollars(self.cost_usd, self.known_usd)}"]
        if self.batch.landed:
            facts.append("landed" if self.landed else "partly landed")
        if self.branches:
            facts.append(f"put on {listing(self.branches)}")
        return f"Batch {self.batch.id}: {', '.join(facts)}"

    @property
    def resumable(self) -> bool:
        stopped = any(row.status is Status.PARTIAL and not row.parent for row in self.rows)
        return stopped or self.status is Status.PARTIAL

    @property
    def shortfall(self) -> str:
        """Why the batch is not DONE."""
        doubtful = [row for row in self.rows if row.status not in (Status.DONE, Status.REPORTED)]
        return listing([f"{row.unit.id} is {row.status}" for row in doubtful]) or self.batch.reason

    @property
    def awaiting_agreement(self) -> list[Row]:
        """The rows that someone has to read before the batch lands."""
        return [row for row in self.rows if row.unit.doubt in NEEDS_AGREEMENT]

    def text(self, report_lines: int) -> str:
        heading, *lines = aligned([self.headings, *map(self.cells_of, self.rows)])
        spare = _TEXT_CHARACTERS - sum(map(len, lines))
        text = [self.title, *filter(None, [cut(self.batch.reason, 2000)]), "", heading]
        for row, line in zip(self.rows, lines, strict=True):
            # However many rows there are, one that went wrong says why.
            share = max(spare // len(lines), 0 if row.status in ACCEPTED else 120)
            text += [line, *row.details(report_lines, share)]
        for check in self.red_checks[:3]:
            printed = "printed:" if check.output.strip() else "failed, and printed nothing."
            text += ["", f"On the merged tree, `{cut(check.command, 200)}` {printed}"]
            text += _quoted(tail(check.output, 1500))
        if self.batch.note:
            text += ["", "The inspecting manager's note:", *_quoted(self.batch.note)]
        if not self.batch.parent:
            text += ["", f"Result: {result_ref(self.batch.id)}"]
        if not self.batch.parent and self.resumable:
            text.append(f"`launch resume {self.batch.id}` goes on from here.")
        for row in self.rows:
            if row.status is Status.CANCELLED and not self.batch.parent:
                text.append(f"`launch retry {self.batch.id} {row.name}` takes that unit up again.")
        return "\n".join(text)

    def plan(self) -> str:
        """The batch as a plan file; for a goal, the units that its manager cut it into."""
        import tomli_w

        units = [row.unit for row in self.rows if not row.parent]
        if len(units) == 1 and not units[0].redone:
            units = [row.unit for row in self.rows if row.parent] or units
        return "\n".join(
            f"[[unit]]\n{tomli_w.dumps(_as_planned(unit), multiline_strings=True)}" for unit in units
        )

    def json(self) -> Json:
        return {
            "batch": self.batch.id,
            "status": self.status,
            "reason": self.batch.reason,
            "ref": result_ref(self.batch.id),
            "cost_usd": self.cost_usd,
            "note": self.batch.note,
            "landed": self.landed,
            "units": [
                {
                    "id": row.unit.id,
                    "parent": row.parent,
                    "role": row.unit.role,
                    "status": row.status,
                    "reason": row.unit.reason,
                    "doing": row.doing,
                    "machine": row.machine,
                    "proof": row.unit.proof,
                    "doubt": row.unit.doubt,
                    "changed_tests": row.unit.changed_tests,
                    "notes": row.unit.notes,
                    "attempts": row.unit.attempts,
                    "calls": row.calls,
                    "cost_usd": row.cost_usd,
                    "commit": row.unit.commit_id,
                    "report": row.unit.report,
                }
                for row in self.rows
            ],
        }


def _as_planned(unit: UnitRecord) -> Json:
    optional: Json = {"check": unit.check_command, "paths": unit.paths, "after": unit.after or None}
    optional |= {"tests": unit.tests or None, "refactor": unit.refactor or None, "title": unit.title}
    given = {name: value for name, value in optional.items() if value is not None}
    return {"id": unit.id, "role": unit.role, "task": unit.task, **given}


def _red_checks(ledger: Ledger, batch: BatchRecord) -> list[CheckRecord]:
    """The last run of each check that fails on the tip."""
    if batch.status is not Status.FAILED or not batch.merges:
        return []
    runs = ledger.find(CheckRecord, batch=batch.parent or batch.id, commit_id=batch.tip)
    last_runs = {run.command: run for run in runs}
    return [run for run in last_runs.values() if run.exit_code]


def _branches(ledger: Ledger, batch: BatchRecord) -> list[str]:
    landings = ledger.find(LandingRecord, batch=batch.id, files_after=None, undone=False)
    return list(dict.fromkeys(landing.branch for landing in landings if landing.branch))


def _first_lines(mark: str, text: str, most: int) -> list[str]:
    lines = text.splitlines()
    shown = [f"{mark} {cut(line, 400)}" for line in lines[:most]]
    if len(lines) > most:
        shown.append(f"[{len(lines) - most} more lines]")
    return shown


def _quoted(text: str) -> list[str]:
    return [f"    > {line}" for line in text.splitlines()]


def _total(spends: Iterable[Spend]) -> float | None:
    costs = [spend.cost_usd for spend in spends]
    return None if None in costs else sum(filter(None, costs), 0.0)
