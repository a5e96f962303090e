"""E-mail, with its attachments."""

import codecs
import re
from email import message_from_bytes, policy
from email.errors import CloseBoundaryNotFoundDefect, StartBoundaryNotFoundDefect
from email.message import Message
from mimetypes import guess_extension
from pathlib import PurePosixPath

from launcher.evidence.document import Document
from launcher.evidence.errors import MAX_NESTING, Unreadable
from launcher.evidence.readers import html, parse
from launcher.evidence.readers.draft import Draft

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_BODIES = {"text/plain": "body", "text/html": "HTML body"}
_LARGEST_LOGO = 40_000  # bytes; a larger picture may be a screenshot of something that matters
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
# Mail programs declare these, and then use characters that only the larger set has.
_SUPERSETS = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "iso-8859-1": "cp1252",
    "x-gbk": "gb18030",
    "us-ascii": "utf-8",
}


def read(data: bytes, draft: Draft) -> None:
    message = message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=policy.default)
    if not message.keys():
        raise Unreadable("not an e-mail: it has no headers")
    _write(message, draft)


def _write(message: Message, draft: Draft) -> None:
    if draft.depth > MAX_NESTING:
        raise Unreadable(f"messages within messages, more than {MAX_NESTING} deep")
    if message.get_content_type() in _ENCRYPTED:
        raise Unreadable("an encrypted or sealed message; save it decrypted")
    for header in _HEADERS:
        for content in message.get_all(header, ()):
            draft.at(f"header {header}")
            draft.write(f"{header}: {content}\n\n")
    cut_short = CloseBoundaryNotFoundDefect | StartBoundaryNotFoundDefect
    if any(isinstance(defect, cut_short) for defect in message.defects):
        draft.gaps.append("the message is cut short")
    for part in _parts(message, draft.depth + 1):
        draft.include(part)


def _parts(message: Message, depth: int) -> list[Document]:
    if message.get_content_maintype() != "multipart":
        return [] if _is_decoration(message) else [_read_part(message, depth)]
    parts = [part for inner in _inner(message) for part in _parts(inner, depth)]
    if message.get_content_subtype() == "alternative":  # plain text and HTML mostly say the same
        return list({part.folded or part.name: part for part in parts}.values())
    return parts


def _inner(message: Message) -> list[Message]:
    return [part for part in message.get_payload() if isinstance(part, Message)]


def _is_decoration(part: Message) -> bool:
    """A logo within the body, or a digital signature."""
    is_inline = "Content-ID" in part and part.get_content_disposition() != "attachment"
    is_logo = is_inline and part.get_content_maintype() == "image" and len(part.get_payload()) < _LARGEST_LOGO
    return is_logo or part.get_content_subtype().endswith("-signature")


def _read_part(part: Message, depth: int) -> Document:
    kind, file_name = part.get_content_type(), part.get_filename()
    is_body = kind in _BODIES and not file_name
    draft = Draft(_BODIES[kind] if is_body else f"attachment {file_name or kind}", depth)
    if part.is_multipart():  # a forwarded message
        for inner in _inner(part):
            _write(inner, draft)
        return draft.finish()
    payload = part.get_payload(decode=True)
    data = payload if isinstance(payload, bytes) else b""
    if not is_body or not (charset := part.get_content_charset()):
        return parse(draft, data, PurePosixPath(file_name or "").suffix or guess_extension(kind) or "")
    try:
        body = data.decode(_SUPERSETS.get(charset, charset)).replace("\r\n", "\n")
    except (LookupError, UnicodeError):
        return Document(draft.name, unreadable=f"not in the encoding that it declares, {charset}")
    if str(part.get_param("delsp")).lower() == "yes":  # the sender broke lines anywhere, and added a space
        body = re.sub(r"(?<!^--) \n(?!>)", "", body, flags=re.M)
    if kind == "text/html":
        html.write(body, draft)
    else:
        draft.lines(body)
    return draft.finish()
