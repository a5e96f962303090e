"""Turn the bytes of a file into a document. One module per format, each with `read(data, draft)`."""

from collections.abc import Iterable
from importlib import import_module

from launcher.evidence.document import Document
from launcher.evidence.errors import OverLimit, Unreadable
from launcher.evidence.readers.draft import Draft

# Imported on demand: the libraries behind them take longer to load than most runs take.
_READERS = {
    "pdf": ".pdf",
    "office.word": ".docx .docm .dotx",
    "office.workbook": ".xlsx .xlsm .xltx",
    "office.slides": ".pptx .pptm .ppsx",
    "office.old_word": ".doc .dot",
    "office.old_workbook": ".xls",
    "office.odt": ".odt",
    "office.rtf": ".rtf",
    "delimited": ".csv .tsv",
    "html": ".html .htm .xhtml",
    "mail": ".eml .mht .mhtml",
    "outlook": ".msg",
    "markdown": ".md .markdown .mdx",
    "archive": ".zip",
    "image": ".png .jpg .jpeg .gif .tif .tiff .bmp .webp",
}
_ADVICE = {
    "save it as DOCX or PDF": ".wps .pages",
    "save it as XLSX": ".xlsb .ods .numbers",
    "save it as PDF": ".ppt .odp .epub .ofd",
    "save it as EML": ".pst .mbox",
    "unpack it": ".rar .7z .tar .gz",
    "save it as PNG or JPEG": ".heic .emf .wmf",
}
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # what Office writes for a password, and wrote before 2007


def parse(draft: Draft, data: bytes, suffix: str) -> Document:
    suffix = true_suffix(data, suffix)
    if advice := _lookup(_ADVICE, suffix):
        return Document(draft.name, unreadable=f"{suffix} files are not read; {advice}")
    reader = import_module(f"{__name__}.{reader_for(suffix)}")
    try:
        reader.read(data, draft)
    except OverLimit as error:
        if draft.depth:
            raise
        return Document(draft.name, unreadable=str(error))
    except Unreadable as error:
        return Document(draft.name, unreadable=str(error))
    except MemoryError:
        raise
    except Exception as error:  # parsers raise almost anything on a damaged file
        return Document(draft.name, unreadable=f"damaged, or not a {suffix or 'text'} file ({error})")
    return draft.finish()


def include_pictures(pictures: Iterable[bytes], place: str, draft: Draft) -> None:
    """Add the text of the pictures that a document shows, or name them as unread."""
    for number, picture in enumerate(pictures, 1):
        draft.include(parse(draft.inner(f"{place}picture {number}"), picture, ".png"))


def true_suffix(data: bytes, suffix: str) -> str:
    """Many programs export text, a web page or a newer format under the name .doc or .xls."""
    suffix = suffix.lower()
    if data.startswith(b"%PDF-"):
        return ".pdf"
    if suffix not in (".doc", ".xls") or data.startswith(COMPOUND_FILE):
        return suffix
    opening = data[:100].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    kinds = {b"pk": f"{suffix}x", b"{\\rtf": ".rtf", b"<": ".html", b"mime-version": ".mht"}
    otherwise = ".tsv" if suffix == ".xls" else suffix
    return next((kind for start, kind in kinds.items() if opening.startswith(start)), otherwise)


def reader_for(suffix: str) -> str:
    return _lookup(_READERS, suffix) or "text"


def _lookup(table: dict[str, str], suffix: str) -> str | None:
    return next((value for value, suffixes in table.items() if suffix in suffixes.split()), None)
