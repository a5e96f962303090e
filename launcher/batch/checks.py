"""Run a check, or the repository's `setup`, with a time limit and bounded output."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from launcher.sandbox import Command
from launcher.session.process import spawn
from launcher.session.runtime import Runtime
from launcher.wording import tail

KEPT_HEAD_BYTES = 10_000
KEPT_TAIL_BYTES = 90_000
TIMED_OUT = 124  # as timeout(1) has it


@dataclass(frozen=True)
class Result:
    command: str
    exit_code: int
    output: str

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def summary(self) -> str:
        return f"`{self.command}` " + (
            "timed out" if self.exit_code == TIMED_OUT else f"exited {self.exit_code}"
        )

    @property
    def evidence(self) -> str:
        return f"{self.summary}:\n\n{tail(self.output)}".strip()


async def run(runtime: Runtime, name: str, command: Command, cwd: Path, minutes: float) -> Result:
    output = _Output()
    async with spawn(runtime, command.argv, command.env, cwd) as child:
        child.input.close()
        reading = asyncio.create_task(output.read(child.output))
        try:
            exit_code = await asyncio.wait_for(child.process.wait(), minutes * 60)
        except TimeoutError:
            exit_code = TIMED_OUT
            output.add(f"\n[stopped at the time limit of {minutes:g} minutes]".encode())
        await child.end()
        await asyncio.wait([reading], timeout=1)  # with no sandbox, a daemon may still hold the pipe
    return Result(name, exit_code, output.text())


class _Output:
    def __init__(self) -> None:
        self._kept = bytearray()
        self._dropped = 0

    async def read(self, stream: asyncio.StreamReader) -> None:
        while chunk := await stream.read(2**16):
            self.add(chunk)

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        excess = max(len(self._kept) - KEPT_HEAD_BYTES - KEPT_TAIL_BYTES, 0)
        del self._kept[KEPT_HEAD_BYTES : KEPT_HEAD_BYTES + excess]
        self._dropped += excess

    def text(self) -> str:
        gap = f"\n[{self._dropped:,} bytes cut]\n".encode() if self._dropped else b""
        return (self._kept[:KEPT_HEAD_BYTES] + gap + self._kept[KEPT_HEAD_BYTES:]).decode(errors="replace")
