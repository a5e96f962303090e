"""ZIP archives. The archive is one document, and the name of each file in it is part of the place."""

import io
import lzma
import zipfile
import zlib
from pathlib import PurePosixPath

from launcher.evidence.document import Document
from launcher.evidence.errors import MAX_FILE_BYTES, TOO_LARGE, OverLimit, Unreadable
from launcher.evidence.litter import is_litter
from launcher.evidence.readers import parse, reader_for
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.job import Job
from launcher.evidence.readers.text import decode

_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800  # flags of a member
_ZIPPED = ("archive", "office.word", "office.workbook", "office.slides", "office.odt")  # readers
_DAMAGED = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    NotImplementedError,
    EOFError,
    OSError,
    ValueError,
)


def read(data: bytes, draft: Draft) -> None:
    if not draft.job.has_unpacked:
        _count_all(data, Draft(draft.name, depth=draft.depth))
    archive = open_zip(data, draft.job)
    members = [member for member in archive.infolist() if not member.is_dir()]
    for name, member in zip(_names(members), members, strict=True):
        if not any(map(is_litter, PurePosixPath(name).parts)):
            draft.include(_member(archive, member, name, draft))
    if not draft.size and not draft.gaps:
        draft.gaps.append("an archive with no text in it")


def open_zip(data: bytes, job: Job) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    members = archive.infolist()
    # zipfile never gives more than a member declares, so this sum can be trusted.
    job.unpack(len(members), sum(member.file_size for member in members))
    return archive


def _count_all(data: bytes, scratch: Draft) -> None:
    """Open the archives within one, and read nothing, so that one past the limits is refused at once."""
    archive = open_zip(data, scratch.job)
    for member in archive.infolist():
        path = PurePosixPath(member.filename)
        if reader_for(path.suffix.lower()) in _ZIPPED and not any(map(is_litter, path.parts)):
            inner = scratch.inner(member.filename)
            try:
                _count_all(_unpacked(archive, member), inner)
            except OverLimit:
                raise
            except (Unreadable, *_DAMAGED):  # it is named when it is read
                continue


def _names(members: list[zipfile.ZipInfo]) -> list[str]:
    """Windows writes names in the encoding of its region, and zipfile takes that for DOS's."""
    unmarked = [member for member in members if not member.flag_bits & _NAMED_IN_UTF8]
    listing = b"\n".join(
        member.filename.encode("cp437", "replace").replace(b"\n", b" ") for member in unmarked
    )
    decoded = dict(zip(unmarked, decode(listing).split("\n"), strict=False))
    return [decoded.get(member, member.filename).replace("\\", "/") for member in members]


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str, draft: Draft) -> Document:
    try:
        content = _unpacked(archive, member)
    except Unreadable as error:
        return Document(name, unreadable=str(error))
    return parse(draft.inner(name), content, PurePosixPath(name).suffix)


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & _ENCRYPTED:
        raise Unreadable("encrypted; unpack it with its password")
    if member.file_size > MAX_FILE_BYTES:
        raise Unreadable(TOO_LARGE)
    try:
        with archive.open(member) as file:
            return file.read(member.file_size)
    except _DAMAGED as error:
        raise Unreadable(f"cannot be unpacked ({error})") from error
