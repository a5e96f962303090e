"""Commits travel as bundles: a thin pack of the objects that the other side lacks.

It is the body of a `git bundle` without the header, which would need a ref for each commit, refuse to be
empty, and not be accepted from a shallow clone.
"""

import subprocess
from collections.abc import Awaitable, Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from uuid import uuid4

from launcher.repo.git import GitError, require_room
from launcher.session.process import in_thread

PIECE_BYTES = 2**20
_COUNT = slice(8, 12)
"""Where a pack says how many objects it holds."""
_KEPT_AS_A_PACK = 100
"""Objects; as in `git fetch`, so that a batch does not leave a pack for each commit."""


@dataclass(frozen=True)
class Piece:
    transfer: str
    name: str
    content: bytes
    is_last: bool


Deliver = Callable[[Piece], Awaitable[None]]


async def send(
    folder: Path,
    wanted: Collection[str],
    held: Collection[str],
    deliver: Deliver,
    shallow: Collection[str] = (),
) -> None:
    """Send what `wanted` adds to `held`, from the repository in `folder`. History ends at `shallow`."""
    with TemporaryFile() as file:
        await in_thread(_pack, folder, wanted, held, shallow, file)
        file.seek(0)
        await send_file("bundle", file, deliver)


async def send_file(name: str, file: IO[bytes], deliver: Deliver) -> None:
    transfer, is_last = uuid4().hex, False
    while not is_last:
        content = file.read(PIECE_BYTES)
        is_last = len(content) < PIECE_BYTES
        await deliver(Piece(transfer, name, content, is_last))


class Inbox:
    """The files that are arriving. Nothing of one is in the repository before all of it is here."""

    def __init__(self) -> None:
        self._files: dict[str, IO[bytes]] = {}

    async def take(self, piece: Piece, store: Callable[[IO[bytes]], None]) -> None:
        if piece.transfer not in self._files:
            self._files[piece.transfer] = TemporaryFile()  # noqa: SIM115 (the last piece closes it)
        self._files[piece.transfer].write(piece.content)
        if piece.is_last:
            with self._files.pop(piece.transfer) as file:
                file.seek(0)
                await in_thread(store, file)


def _pack(
    folder: Path, wanted: Collection[str], held: Collection[str], shallow: Collection[str], file: IO[bytes]
) -> None:
    lines = [f"--shallow {commit}" for commit in shallow]
    lines += [*wanted, *(f"^{name}" for name in _known(folder, held))]
    _git(folder, ("pack-objects", "--revs", "--thin", "--delta-base-offset", "--stdout", "-q"), lines, file)


def _known(folder: Path, names: Collection[str]) -> list[str]:
    """git refuses to leave out a commit that it has never seen, or has pruned since."""
    # Without `--missing`, a partial clone would ask its remote for such a commit.
    question = ("rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
    return _git(folder, question, names).split() if names else []


def unpack(folder: Path, file: IO[bytes]) -> None:
    objects = int.from_bytes(file.read(_COUNT.stop)[_COUNT])
    command = (
        ("unpack-objects", "-q") if objects < _KEPT_AS_A_PACK else ("index-pack", "--stdin", "--fix-thin")
    )
    with open(file.fileno(), "rb", buffering=0, closefd=False) as unbuffered:
        unbuffered.seek(0)
        _run(folder, command, stdin=unbuffered, stdout=subprocess.DEVNULL)


def _git(folder: Path, args: tuple[str, ...], lines: Iterable[str], output: IO[bytes] | None = None) -> str:
    given = "".join(f"{line}\n" for line in lines).encode()
    return _run(folder, args, given=given, stdout=output or subprocess.PIPE).decode()


def _run(
    folder: Path,
    args: tuple[str, ...],
    *,
    stdout: IO[bytes] | int,
    stdin: IO[bytes] | None = None,
    given: bytes | None = None,
) -> bytes:
    """Not through `Git`, which would hold a whole history in memory. None of these commands runs a hook."""
    done = subprocess.run(
        ["git", *args],
        cwd=folder,
        input=given,
        stdin=stdin,
        stdout=stdout,
        stderr=subprocess.PIPE,
        start_new_session=True,  # Ctrl-C must not cut short the saving that it sets off
    )
    if done.returncode:
        require_room(folder)
        raise GitError(f"git {args[0]} failed in {folder}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout or b""
