"""Run a check, or the repository's `setup`, with a time limit and bounded output."""

import asyncio
import time
from asyncio.subprocess import Process
from pathlib import Path

from launcher.execute.output import Output
from launcher.execute.results import TIMED_OUT, CheckResult, CouldNotRun, Failed, Obstacle, Passed
from launcher.sandbox import Command
from launcher.session.process import spawn
from launcher.session.runtime import Runtime

_TICK_SECONDS = 1
_SLEPT_SECONDS = 5
"""A tick that takes this much longer than it should shows that we were suspended."""


async def run_command(
    runtime: Runtime, name: str, command: Command, cwd: Path, minutes: float
) -> CheckResult:
    """`name` is the command as the user wrote it."""
    output = Output()
    async with spawn(runtime, command.argv, command.env, cwd) as child:
        child.input.close()
        reading = asyncio.create_task(_copy(child.output, output))
        slept = await _wait(child.process, minutes * 60)
        exit_code = child.process.returncode
        await child.end()
        await asyncio.wait([reading], timeout=1)  # with no sandbox, a daemon may still hold the pipe
    if exit_code == 0:
        return Passed(name, output.text(), output.count())
    if slept:
        return CouldNotRun(Obstacle.SUSPENDED, f"the machine was suspended while `{name}` ran")
    if exit_code is None:
        exit_code = TIMED_OUT
        output.add(f"\n[stopped at the time limit of {minutes:g} minutes]".encode())
    return Failed(name, exit_code, output.text(), output.count())


async def _copy(stream: asyncio.StreamReader, output: Output) -> None:
    while chunk := await stream.read(2**16):
        output.add(chunk)


async def _wait(process: Process, seconds: float) -> bool:
    """Wait for the process, for at most `seconds` of waking time. Returns whether we slept meanwhile."""
    ended = asyncio.ensure_future(process.wait())
    slept = False
    while seconds > 0 and not ended.done():
        tick, began = min(seconds, _TICK_SECONDS), time.time()
        await asyncio.wait([ended], timeout=tick)
        slept = slept or time.time() - began > tick + _SLEPT_SECONDS
        seconds -= tick
    return slept
