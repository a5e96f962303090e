"""`launch cluster`"""

import os
import re
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

import click

from launcher.terminal import plain

_directory = click.argument("dir", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))


@click.group()
def cluster() -> None:
    """Run batches on several machines."""


@cluster.command()
@_directory
@click.option("--address", required=True, metavar="HOST:PORT", help="Where the scheduler listens.")
def init(dir: Path, address: str) -> None:
    """Write the address and certificates into DIR."""
    from launcher.cluster.folder import Address, Folder

    Folder.create(dir, Address.parse(address))
    click.echo(
        plain(f"Wrote {dir}. Copy it to each machine. Whoever has it can run commands on all of them.")
    )


@cluster.command()
@_directory
def serve(dir: Path) -> None:
    """Run the scheduler."""
    from launcher.cluster.folder import Folder

    folder = Folder.open(dir)
    from launcher.cluster import scheduler

    _run_until_signal(scheduler.serve(folder))


@cluster.command()
@_directory
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Default: one per core.")
@click.option("--name", help="Default: the host's.")
def join(dir: Path, jobs: int | None, name: str | None) -> None:
    """Add this machine."""
    import socket

    from launcher.cluster.folder import Folder

    name = socket.gethostname().partition(".")[0] if name is None else name
    if not re.fullmatch(r"\w[\w.-]{0,62}", name):
        raise click.UsageError(
            f"{name!r} cannot name a machine. Give a --name of letters, digits, . _ and -."
        )
    folder = Folder.open(dir)
    from launcher.cluster import worker

    _run_until_signal(worker.join(folder, name, jobs or os.cpu_count() or 1))


@cluster.command()
@_directory
def status(dir: Path) -> int:
    """List the machines. Exit 1 unless all can work."""
    import asyncio

    from launcher.cluster.folder import Folder

    folder = Folder.open(dir)
    from launcher.cluster.status import as_text, reports

    found = asyncio.run(reports(folder))
    click.echo(plain(as_text(folder, found)))
    return 0 if found and not any(report.problems for report in found) else 1


def _run_until_signal(work: Coroutine[Any, Any, None]) -> None:
    import asyncio

    from launcher.cli.signals import until_signal

    asyncio.run(until_signal(work))
