"""The JSON Lines file that `launch verify` checks."""

import json
from dataclasses import dataclass

from launcher.evidence.errors import EvidenceError, Unreadable
from launcher.evidence.readers.text import decode

_SHAPE = 'Write one object on each line: {"source": "lease.pdf", "quote": "..."}.'


@dataclass(frozen=True)
class Citation:
    line: int
    source: str
    quote: str


def read_citations(data: bytes, name: str) -> list[Citation]:
    try:
        lines = decode(data).split("\n")  # not splitlines(), which also breaks inside a JSON string
    except (Unreadable, UnicodeError) as error:
        raise EvidenceError(f"{name} is not a text file. {_SHAPE}") from error
    citations = [_citation(line, number, name) for number, line in enumerate(lines, 1) if line.strip()]
    if not citations:
        raise EvidenceError(f"{name} holds no quotes. {_SHAPE}")
    return citations


def _citation(line: str, number: int, name: str) -> Citation:
    where = f"{name}, line {number}"
    try:
        entry = json.loads(line.strip(), strict=False)
    except (ValueError, RecursionError) as error:
        raise EvidenceError(f"{where} is not JSON ({getattr(error, 'msg', error)}). {_SHAPE}") from error
    if not isinstance(entry, dict):
        raise EvidenceError(f"{where} is not a JSON object. {_SHAPE}")
    for key in ("source", "quote"):
        if not isinstance(entry.get(key), str):
            raise EvidenceError(
                f"{where}: `{key}` is {'not a string' if key in entry else 'missing'}. {_SHAPE}"
            )
    return Citation(number, entry["source"], entry["quote"])
