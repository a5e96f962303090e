"""What is shared by the reading of one file and of all the files within it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from launcher.evidence.errors import MAX_FILES, MAX_UNPACKED_BYTES, MEGABYTE, OverLimit


@dataclass
class Job:
    folder: Path | None = None
    """Where the file lies, and so where a saved web page has its style sheets."""
    cache: Path | None = None
    """The folder in which recognised text is kept."""
    report: Callable[[int, int], None] | None = None
    """Told the `progress` before each picture is recognised, which takes seconds."""
    progress: tuple[int, int] = (1, 1)
    """The page or picture in hand, and how many there are."""
    _files: int = 0
    _bytes: int = 0

    @property
    def has_unpacked(self) -> bool:
        return self._files > 0

    def unpack(self, files: int, size: int) -> None:
        """Count what an archive holds, before any of it is unpacked. Archives within it count too."""
        self._files += files
        self._bytes += size
        if self._files > MAX_FILES:
            raise OverLimit(f"holds more than {MAX_FILES:,} files; split it")
        if self._bytes > MAX_UNPACKED_BYTES:
            raise OverLimit(f"unpacks to more than {MAX_UNPACKED_BYTES // MEGABYTE} MB; split it")
