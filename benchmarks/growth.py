"""Every other command on a small input and on a large one: none may grow faster than its job."""

import random
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from benchmarks.history import write_history
from benchmarks.report import Line, Row, compare
from benchmarks.stage import LAUNCH, Stage, staged
from benchmarks.units import make_units, run_batch
from launcher.rehearsal.script import Call, Reply, Request, call, steps

_FLAT = 1.5
"""What noise may add to a command whose job is the same at any size."""

_FEW_MATERIALS = 25
"""Each role reads this many: a few more than a review asks of it."""

Timings = Iterator[tuple[str, float]]

# Each with something that it must print.
_COMMANDS = {
    "status": "DONE",
    "status --list": "DONE",
    "status 00000001 u1": "Did it.",
    "resume": "DONE",
    "land": "Landed",
    "clean": "the refs of 1 batch",
    "coordinator -p Hi.": "Hello.",
    "manager -p Hi.": "Hello.",
    "session researcher -p Hi.": "Hello.",
    "init": "launch.toml",
    "roles": "sonnet-worker",
    "check": "both receive",
    "hooks install": "hook",
    "trust": "trust",
    "doctor": "coordinator",
    "audit": "false_done",
    "audit --json": "false_done",
    "audit --html ../audit.html": "Wrote",
    "audit --import": "transcripts",
}

_RENT = "The monthly rent comes to 4,800 dollars."
_EVIDENCE = [{"source": "0.txt", "quote": "shall pay 4,800 each month"}]
_HANDOFFS: dict[str, dict[str, object]] = {
    "baseline": {"notes": [{"id": "n", "kind": "fact", "statement": "Rent is due.", "evidence": _EVIDENCE}]},
    "checker": {
        "claims": [{"id": "c", "quote": _RENT, "status": "supported", "reason": "So.", "evidence": _EVIDENCE}]
    },
    "adversary": {"answers": [{"claim": "c", "tried": "Searched for a waiver."}]},
    "signer": {"summary": "It holds."},
}


def ledger(large: bool) -> Iterator[Line]:
    sessions = 100_000 if large else 10_000
    times = list(_at_both_sizes(_ledger_commands, sessions, 1000))
    audits = [each for each in times if each[0].startswith("audit")]
    others = [each for each in times if each not in audits]
    for kind, group, at_most in (("audits", audits, sessions / 1000), ("other commands", others, _FLAT)):
        command, big, small = max(group, key=lambda each: each[1] / each[2])
        yield compare(
            f"Worst of {len(group)} {kind}, {sessions:,} sessions: `{command}`", big, small, at_most
        )


def review(large: bool) -> Iterator[Line]:
    materials = 1000 if large else 100
    for command, big, small in _at_both_sizes(_review_commands, materials, _FEW_MATERIALS):
        yield compare(f"`launch {command}`, {materials:,} materials", big, small, materials / _FEW_MATERIALS)


def _at_both_sizes(
    commands: Callable[[Stage, int], Timings], *sizes: int
) -> Iterator[tuple[str, float, float]]:
    """The two stages take turns at each command, for three rounds."""
    times: dict[str, list[tuple[float, float]]] = {}
    with staged() as one, staged() as other:
        for (command, big), (_, small) in zip(*map(commands, (one, other), sizes), strict=True):
            times.setdefault(command, []).append((big, small))
    for command, pairs in times.items():
        yield command, median(big for big, _ in pairs), median(small for _, small in pairs)


def _ledger_commands(stage: Stage, sessions: int) -> Timings:
    stage.run(LAUNCH, "status")
    write_history(stage.repo / ".git/launch/ledger.db", sessions)
    for round in "abc":
        yield "manager --batch", run_batch(stage, make_units(1, round))
        stage.api.script = steps("Hello.")
        for command, says in _COMMANDS.items():
            yield command, stage.run(LAUNCH, *command.split(), says=says).seconds


def _review_commands(stage: Stage, materials: int) -> Timings:
    work = stage.write("memo.md", _RENT)
    folder = _write_materials(stage, materials)
    stage.api.script = _reviewer
    for out in (stage.folder / round for round in "abc"):
        command = [LAUNCH, "review", str(work), "--materials", str(folder), "--out", str(out), "--fresh"]
        yield "review", stage.run(*command, says="report.html").seconds
        yield "sign", stage.run(LAUNCH, "sign", out, says="Signed by").seconds
        yield "sign --check", stage.run(LAUNCH, "sign", out, "--check", says="Signed by").seconds


def _write_materials(stage: Stage, materials: int) -> Path:
    """About 15 kB each."""
    rng = random.Random(materials)
    for number in range(materials):
        clauses = (
            f"Lot {rng.getrandbits(30)} bears a rent of {rng.getrandbits(12)}.\n\n" for _ in range(400)
        )
        text = "The tenant shall pay 4,800 each month.\n\n" * (not number) + "".join(clauses)
        path = stage.write(f"materials/{number}.txt", text)
    return path.parent


def _reviewer(request: Request) -> Reply | str:
    role = re.findall(r"You are the (\w+)\.", request.system)[0]
    share = re.findall(r"(?m)^- (\d+\.txt)$", request.prompts[0]) or ["0.txt"]
    # Only the end of each, since twenty whole files would fill a session.
    ends = ({"sources": [name], "offset": 14_000} for name in share[:_FEW_MATERIALS])
    reads = Reply(calls=tuple(Call("mcp__launch__read", end) for end in ends))
    search = call("mcp__launch__search", query="rent")
    return steps(reads, search, call("mcp__launch__hand_over", **_HANDOFFS[role]), "Done.")(request)


LEDGER = Row("Every command, with a long history in the ledger", ledger, "1,000 sessions", "Large")
REVIEW = Row("A review of many materials", review, f"{_FEW_MATERIALS} materials", "Large")
