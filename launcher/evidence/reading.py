"""Read one file."""

import os
import stat
from pathlib import Path, PurePosixPath

from launcher.evidence import workers
from launcher.evidence.document import Document
from launcher.evidence.errors import MAX_FILE_BYTES, MEGABYTE, TOO_LARGE
from launcher.evidence.readers import parse, reader_for, true_suffix
from launcher.evidence.readers.draft import Draft

# Such a file takes time and memory in proportion to its size, and is read sooner than a worker starts.
_PLAIN_READERS = ("text", "markdown", "delimited")
_LARGEST_PLAIN = 10 * MEGABYTE


def read_document(path: Path, name: str | None = None) -> Document:
    """Read one file, which is named `name` or else by its file name. A failure is in `unreadable`."""
    name = name or path.name
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            return Document(name, unreadable="not a regular file, or a folder that cannot be entered")
        if status.st_size > MAX_FILE_BYTES:
            return Document(name, unreadable=TOO_LARGE)
        data = path.read_bytes()
    except OSError as error:
        return Document(name, unreadable=error.strerror or str(error))
    suffix = true_suffix(data, PurePosixPath(name).suffix or path.suffix)
    if reader_for(suffix) in _PLAIN_READERS and len(data) < _LARGEST_PLAIN:
        return parse(Draft(name), data, suffix)
    return workers.read(workers.Request(name, data, suffix, path.resolve().parent, _cache()))


def text_document(name: str, text: str) -> Document:
    """A document of exactly this text, with lines for places."""
    draft = Draft(name)
    draft.lines(text)
    return draft.finish()


def _cache() -> Path:
    return (
        Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "launch" / "recognised"
    )
