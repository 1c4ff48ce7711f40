"""Outlook's MSG files, read as the MIME message that they stand for."""

import io
import struct
from email.mime.application import MIMEApplication
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.parser import HeaderParser
from email.utils import format_datetime
from typing import Any

from django.utils.translation import gettext
from olefile import OleFileIO
from oxmsg import Message
from oxmsg.attachment import Attachment
from oxmsg.properties import Properties
from oxmsg.storage import Storage

from retrieval.readers.base import Reading, Unreadable
from retrieval.readers.mail import read_eml

# Property ids of [MS-OXPROPS]
_TRANSPORT_HEADERS, _COMPRESSED_RTF, _RECIPIENT_TYPE = 0x007D, 0x1009, 0x0C15
_SENDER_NAME, _SENDER_ADDRESSES = 0x0C1A, (0x5D01, 0x0C1F, 0x5D02)
_DISPLAY_NAME, _SHORT_FILE_NAME, _CONTENT_ID, _DELIVERED_AT = 0x3001, 0x3704, 0x3712, 0x0E06
_IDS = {"Message-ID": 0x1035, "References": 0x1039, "In-Reply-To": 0x1042}
_RECIPIENTS = {"To": 1, "Cc": 2}
_EMBEDDED_MESSAGE = "__substg1.0_3701000D"
_KEPT_HEADERS = {"from", "to", "cc", "date", "authentication-results", *map(str.lower, _IDS)}


class _Embedded(Message):
    """An attached message, whose table of properties has a shorter header."""

    @property
    def properties(self) -> Properties:
        return Properties(self._storage, properties_header_offset=24)


def read_msg(data: bytes) -> Reading:
    try:
        with OleFileIO(io.BytesIO(data), raise_defects=30) as ole:  # 30: a stream that is cut short
            storage = Storage.from_ole(ole)
        converted = _as_mime(Message(storage), storage)
    except (OSError, ValueError, LookupError, OverflowError, RecursionError, struct.error) as error:
        raise Unreadable(gettext("This is not an Outlook message, or it is cut off.")) from error
    return read_eml(converted)


def _as_mime(message: Message, storage: Storage) -> bytes:
    if message.message_class.upper() == "IPM.NOTE.SMIME":
        raise Unreadable(gettext("The message is encrypted, or sealed with S/MIME."))
    html, plain = message.html_body, message.body
    if not html and plain is None and message.properties.binary_prop_value(_COMPRESSED_RTF):
        raise Unreadable(gettext("The message's text is in RTF alone. Save it as EML."))
    mime = MIMEMultipart()
    mime.attach(MIMEText((html or plain or "").rstrip("\0"), "html" if html else "plain", "utf-8"))
    for each in storage.iter_attachment_storages():
        mime.attach(_attachment(each))
    headers = "".join(f"{name}: {' '.join(value.split())}\n" for name, value in _headers(message) if value)
    return headers.encode(errors="replace") + mime.as_bytes()


def _headers(message: Message) -> list[tuple[str, str]]:
    """Returns the transport headers, completed from Outlook's properties: internal mail has only those."""
    travelled = HeaderParser().parsestr(_text(message, _TRANSPORT_HEADERS)).raw_items()
    kept = [(name, value) for name, value in travelled if name.lower() in _KEPT_HEADERS]
    address = next((text for pid in _SENDER_ADDRESSES if "@" in (text := _text(message, pid))), "")
    sent_at = message.sent_date or message.properties.date_prop_value(_DELIVERED_AT)
    stored = {
        "From": _mailbox(_text(message, _SENDER_NAME), address),
        "Date": format_datetime(sent_at) if sent_at else "",
        "Subject": message.subject.rstrip("\0"),
        **{name: _text(message, pid) for name, pid in _IDS.items()},
    }
    for name, kind in _RECIPIENTS.items():
        stored[name] = ", ".join(
            _mailbox(each.name.rstrip("\0"), each.email_address.rstrip("\0"))
            for each in message.recipients
            if each.properties.int_prop_value(_RECIPIENT_TYPE) == kind
        )
    names = {name.lower() for name, _ in kept}
    return kept + [(name, value) for name, value in stored.items() if name.lower() not in names]


def _mailbox(name: str, address: str) -> str:
    quoted = '"{}"'.format(name.replace('"', "").replace("\\", "")) if name else ""
    return f"{quoted} <{address}>" if "@" in address else quoted


def _attachment(storage: Storage) -> MIMEApplication:
    attachment = Attachment(storage)
    name = (attachment.file_name or "").rstrip("\0") or _text(attachment, _SHORT_FILE_NAME)
    data = attachment.file_bytes or b""
    for inner in storage.storages:
        if inner.name == _EMBEDDED_MESSAGE and any("__properties" in each.name for each in inner.streams):
            name = f"{_text(attachment, _DISPLAY_NAME) or 'message'}.eml"
            data = _as_mime(_Embedded(inner), inner)
    part = MIMEApplication(data)
    part.add_header("Content-Disposition", "attachment", filename=("utf-8", "", name))
    if _text(attachment, _CONTENT_ID) and (attachment.mime_type or "").startswith("image/"):
        part.set_type("image/unknown")
        part["Content-ID"] = "<shown-in-the-body>"
    return part


def _text(item: Any, pid: int) -> str:
    return (item.properties.str_prop_value(pid) or "").rstrip("\0")
