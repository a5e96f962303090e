"""Stop foreground work on Ctrl-C, a termination or a hang-up, and let it put itself away."""

import asyncio
import signal
from collections.abc import Awaitable

from launcher.errors import LaunchError


async def until_signal(work: Awaitable[None]) -> int | None:
    """Returns the signal that stopped the work, once the work has put itself away."""
    task, received = asyncio.ensure_future(work), []

    def stop(signum: int) -> None:
        received.append(signum)
        task.cancel()

    for signum in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(signum) is not signal.SIG_IGN or signum != signal.SIGHUP:  # nohup
            asyncio.get_running_loop().add_signal_handler(signum, stop, signum)
    try:
        await task
    except (asyncio.CancelledError, LaunchError):  # Ctrl-C reaches any git that is running, too
        if not received:
            raise
    return received[0] if received else None
