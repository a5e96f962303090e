"""A folder of sources."""

import copy
import os
import threading
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path, PurePosixPath

from launcher.evidence.document import Document
from launcher.evidence.errors import MAX_FILES, EvidenceError
from launcher.evidence.finding import Hits, search
from launcher.evidence.litter import is_litter
from launcher.evidence.matching import Quote, verify
from launcher.evidence.passages import Passage
from launcher.evidence.reading import read_document
from launcher.evidence.verdicts import Reason, Verdict
from launcher.evidence.workers import CORES


class Materials:
    """The files under a folder, named by relative path with `/`. Each is read once, when first needed."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise EvidenceError(f"{folder} is not a folder. Name the folder that holds the sources.")
        self.folder = folder.resolve()
        self._paths: dict[str, Path] = {}
        for path in _walk(self.folder):
            name = os.fsencode(path.relative_to(self.folder).as_posix()).decode(errors="backslashreplace")
            self._paths[name] = path
            if len(self._paths) > MAX_FILES:
                raise EvidenceError(f"{folder} holds more than {MAX_FILES:,} files. Name a smaller folder.")
        self._paths = dict(sorted(self._paths.items()))
        self._documents: dict[str, Document] = {}
        self._locks = {name: threading.Lock() for name in self._paths}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._paths)

    def __iter__(self) -> Iterator[Document]:
        self.read(self._paths)
        return map(self.document, self._paths)

    def read(self, names: Iterable[str]) -> None:
        """Read these files now, on all cores. A name that is no file's is passed over."""
        unread = [
            name for name in dict.fromkeys(names) if name in self._paths and name not in self._documents
        ]
        if len(unread) < 2:
            for name in unread:
                self.document(name)
            return
        from concurrent.futures import ThreadPoolExecutor  # slow to load

        pool = ThreadPoolExecutor(CORES)
        try:
            list(pool.map(self.document, unread))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def without(self, names: Iterable[str]) -> "Materials":
        """A view in which these files do not exist. It shares the documents that either one reads."""
        hidden = set(names)
        view = copy.copy(self)
        view._paths = {name: path for name, path in self._paths.items() if name not in hidden}
        return view

    def document(self, name: str) -> Document:
        """The document of that name, readable or not. Raises `EvidenceError` if there is none."""
        name = self._resolve(name)
        with self._locks[name]:
            if name not in self._documents:
                self._documents[name] = self._read(name)
            return self._documents[name]

    def problems(self) -> dict[str, str]:
        """Why all or part of a file cannot be read, by name. This reads every file."""
        return {document.name: document.problem for document in self if document.problem}

    def verify(self, source: str, quote: str) -> Verdict:
        """Is the quote in the named source? If not, and another file holds it, the verdict says which."""
        named = None
        try:
            named = self.document(source)
            verdict = verify(named, quote)
        except EvidenceError as error:
            verdict = Verdict(Reason.NO_SOURCE, str(error))
        if verdict.reason not in (Reason.NOT_FOUND, Reason.NO_SOURCE):
            return verdict
        sought = Quote(quote)
        others = (document for document in self if document is not named)
        held = next((passage for document in others for passage in sought.passages(document)), None)
        if not held:
            return verdict
        where = f"{held.source}, {held.place}"
        if verdict.reason is Reason.NO_SOURCE:
            return Verdict(Reason.NO_SOURCE, f"{verdict.message} The quote is in {where}.", nearest=held)
        return Verdict(Reason.WRONG_SOURCE, f"the quote is not in {source}, but in {where}", nearest=held)

    def search(self, query: str, *, source: str | None = None, offset: int = 0, limit: int = 20) -> Hits:
        """Search every file, in the order of their names, or only `source`, which must be readable."""
        documents = list(self) if source is None else [self.document(source)]
        if source is not None and documents[0].unreadable:
            raise EvidenceError(f"{source} cannot be searched: {documents[0].unreadable}.")
        return search(documents, query, offset=offset, limit=limit)

    def picture(self, source: str, page: int, mark: Passage | None = None, *, crop: bool = False) -> bytes:
        """A page of a PDF or an image file as a PNG. `crop` keeps only the strip around the `mark`."""
        from launcher.evidence.pictures import page_picture  # its libraries are slow to load

        document = self.document(source)
        if not document.pages:
            raise EvidenceError(f"{document.name} has no pages to show. Only PDF and image files do.")
        if not 1 <= page <= document.pages:
            raise EvidenceError(f"{document.name} has no page {page}: the last is {document.pages}.")
        words = document.regions.within(mark.start, mark.end) if mark else ()
        boxes = [box for number, box in words if number == page]
        return page_picture(self._paths[document.name].read_bytes(), page, boxes, crop)

    def _resolve(self, name: str) -> str:
        """Names are only ever looked up in the listing, so none can lead out of the folder."""
        if name in self._paths:
            return name
        wanted = _loosely(name)
        matches = [known for known in self._paths if _loosely(known) == wanted]
        if len(matches) != 1:
            raise EvidenceError(f"There is no source `{name}`. Give its path from the materials folder.")
        return matches[0]

    def _read(self, name: str) -> Document:
        target = _target(self._paths[name])
        if not target.is_relative_to(self.folder):
            return Document(name, unreadable="a link out of the materials folder; copy the file in")
        return read_document(target, name)


def _walk(folder: Path) -> Iterator[Path]:
    """Files, links, and the folders that cannot be listed: all that must be read or named as unreadable."""
    pending = [folder]
    while pending:
        current = pending.pop()
        try:
            with os.scandir(current) as entries:
                for entry in entries:
                    if is_litter(entry.name):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(Path(entry))
                    elif not (os.path.isdir(entry) and _target(Path(entry)).is_relative_to(folder)):
                        yield Path(entry)
        except OSError as error:
            if current == folder:
                raise EvidenceError(f"{folder} cannot be listed: {error.strerror}.") from error
            yield current


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop of links


@lru_cache(maxsize=2 * MAX_FILES)
def _loosely(name: str) -> str:
    """A name as another system may spell it: `./`, backslashes, letter case, composed accents."""
    return unicodedata.normalize("NFC", str(PurePosixPath(name.strip().replace("\\", "/")))).casefold()
