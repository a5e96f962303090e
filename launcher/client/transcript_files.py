"""Where the client keeps transcripts, and which of them belong to a repository."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import msgspec

from launcher.client.transcript_lines import parse
from launcher.client.user_settings import config_dir

_NAME_LIMIT = 200
"""Past this length, the client ends a folder's name with a hash."""
_OPENING_LINES = 500


class Subagent(msgspec.Struct, rename="camel"):
    agent_type: str = "subagent"
    parent_agent_id: str | None = None


def projects_folder() -> Path:
    return config_dir() / "projects"


def folder_name(cwd: Path | str) -> str:
    """The client turns each UTF-16 unit that is no ASCII letter or digit into a dash."""
    dashed = re.sub("[^A-Za-z0-9]", lambda other: "--" if other[0] > "\uffff" else "-", str(cwd))
    return dashed[:_NAME_LIMIT]


def transcripts_of(checkouts: Sequence[Path]) -> Iterator[Path]:
    """Those of sessions started in the checkouts or below them: oldest first, each before its subagents'."""
    names = tuple(map(folder_name, checkouts))
    for folder in sorted(projects_folder().glob("*/")):
        if not folder.name.startswith(names):
            continue
        sessions = sorted(folder.glob("*.jsonl"), key=_modified)
        for transcript in sessions:
            if _belongs(transcript, folder.name, checkouts):
                yield transcript
                yield from subagents_of(transcript)
        # The client deletes old transcripts, and can leave their subagents' behind.
        for left in sorted({path.with_suffix(".jsonl") for path in folder.glob("*/")} - set(sessions)):
            yield from (path for path in subagents_of(left) if _belongs(path, folder.name, checkouts))


def subagents_of(transcript: Path) -> list[Path]:
    return sorted((transcript.with_suffix("") / "subagents").rglob("agent-*.jsonl"))


def subagent(transcript: Path) -> Subagent:
    """What the file beside a subagent's transcript says of it. Older clients wrote none."""
    try:
        return msgspec.json.decode(transcript.with_suffix(".meta.json").read_bytes(), type=Subagent)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return Subagent()


def _belongs(transcript: Path, folder: str, checkouts: Sequence[Path]) -> bool:
    """`app-2`, `app/2` and `app.2` share a folder, so the path inside the transcript decides."""
    cwd = _first_cwd(transcript)
    if cwd is None or folder_name(cwd) != folder[:_NAME_LIMIT]:  # the folder was renamed after a move
        return folder in map(folder_name, checkouts)
    for place in (cwd, *cwd.parents):
        if place in checkouts:
            return True
        if os.path.exists(place / ".git"):  # another repository, perhaps inside ours
            break
    return False


def _first_cwd(transcript: Path) -> Path | None:
    try:
        with transcript.open("rb") as file:
            lines = map(parse, islice(file, _OPENING_LINES))
            return next((Path(line.cwd) for line in lines if line and line.cwd), None)
    except OSError:
        return None


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0
