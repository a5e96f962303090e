"""A worktree's contents on disk. While there is no record, the worktree counts as half made."""

import json
from pathlib import Path

from launcher.repo.files import remove, stamp, status, write_whole
from launcher.worktrees.contents import Contents
from launcher.worktrees.inventory import Inventory, let_clock_tick


class Record:
    """It outlasts a lease, so that a large file is parsed again only after another launcher's use."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._known: Contents | None = None
        self._stamp = 0

    def read(self) -> Contents | None:
        if (now := stamp(status(self._path))) != self._stamp:
            self._known, self._stamp = self._parse(), now
        return self._known

    def write(self, contents: Contents) -> None:
        write_whole(self._path, json.dumps(vars(contents) | {"inventory": vars(contents.inventory)}).encode())
        let_clock_tick(self._path)
        self._known, self._stamp = contents, stamp(status(self._path))

    def remove(self) -> None:
        remove(self._path)

    def _parse(self) -> Contents | None:
        try:
            fields = json.loads(self._path.read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        if "supplies" in fields:  # as release 0.1 called them
            fields["extras"] = fields.pop("supplies")
        return Contents(**fields | {"inventory": Inventory(**fields["inventory"])})
