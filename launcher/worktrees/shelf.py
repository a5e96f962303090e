"""Where a worktree's copy of a warm build lies during a reset, so that only changes are copied again."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from launcher.repo.files import behind_link, is_folder, remove, write_whole
from launcher.worktrees.inventory import let_clock_tick
from launcher.worktrees.layout import Layout


class Shelf:
    def __init__(self, layout: Layout) -> None:
        self._slot = layout.slot
        self._folder = layout.records / "shelf"

    def put_away(self) -> None:
        record = self._folder / "in-use.json"
        if not record.exists():
            return
        for name in json.loads(record.read_bytes()):
            if not behind_link(self._slot, name) and is_folder(self._slot / name):
                remove(self._folder / flat_name(name))
                os.chmod(self._slot / name, 0o755)
                with suppress(PermissionError):  # then the reset removes it
                    os.rename(self._slot / name, self._folder / flat_name(name))
        record.unlink()

    def take(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):
            os.rename(self._folder / flat_name(str(path.relative_to(self._slot))), path)

    def read_stamps(self) -> dict[str, int]:
        try:
            stamps: dict[str, int] = json.loads((self._folder / "stamps.json").read_bytes())
        except FileNotFoundError:
            return {}
        return stamps

    def record(self, in_use: list[Path], stamps: dict[str, int]) -> None:
        self._folder.mkdir(exist_ok=True)
        names = [str(path.relative_to(self._slot)) for path in in_use]
        write_whole(self._folder / "in-use.json", json.dumps(names).encode())
        write_whole(self._folder / "stamps.json", json.dumps(stamps).encode())
        let_clock_tick(self._folder / "stamps.json")


def flat_name(path: str) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:20]
