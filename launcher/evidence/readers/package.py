"""The ZIP package around a Word or Excel file."""

import io
import zipfile

from launcher.evidence.errors import MAX_UNPACKED_BYTES, MEGABYTE, Unreadable

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # what Office writes for a password, and wrote before 2007


def open_package(data: bytes) -> zipfile.ZipFile:
    if data.startswith(_COMPOUND_FILE):
        raise Unreadable("encrypted, or in Office's old format; save it as DOCX or XLSX with no password")
    package = zipfile.ZipFile(io.BytesIO(data))
    # zipfile never unpacks more than a member declares, so this sum can be trusted.
    if sum(member.file_size for member in package.infolist()) > MAX_UNPACKED_BYTES:
        raise Unreadable(f"unpacks to more than {MAX_UNPACKED_BYTES // MEGABYTE} MB; split it")
    return package
