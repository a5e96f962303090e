"""The shell commands that a session ran, with their output, as its transcript has them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from glob import escape
from pathlib import Path

from launcher.client.options import Json
from launcher.client.transcript_files import projects_folder


@dataclass(frozen=True)
class ShellCommand:
    command: str
    output: str
    failed: bool


def commands_of(session: str) -> list[ShellCommand] | None:
    """None if this machine has no transcript of the session. The client deletes old ones."""
    transcript = next(projects_folder().glob(f"*/{escape(session)}.jsonl"), None)
    if transcript is None:
        return None
    asked: dict[str, str] = {}
    commands = []
    for block in _blocks(transcript):
        match block:
            case {"type": "tool_use", "name": "Bash", "id": id, "input": {"command": str(command)}}:
                asked[id] = command
            case {"type": "tool_result", "tool_use_id": id} if id in asked:
                output = _text(block.get("content", ""))
                commands.append(ShellCommand(asked.pop(id), output, bool(block.get("is_error"))))
    return commands


def _blocks(transcript: Path) -> Iterator[Json]:
    with transcript.open(encoding="utf-8", errors="replace") as lines:
        for line in lines:
            try:
                record = json.loads(line)
            except ValueError:  # the last line of a client that was killed
                continue
            match record:
                case {"type": "assistant" | "user", "message": {"content": list(blocks)}}:
                    yield from blocks


def _text(content: str | list[Json]) -> str:
    return content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)
