"""Turn a file into a document. One module per format, each with `read(data, draft)`."""

import stat
from importlib import import_module
from pathlib import Path, PurePosixPath

from launcher.evidence.document import Document
from launcher.evidence.errors import MAX_FILE_BYTES, MEGABYTE, Unreadable
from launcher.evidence.readers.draft import Draft

# Imported on demand: the libraries behind them take longer to load than most runs take.
_READERS = {
    "pdf": ".pdf",
    "word": ".docx .docm .dotx",
    "workbook": ".xlsx .xlsm .xltx",
    "delimited": ".csv .tsv",
    "html": ".html .htm .xhtml",
    "mail": ".eml .mht .mhtml",
    "markdown": ".md .markdown .mdx",
}
_ADVICE = {
    "save it as DOCX or PDF": ".doc .rtf .odt .wps .pages",
    "save it as XLSX": ".xls .xlsb .ods .numbers",
    "save it as PDF": ".ppt .pptx .odp .epub .ofd",
    "save it as EML": ".msg .pst .mbox",
    "unpack it": ".zip .rar .7z .tar .gz",
    "an image needs text recognition (OCR) first": ".png .jpg .jpeg .gif .tif .tiff .bmp .heic .webp",
}


def read_document(path: Path, name: str | None = None) -> Document:
    """Read one file, which is named `name` or else by its file name. A failure is in `unreadable`."""
    name = name or path.name
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            return Document(name, unreadable="not a regular file, or a folder that cannot be entered")
        if status.st_size > MAX_FILE_BYTES:
            return Document(name, unreadable=f"larger than {MAX_FILE_BYTES // MEGABYTE} MB; split it")
        return parse(Draft(name), path.read_bytes(), PurePosixPath(name).suffix or path.suffix)
    except OSError as error:
        return Document(name, unreadable=error.strerror or str(error))


def text_document(name: str, text: str) -> Document:
    """A document of exactly this text, with lines for places."""
    draft = Draft(name)
    draft.lines(text)
    return draft.finish()


def parse(draft: Draft, data: bytes, suffix: str) -> Document:
    suffix = ".pdf" if data.startswith(b"%PDF-") else suffix.lower()
    if advice := _lookup(_ADVICE, suffix):
        return Document(draft.name, unreadable=f"{suffix} files are not read; {advice}")
    reader = import_module(f"{__name__}.{_lookup(_READERS, suffix) or 'text'}")
    try:
        reader.read(data, draft)
    except Unreadable as error:
        return Document(draft.name, unreadable=str(error))
    except Exception as error:  # parsers raise almost anything on a damaged file
        return Document(draft.name, unreadable=f"damaged, or not a {suffix or 'text'} file ({error})")
    return draft.finish()


def _lookup(table: dict[str, str], suffix: str) -> str | None:
    return next((value for value, suffixes in table.items() if suffix in suffixes.split()), None)
