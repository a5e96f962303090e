"""The two commands that read in bulk: `launch audit --import` and `launch verify`."""

import json
from collections.abc import Iterator
from statistics import median

from benchmarks.peers import installed
from benchmarks.quotes import write_quotes
from benchmarks.report import Line, Row, compare
from benchmarks.stage import LAUNCH, Stage, medians, staged
from benchmarks.transcripts import write_transcripts
from launcher.client.options import Json

_TOKENS = "SELECT sum(output_tokens) AS outputTokens, sum(cache_read_tokens) AS cacheReadTokens FROM sessions"


def importing(large: bool) -> Iterator[Line]:
    for megabytes in (10, 500)[: 1 + large]:
        with staged() as stage:
            write_transcripts(stage.home, stage.repo, megabytes)
            first, again, peer = medians(
                lambda: _first_import(stage),
                lambda: stage.run(LAUNCH, "audit", "--import", says=" 0 new requests").seconds,
                lambda: _ccusage(stage),
                rounds=3,
            )
        yield compare(f"{megabytes} MB of transcripts, into an empty ledger", first, peer, 1 / 2)
        yield compare(f"{megabytes} MB of transcripts, again", again, peer)


def verifying(large: bool) -> Iterator[Line]:
    gtrex = installed("gtrex") / "bin/gtrex"
    for megabytes, count in ((0.1, 100), (1, 1000), (5, 1000))[: 1 + 2 * large]:
        with staged() as stage:
            write_quotes(stage.repo, megabytes, count)
            ours = [LAUNCH, "verify", "quotes.jsonl", "--materials", "materials", "--json"]
            runs = [stage.run(*ours, code=1) for _ in range(3)]
            quotes = _entries((stage.repo / "quotes.jsonl").read_text("utf-8"))
            claims = (json.dumps({"claim": each["quote"], "source_path": each["source"]}) for each in quotes)
            peer = stage.run(gtrex, "verify", "-", "--root", "materials", stdin="\n".join(claims))
        truth = [each["true"] for each in quotes]
        assert all([each["ok"] for each in _entries(run.stdout)] == truth for run in runs)
        verdicts = [each["gtrex"]["grounded"] for each in _entries(peer.stdout)]
        wrong = sum(said != true for said, true in zip(verdicts, truth, strict=True))
        work = f"{count:,} quotes in {megabytes} MB (wrong verdicts: launch 0, gtrex {wrong})"
        yield compare(work, median(run.seconds for run in runs), peer.seconds, 1 / 10)


def _first_import(stage: Stage) -> float:
    for file in stage.repo.glob(".git/launch/ledger.db*"):
        file.unlink()
    run = stage.run(LAUNCH, "audit", "--import", "--json")
    assert json.loads(run.stdout)["imported"]["requests"]
    return run.seconds


def _ccusage(stage: Stage) -> float:
    """Both must arrive at the same totals."""
    run = stage.run(installed("ccusage") / "node_modules/.bin/ccusage", "daily", "--offline", "--json")
    (ours,) = json.loads(stage.run(LAUNCH, "audit", "--sql", _TOKENS, "--json").stdout)
    totals = json.loads(run.stdout)["totals"]
    assert ours.items() <= totals.items(), (ours, totals)
    return run.seconds


def _entries(lines: str) -> list[Json]:
    return [json.loads(line) for line in lines.splitlines()]


IMPORT = Row("`launch audit --import`", importing, "ccusage")
VERIFY = Row("`launch verify`", verifying, "gtrex")
