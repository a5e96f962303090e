"""Requests that leave no message in a transcript, and show only in the client's totals.

Compaction is one, and it reads the whole context. So are titles, and summaries of fetched pages.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from launcher.client.models import canonical
from launcher.client.transcript import Reader
from launcher.client.transcript_files import subagents_of
from launcher.client.transcript_lines import Totals
from launcher.client.usage import Usage

Tokens = Counter[int]
"""By position in `Usage.tokens`."""


def side_requests(transcript: Path, since: float) -> Iterator[Usage]:
    """For each model, what the totals have gained since a time, less the messages since then."""
    shown: defaultdict[str, Tokens] = defaultdict(Counter)
    last_old = 0.0
    for path in [*subagents_of(transcript), transcript]:
        with path.open("rb") as file:
            reader = Reader(file)
            for request in reader.requests():
                if request.time >= since:
                    for usage in (request.usage, *request.usage.advice):
                        shown[_name(usage.model)].update(dict(enumerate(usage.tokens)))
                elif path == transcript:
                    last_old = max(last_old, request.time)
    before = [totals for time, totals in reader.totals if last_old <= time < since]
    after = [totals for time, totals in reader.totals if time >= since]
    if not after or (last_old and not before):  # a fork inherits totals that its file does not show
        return
    start, end = _by_model(before[-1] if before else {}), _by_model(after[-1])
    # A gateway can answer under another name than the one that the totals use.
    renamed: Tokens = sum((tokens for model, tokens in shown.items() if model not in end), Counter())
    for model in sorted(end, key=lambda model: -end[model].total()):
        gained = end[model] - start[model] - shown[model]
        rest, renamed = gained - renamed, renamed - gained
        if rest:
            yield Usage(
                f"{transcript.stem}:{since}:{model}", model, rest[0], rest[1], rest[2], rest[3], rest[4]
            )


def _by_model(totals: Totals) -> defaultdict[str, Tokens]:
    tokens: defaultdict[str, Tokens] = defaultdict(Counter)
    for model, total in totals.items():
        tokens[_name(model)].update(dict(enumerate(total.tokens)))
    return tokens


def _name(model: str) -> str:
    return canonical(model) or model
