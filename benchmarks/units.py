"""The work that both sides are given, and the scripted worker that does it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import tomli_w

from benchmarks.stage import LAUNCH, Stage
from launcher.rehearsal.script import Reply, Request, Script, bash


@dataclass(frozen=True)
class Unit:
    """Its worker makes one Bash call that writes a file, and then reports."""

    id: str
    seconds: float = 0
    """How long the model takes over that call."""
    fails_first: bool = False

    @property
    def file(self) -> str:
        return f"{self.id}.txt"

    @property
    def task(self) -> str:
        return f"Write `right` into {self.file}."

    @property
    def report(self) -> str:
        return f"I wrote {self.file}."

    @property
    def order(self) -> dict[str, str]:
        """For launch."""
        return {"id": self.id, "task": self.task, "check": f"grep -q right {self.file}"}

    def answer(self, request: Request) -> Reply | str:
        if request.step and not request.results[0].startswith("Exit code"):  # a failed call is made again
            return self.report
        answers = sum(message["role"] == "assistant" for message in request.body["messages"])
        first_try = is_worker(request) and answers == request.step
        wrote = bash(f"echo {'wrong' if first_try and self.fails_first else 'right'} > {self.file}")
        return Reply(calls=wrote.calls, delay=self.seconds if first_try else 0)


def make_units(count: int, name: str = "u", apart: float = 0, failing: bool = False) -> list[Unit]:
    """With `failing`, three in every ten fail their first check."""
    return [Unit(f"{name}{n}", apart * n, failing and n % 10 in (2, 5, 8)) for n in range(1, count + 1)]


def workers(units: Sequence[Unit]) -> Script:
    def script(request: Request) -> Reply | str:
        brief = "\n".join(request.prompts)
        return next(unit for unit in units if unit.task in brief).answer(request)

    return script


def is_worker(request: Request) -> bool:
    """On both sides the lead is Fable, a manager is Opus and a worker is Sonnet."""
    return "sonnet" in request.model


def batch_command(stage: Stage, units: Sequence[Unit]) -> list[str]:
    """Script the workers, and give the command that runs the units as a plan."""
    stage.api.script = workers(units)
    plan = stage.write("plan.toml", tomli_w.dumps({"unit": [unit.order for unit in units]}))
    return [LAUNCH, "manager", "--batch", "--plan", str(plan), "--json"]


def run_batch(stage: Stage, units: Sequence[Unit], *flags: str) -> float:
    run = stage.run(*batch_command(stage, units), *flags)
    assert_merged(stage, units, run.stdout)
    return run.seconds


def assert_merged(stage: Stage, units: Sequence[Unit], table_json: str) -> None:
    table = json.loads(table_json)
    rows = {row["id"]: row for row in table["units"]}
    for unit in units:
        assert rows[unit.id]["status"] == "DONE" and rows[unit.id]["attempts"] > unit.fails_first, rows[
            unit.id
        ]
    merged = stage.run("git", "show", *(f"{table['ref']}:{unit.file}" for unit in units))
    assert merged.stdout == "right\n" * len(units), merged.stdout
