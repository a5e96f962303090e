"""E-mail, with its attachments."""

from collections.abc import Iterator
from email import message_from_bytes, policy
from email.errors import CloseBoundaryNotFoundDefect, StartBoundaryNotFoundDefect
from email.message import Message
from mimetypes import guess_extension
from pathlib import PurePosixPath

from launcher.evidence.document import Aside, Document
from launcher.evidence.errors import MAX_NESTING, Unreadable
from launcher.evidence.readers import html, parse, text
from launcher.evidence.readers.draft import Draft

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
# Mail programs declare these, and then use characters that only the larger set has.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950", "iso-8859-1": "cp1252"}


def read(data: bytes, draft: Draft) -> None:
    _write(message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default), draft)


def _write(message: Message, draft: Draft) -> None:
    if draft.depth > MAX_NESTING:
        raise Unreadable(f"messages within messages, more than {MAX_NESTING} deep")
    if not message.keys():
        raise Unreadable("not an e-mail: it has no headers")
    if message.get_content_type() in _ENCRYPTED:
        raise Unreadable("an encrypted or sealed message; save it decrypted")
    for header in _HEADERS:
        for content in message.get_all(header, ()):
            draft.at(f"header {header}")
            draft.write(f"{header}: {content}\n\n")
    cut_short = CloseBoundaryNotFoundDefect | StartBoundaryNotFoundDefect
    if any(isinstance(defect, cut_short) for defect in message.defects):
        draft.gaps.append("the message is cut short")
    for part in _parts(message):
        draft.include(_read_part(part, draft.depth + 1))


def _parts(message: Message) -> Iterator[Message]:
    if message.get_content_maintype() != "multipart":
        # A logo within the body and a digital signature are not attachments.
        is_logo = message.get_content_maintype() == "image" and message["Content-ID"]
        if message.get_content_disposition() == "attachment" or not is_logo:
            yield from [] if message.get_content_subtype().endswith("-signature") else [message]
        return
    parts = [part for part in message.get_payload() if isinstance(part, Message)]
    if message.get_content_subtype() == "alternative":
        # The last is the fullest, and the one that a mail program shows.
        parts = [part for part in parts if part.get_content_type() != "text/calendar"][-1:]
    for part in parts:
        yield from _parts(part)


def _read_part(part: Message, depth: int) -> Document:
    kind, file_name = part.get_content_type(), part.get_filename()
    is_body = kind in ("text/plain", "text/html") and not file_name
    draft = Draft("body" if is_body else f"attachment {file_name or kind}", depth)
    if part.is_multipart():  # a forwarded message
        data = b"".join(inner.as_bytes() for inner in part.get_payload() if isinstance(inner, Message))
        return parse(draft, data, ".eml")
    payload = part.get_payload(decode=True)
    data = payload if isinstance(payload, bytes) else b""
    if not is_body or not (charset := part.get_content_charset()):
        return parse(draft, data, PurePosixPath(file_name or "").suffix or guess_extension(kind) or "")
    try:
        body = data.decode(_SUPERSETS.get(charset, charset)).replace("\r\n", "\n")
    except (LookupError, UnicodeError):
        return Document(draft.name, unreadable=f"not in the encoding that it declares, {charset}")
    if kind == "text/html":
        html.write(body, draft)
    else:
        draft.aside(Aside.INTERRUPTION, (match.span() for match in text.QUOTED_LINE.finditer(body)))
        draft.lines(body)
    return draft.finish()
