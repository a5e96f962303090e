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
_WORD = re.compile(r"[^\W_]+")
# A plain version spells out links and pictures, which the HTML one shows in its own way.
_LINK = re.compile(r"<[^<>]*>|\[(?:cid|image):[^\[\]]*\]|(?:https?|mailto):\S+")
_NOT_SHOWN = "which mail programs do not show; save it as text"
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
    if message.get_content_subtype() == "alternative":
        return _shown_version(_inner(message), outer)
    return [part for inner in _inner(message) for part in _parts(inner, outer)]


def _shown_version(versions: list[Message], outer: Draft) -> list[Document]:
    """A mail program shows one version of the text. Another may hold what that one hides or strikes out."""
    if not versions:
        return []
    shown = max(reversed(versions), key=_richness)
    parts = _parts(shown, outer)
    seen = " ".join(part.text for part in parts).casefold()
    others = [leaf for version in versions if version is not shown for leaf in _leaves(version)]
    for other in others:
        if not _is_version_of_text(other):
            parts += _parts(other, outer)
        elif _says_more(_read_part(other, outer), seen):
            outer.name_gap(f"a {other.get_content_type()} version with other words, {_NOT_SHOWN}")
    return parts


def _richness(version: Message) -> tuple[bool, bool]:
    kinds = {leaf.get_content_type() for leaf in _leaves(version) if _is_version_of_text(leaf)}
    return "text/html" in kinds, "text/plain" in kinds


def _is_version_of_text(part: Message) -> bool:
    """As an attachment or an invitation is not."""
    is_text = part.get_content_maintype() == "text" and part.get_content_subtype() != "calendar"
    return is_text and part.get_content_disposition() != "attachment"


def _says_more(version: Document, seen: str) -> bool:
    words = _WORD.findall(_LINK.sub(" ", version.text))
    return any(word.casefold() not in seen for word in set(words))


def _leaves(message: Message) -> list[Message]:
    if message.get_content_maintype() != "multipart":
        return [message]
    return [leaf for inner in _inner(message) for leaf in _leaves(inner)]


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
