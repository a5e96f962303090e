"""A review of 150 claims over 300 files, beside the release that gave each role a single session."""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.matter import Matter, Reader
from benchmarks.report import Line, Row, Target, compare
from benchmarks.stage import Stage, staged

_PROJECT = Path(__file__).parent.parent
_RELEASE = "179c62f"
_LARGEST_CONTEXT = 150_000


@dataclass(frozen=True)
class _Figures:
    seconds: float
    contexts: list[int]
    """The input tokens of each request."""


def matter(large: bool) -> Iterator[Line]:
    for engine in ("client", "api"):
        case = Matter(150 if large else 30)
        with staged() as theirs, staged() as ours:
            released = _review(theirs, case, engine, _unpack_release(theirs))
            first = _review(ours, case, engine, _PROJECT)
            case.wrong.remove(min(case.wrong))
            second = _review(ours, case, engine, _PROJECT)
        yield compare(f"time, {engine} engine", first.seconds, released.seconds, 0.2)
        yield compare(f"input tokens, {engine}", sum(first.contexts), sum(released.contexts), 0.5, _tokens)
        largest, theirs_largest = max(first.contexts), max(released.contexts)
        target = Target(f"≤ {_tokens(_LARGEST_CONTEXT)}", largest <= _LARGEST_CONTEXT)
        yield Line(
            f"largest context, {engine}",
            _tokens(largest),
            _tokens(theirs_largest),
            largest / theirs_largest,
            target,
        )
        work = f"input tokens after one edit, {engine} (beside our own first review)"
        yield compare(work, sum(second.contexts), sum(first.contexts), 0.1, _tokens)


def _review(stage: Stage, case: Matter, engine: str, source: Path) -> _Figures:
    work = stage.write("opinion.md", case.opinion())
    for name, text in case.contracts().items():
        stage.write(f"contracts/{name}", text)
    stage.api.script = Reader(case, seconds=1)
    stage.api.requests.clear()
    launch = ["env", f"PYTHONPATH={source}", sys.executable, "-m", "launcher"]
    flags = ["--engine", engine, "--max-usd", "1000", "--json"]  # the scripted API caches nothing
    run = stage.run(*launch, "review", work, "--materials", stage.folder / "contracts", *flags, code=1)
    report = json.loads(run.stdout)
    assert (len(report["claims"]), len(report["findings"])) == (case.claims, len(case.wrong))
    return _Figures(run.seconds, [request.usage["input_tokens"] for request in stage.api.requests])


def _unpack_release(stage: Stage) -> Path:
    folder = stage.folder / "release"
    folder.mkdir()
    archive = subprocess.check_output(["git", "-C", _PROJECT, "archive", _RELEASE])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


def _tokens(count: float) -> str:
    return f"{count:,.0f}"


ROW = Row("A review of 150 claims over 300 files, at 1 s a request", matter, "Release 0.1.0")
