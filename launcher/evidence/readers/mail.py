"""E-mail, with its attachments."""

import codecs
import re
from email import message_from_bytes, policy
from email.errors import CloseBoundaryNotFoundDefect, StartBoundaryNotFoundDefect
from email.message import Message
from mimetypes import guess_extension
from pathlib import PurePosixPath

from launcher.evidence.document import Document
from launcher.evidence.errors import Unreadable
from launcher.evidence.readers import html, parse
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.text import decode

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_BODIES = {"text/plain": "body", "text/html": "HTML body"}
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
SEALED = "an encrypted or sealed message; save it decrypted"


def read(data: bytes, draft: Draft) -> None:
    message = message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=policy.default)
    if not message.keys():
        raise Unreadable("not an e-mail: it has no headers")
    _write(message, draft)


def write_header(header: str, content: str, draft: Draft) -> None:
    draft.at(f"header {header}")
    draft.write(f"{header}: {content}\n\n")


def _write(message: Message, draft: Draft) -> None:
    if message.get_content_type() in _ENCRYPTED:
        raise Unreadable(SEALED)
    for header in _HEADERS:
        for content in message.get_all(header, ()):
            write_header(header, content, draft)
    cut_short = CloseBoundaryNotFoundDefect | StartBoundaryNotFoundDefect
    if any(isinstance(defect, cut_short) for defect in message.defects):
        draft.gaps.append("the message is cut short")
    for part in _parts(message, draft):
        draft.include(part)


def _parts(message: Message, outer: Draft) -> list[Document]:
    if message.get_content_subtype().endswith("-signature"):
        return []
    if message.get_content_maintype() != "multipart":
        return [_read_part(message, outer)]
    parts = [part for inner in _inner(message) for part in _parts(inner, outer)]
    if message.get_content_subtype() != "alternative":
        return parts
    if any(part.struck for part in parts):  # the plain version cannot show what is struck out
        parts = [part for part in parts if part.name != _BODIES["text/plain"]]
    return list({part.folded or part.name: part for part in parts}.values())  # they mostly say the same


def _inner(message: Message) -> list[Message]:
    return [part for part in message.get_payload() if isinstance(part, Message)]


def _read_part(part: Message, outer: Draft) -> Document:
    kind, file_name = part.get_content_type(), part.get_filename()
    is_body = kind in _BODIES and not file_name
    draft = outer.inner(_BODIES[kind] if is_body else f"attachment {file_name or kind}")
    if part.is_multipart():  # a forwarded message
        for inner in _inner(part):
            _write(inner, draft)
        return draft.finish()
    payload = part.get_payload(decode=True)
    data = payload if isinstance(payload, bytes) else b""
    if not is_body or not (charset := part.get_content_charset()):
        return parse(draft, data, PurePosixPath(file_name or "").suffix or guess_extension(kind) or "")
    try:
        body = decode(data, charset)
    except (Unreadable, UnicodeError):
        return Document(draft.name, unreadable=f"not in the encoding that it declares, {charset}")
    if str(part.get_param("delsp")).lower() == "yes":  # the sender broke lines anywhere, and added a space
        body = re.sub(r"(?<!^--) \n(?!>)", "", body, flags=re.M)
    if kind == "text/html":
        html.write(body, draft)
    else:
        draft.lines(body)
    return draft.finish()
