"""Send commits over a link, and take them at its other end. Both directions work alike."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

from launcher.cluster import bundles, lfs
from launcher.cluster.link import Link
from launcher.cluster.project import Clone
from launcher.session.process import in_thread


class Receiver:
    """`clone` is a `Clone`'s path."""

    root: Path
    """The checkout's."""

    def __init__(self) -> None:
        self._inbox = bundles.Inbox()

    async def take_bundle(self, clone: str, piece: bundles.Piece) -> None:
        await self._inbox.take(piece, partial(bundles.unpack, self.root / clone))

    async def lacking_lfs(self, clone: str, oids: list[str]) -> list[str]:
        return await in_thread(lfs.lacking, self.root / clone, oids)

    async def take_lfs(self, clone: str, piece: bundles.Piece) -> None:
        await self._inbox.take(piece, partial(lfs.store, self.root / clone, piece.name))


async def send(
    link: Link,
    root: Path,
    clone: Clone,
    commits: Collection[str],
    held: Collection[str],
    refs: Collection[str] = (),
) -> None:
    """Send all that is needed to check out `commits`, and the history of `refs`, less what `held` has."""

    async def deliver_bundle(piece: bundles.Piece) -> None:
        await link.call(Receiver.take_bundle, clone.path, piece)

    async def ask_lacking(oids: list[str]) -> list[str]:
        return await link.call(Receiver.lacking_lfs, clone.path, oids)

    async def deliver_lfs(piece: bundles.Piece) -> None:
        await link.call(Receiver.take_lfs, clone.path, piece)

    await bundles.send(root / clone.path, {*commits, *refs}, held, deliver_bundle, clone.shallow)
    if clone.uses_lfs:
        await lfs.send(root / clone.path, commits, ask_lacking, deliver_lfs)
