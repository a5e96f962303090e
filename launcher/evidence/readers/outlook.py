"""Messages that Outlook saved, with their attachments."""

from email.utils import format_datetime
from pathlib import PurePosixPath

from compressed_rtf import decompress
from oxmsg import Message
from oxmsg.attachment import Attachment

from launcher.evidence.document import Document
from launcher.evidence.errors import Unreadable
from launcher.evidence.readers import html, parse
from launcher.evidence.readers.draft import Draft
from launcher.evidence.readers.mail import SEALED, write_header

_RECIPIENT_KIND = 0x0C15  # the numbers of MAPI properties
_RTF_BODY = 0x1009
_TO, _CC = 1, 2


def read(data: bytes, draft: Draft) -> None:
    message = Message.load(data)
    if message.message_class.upper() == "IPM.NOTE.SMIME":
        raise Unreadable(SEALED)
    headers = {
        "From": message.sender,
        "To": _recipients(message, _TO),
        "Cc": _recipients(message, _CC),
        "Date": message.sent_date and format_datetime(message.sent_date),
        "Subject": message.subject,
    }
    for header, content in headers.items():
        if content:
            write_header(header, content, draft)
    draft.include(_body(message, draft))
    for attachment in message.attachments:
        draft.include(_attached(attachment, draft))


def _recipients(message: Message, kind: int) -> str:
    return ", ".join(
        f"{recipient.name} <{recipient.email_address}>"
        for recipient in message.recipients
        if recipient.properties.int_prop_value(_RECIPIENT_KIND) == kind
    )


def _body(message: Message, outer: Draft) -> Document:
    """In the form that Outlook shows, which alone tells what is struck out."""
    draft = outer.inner("body")
    if page := message.html_body:
        html.write(page, draft)
    elif packed := message.properties.binary_prop_value(_RTF_BODY):
        return parse(draft, decompress(packed), ".rtf")
    else:
        draft.lines((message.body or "").replace("\r\n", "\n"))
    return draft.finish()


def _attached(attachment: Attachment, outer: Draft) -> Document:
    file_name = attachment.file_name or ""
    draft = outer.inner(f"attachment {file_name}".strip())
    if not attachment.attached_by_value:
        return Document(draft.name, unreadable="a message or an object within the message; save it beside it")
    return parse(draft, attachment.file_bytes or b"", PurePosixPath(file_name).suffix)
