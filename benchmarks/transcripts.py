"""Seeded transcripts in the client's format, for measuring `launch audit --import`.

The shapes follow what Claude Code 2.1.358 writes: a line per content block that repeats the usage, tool
results stored twice, bookkeeping lines, and background subagents that report with task notifications.
"""

import json
import random
from datetime import UTC, datetime
from pathlib import Path
from uuid import UUID

from launcher.client.options import Json
from launcher.client.transcript_files import folder_name

_CODE = 'def parse(self, path):\n    if value is None:\n        return error("text")  # 測試 → 修正\n'
_SUBAGENTS = {"general-purpose": "claude-sonnet-4-5-20250929", "Explore": "claude-haiku-4-5-20251001"}


def write_transcripts(home: Path, checkout: Path, megabytes: int) -> None:
    """Write a little over `megabytes` under `home`, as sessions that ran in `checkout`."""
    folder = home / ".claude" / "projects" / folder_name(checkout)
    history = _History(checkout)
    while history.written < megabytes * 1_000_000:
        history.session(folder)


class _History:
    def __init__(self, checkout: Path) -> None:
        self.random = random.Random(4)
        self.checkout = checkout
        self.now = datetime(2026, 9, 1, tzinfo=UTC).timestamp()
        self.written = 0
        self._prose = " ".join(self.random.choices(_CODE.split(" "), k=100_000))

    def session(self, folder: Path) -> None:
        lead = _Transcript(self, self.uuid(), "claude-opus-4-6")
        for _ in range(self.random.randint(1, 6)):
            lead.turn(self.text(200), steps=self.random.randint(1, 25))
            agents = [self.uuid().replace("-", "")[:17] for _ in range(self.random.choice([0, 0, 0, 1, 4]))]
            dispatched = self.now
            for agent in agents:
                self.now = dispatched
                role, model = self.random.choice(list(_SUBAGENTS.items()))
                subagent = _Transcript(self, lead.session, model, agent)
                subagent.turn(self.text(1200), steps=self.random.randint(3, 30))
                path = folder / lead.session / "subagents" / f"agent-{agent}.jsonl"
                subagent.save(path)
                path.with_suffix(".meta.json").write_text(json.dumps({"agentType": role}))
            for agent in agents:
                result = f"<task-id>{agent}</task-id>\n<result>{self.text(1500)}</result>"
                lead.turn(f"<task-notification>\n{result}\n</task-notification>", steps=0)
        lead.save(folder / f"{lead.session}.jsonl")
        self.now += self.random.uniform(600, 20_000)

    def uuid(self) -> str:
        return str(UUID(int=self.random.getrandbits(128), version=4))

    def text(self, typical: int) -> str:
        """Mostly near `typical` characters, and now and then many times that."""
        start = self.random.randrange(len(self._prose) // 2)
        return self._prose[start : start + min(int(typical * self.random.lognormvariate(0, 1.1)), 50_000) + 1]


class _Transcript:
    def __init__(self, history: _History, session: str, model: str, agent: str | None = None) -> None:
        self.history, self.session, self.model, self.agent = history, session, model, agent
        self.lines: list[Json] = []
        self.context = 12_000

    def turn(self, prompt: str, steps: int) -> None:
        history = self.history
        self._line("user", message={"role": "user", "content": prompt})
        self._line("attachment", attachment={"type": "skill_listing", "content": history.text(3000)})
        for _ in range(steps):
            call = f"toolu_{history.uuid()}"
            thought = {"type": "thinking", "thinking": history.text(300), "signature": "x" * 400}
            use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": history.text(150)}}
            self._answer(thought, use)
            output = history.text(1500)
            result = {"type": "tool_result", "tool_use_id": call, "content": output}
            message = {"role": "user", "content": [result]}
            self._line("user", message=message, toolUseResult={"stdout": output, "stderr": ""})
        self._answer({"type": "text", "text": history.text(600)})
        self.lines.append({"type": "last-prompt", "lastPrompt": prompt[:200], "sessionId": self.session})

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = (json.dumps(line, ensure_ascii=False, separators=(",", ":")) + "\n" for line in self.lines)
        self.history.written += path.write_bytes("".join(lines).encode())

    def _answer(self, *blocks: Json) -> None:
        rng, key = self.history.random, self.history.uuid().replace("-", "")
        added = rng.randint(100, 2500)
        usage = {
            "input_tokens": rng.randint(1, 20),
            "cache_creation_input_tokens": added,
            "cache_read_input_tokens": self.context,
            "output_tokens": rng.randint(20, 1200),
            "service_tier": "standard",
            "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": added},
        }
        self.context += added
        for block in blocks:
            message = {"id": f"msg_{key}", "role": "assistant", "model": self.model, "content": [block]}
            self._line("assistant", message=message | {"usage": usage}, requestId=f"req_{key}", effort="high")

    def _line(self, kind: str, **fields: object) -> None:
        history = self.history
        history.now += history.random.uniform(0.1, 6)
        time = datetime.fromtimestamp(history.now, UTC).isoformat(timespec="milliseconds")
        self.lines.append(
            {
                "parentUuid": self.lines[-1].get("uuid") if self.lines else None,
                "isSidechain": bool(self.agent),
                **({"agentId": self.agent} if self.agent else {}),
                "type": kind,
                **fields,
                "uuid": history.uuid(),
                "timestamp": time.replace("+00:00", "Z"),
                "entrypoint": "cli",
                "cwd": str(history.checkout),
                "sessionId": self.session,
                "version": "2.1.358",
                "gitBranch": "main",
            }
        )
