"""EML messages and MBOX mailboxes."""

import codecs
import hashlib
import mimetypes
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email import errors, message_from_bytes, policy
from email.message import EmailMessage
from email.utils import parsedate_to_datetime
from typing import Any

from django.conf import settings
from django.utils.formats import number_format
from django.utils.translation import gettext

from retrieval.readers.attributions import display_name
from retrieval.readers.base import Block, Envelope, Part, Reading, Unreadable, decode
from retrieval.readers.mail_body import Body, html_body, plain_body

_POLICY = policy.default.clone(refold_source="none")
_LONGEST_HEADER = 4000  # the parser's time grows faster than a header's length
_CUT_OFF = (errors.CloseBoundaryNotFoundDefect, errors.StartBoundaryNotFoundDefect)
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_SEALS = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
_RESULT = re.compile(r"(?:^|;)\s*(dmarc|compauth|spf|dkim)\s*=\s*(\w+)")
_MBOX_SEPARATOR = re.compile(rb"^From \S[^\n]{0,300}\d:\d\d[^\n]{0,40}\n(?=[\w-]{1,80}:)", re.MULTILINE)
_FORWARD = re.compile(r"\b(?:fwd?|enc):", re.IGNORECASE)
_SOFT_BREAK = re.compile(r"(?<!--) \r?\n>*")
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)


def read_eml(data: bytes) -> Reading:
    if data.startswith(b"From ") and _MBOX_SEPARATOR.search(data, 1):
        raise Unreadable(gettext("The file is a mailbox, despite its name. Rename it to end in .mbox."))
    try:
        message = message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=_POLICY)
        if "From" in message and not re.search(rb"\n\r?\n|\r\r|\n$", data):  # it ends inside a header
            raise Unreadable(gettext("The message is cut off."))
        return _reading(message)
    except RecursionError as error:
        raise Unreadable(gettext("The message's parts are nested too deeply.")) from error


def read_mbox(data: bytes) -> Reading:
    limit = settings.LASTRO_MAX_MAILBOX_MESSAGES
    before, *messages = _MBOX_SEPARATOR.split(data.removeprefix(codecs.BOM_UTF8), maxsplit=limit + 1)
    if before.strip() or not messages:
        raise Unreadable(gettext("This is not an MBOX mailbox."))
    if len(messages) > limit:
        raise Unreadable(
            gettext("The mailbox has more than %s messages. Split it, or raise LASTRO_MAX_MAILBOX_MESSAGES.")
            % number_format(limit, force_grouping=True)
        )
    # Named by content, so that a message keeps its document when others are added or removed.
    distinct = dict.fromkeys(_ESCAPED_FROM.sub(rb"\1", message).rstrip() + b"\n" for message in messages)
    return Reading(
        [], parts=[Part(f"{hashlib.sha256(each).hexdigest()[:16]}.eml", each) for each in distinct]
    )


def _reading(message: EmailMessage) -> Reading:
    if not any(name in message for name in ("From", "Subject", "Message-ID", "Received")):
        raise Unreadable(gettext("This is not an email message."))
    if message.get_content_type() in _ENCRYPTED:
        raise Unreadable(gettext("The message is encrypted, or sealed with S/MIME."))
    if any(isinstance(defect, _CUT_OFF) for defect in message.defects):
        raise Unreadable(gettext("The message is cut off."))
    leaves = list(_leaves(message))
    texts = [leaf for leaf in leaves if _is_body(leaf)]
    limit = settings.LASTRO_MAX_ATTACHMENTS
    if len(leaves) > limit + 1:
        raise Unreadable(
            gettext("The message has more than %d attachments. Raise LASTRO_MAX_ATTACHMENTS.") % limit
        )
    subject, address, sent_at = _header(message, "Subject"), _address(message), _date(message)
    sender = address or _header(message, "From").strip('"')
    senders = sum(name.lower() == "from" for name, _ in message.raw_items())
    verified = bool(address) and senders == 1 and not _authentication_failed(message)
    place = ", ".join(filter(None, [display_name(sender), sent_at.date().isoformat() if sent_at else ""]))
    blocks = _blocks(message, _body(texts), subject)
    return Reading(
        [replace(block, location={"message": place or subject} | block.location) for block in blocks],
        title=subject,
        author=sender,
        published_at=sent_at,
        parts=[_attachment(leaf) for leaf in leaves if not _is_body(leaf) and not _is_decoration(leaf)],
        envelope=Envelope(
            _thread(message),
            verified,
            bool(_FORWARD.search(subject)),
            _authentication_passed(message, address),
        ),
    )


def _authentication_failed(message: EmailMessage) -> bool:
    """Whether any header reports a failure, since a forger can add a pass. DMARC outweighs SPF and DKIM."""
    for name, value in message.raw_items():
        if name.lower() != "authentication-results":
            continue
        results = set(_RESULT.findall(re.sub(r"\([^()]*\)", "", value.lower())))
        if results & {("dmarc", "fail"), ("compauth", "fail")}:
            return True
        failed = results & {("spf", "fail"), ("spf", "softfail"), ("dkim", "fail")}
        if failed and ("dmarc", "pass") not in results:
            return True
    return False


def _authentication_passed(message: EmailMessage, sender: str) -> bool:
    """Whether the topmost header, the last server's, reports a pass. SPF and DKIM must be the sender's."""
    domain = re.escape(sender.rpartition("@")[2].rstrip(">").lower())
    results = re.sub(r"\([^()]*\)", "", _header(message, "Authentication-Results").lower())
    aligned = rf"(?:spf|dkim) ?= ?pass\b[^;]*[=@]{domain}(?![\w.-])"
    return bool(re.search(rf"(?:^|;) ?(?:(?:dmarc|compauth) ?= ?pass\b|{aligned})", results))


def _blocks(message: EmailMessage, body: Body, subject: str) -> list[Block]:
    """Returns the sender's text, then headers and signature, which state nothing, then quotations."""
    values = {name: _header(message, name) for name in ("From", "To", "Cc", "Date")}
    headers = [Block(f"{name}: {value}", "signature") for name, value in values.items() if value]
    headers += [Block(f"Subject: {subject}", "header")] if subject else []
    own = body.own or ([Block(subject)] if subject and not body.quoted else [])
    aside = headers + body.signature
    return [*own, *(replace(block, starts_chunk=True) for block in aside[:1]), *aside[1:], *body.quoted]


def _leaves(part: Any) -> Iterator[EmailMessage]:
    """Yields the leaf parts. Of alternatives it takes the last with text, usually the HTML that was seen."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
    elif part.get_content_subtype() == "alternative":
        options = [list(_leaves(option)) for option in part.iter_parts()]
        with_text = [each for each in options if any(_is_body(leaf) and _text(leaf).strip() for leaf in each)]
        chosen = with_text[-1] if with_text else []
        yield from chosen
        yield from (leaf for each in options if each is not chosen for leaf in each if leaf.get_filename())
    else:
        for inner in part.iter_parts():
            yield from _leaves(inner)


def _is_body(part: EmailMessage) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/html")
    return is_text and not part.is_attachment() and not part.get_filename()


def _is_decoration(part: EmailMessage) -> bool:
    shown_in_body = "Content-ID" in part or not part.is_attachment()
    return part.get_content_type() in _SEALS or (part.get_content_maintype() == "image" and shown_in_body)


def _body(parts: list[EmailMessage]) -> Body:
    """Joins the text parts into one body, since Apple Mail splits it around each attachment."""
    whole = Body()
    for part in parts:
        text = _text(part)
        if str(part.get_param("delsp")).lower() == "yes":  # lines may break inside a word
            text = _SOFT_BREAK.sub("", text)
        body = (html_body if part.get_content_subtype() == "html" else plain_body)(text)
        whole.own += body.own
        whole.signature += body.signature
        whole.quoted += body.quoted
    return whole


def _text(part: EmailMessage) -> str:
    data, charset = _content(part), part.get_content_charset() or "us-ascii"
    if not data:
        return ""
    try:
        # Mail programs label any text as ASCII or Latin-1, so those labels are not trusted.
        return decode(data) if charset in ("us-ascii", "iso-8859-1") else data.decode(charset)
    except (LookupError, UnicodeError):
        return decode(data)


def _content(part: Any) -> bytes:
    if part.is_multipart():  # an attached message
        return b"".join(inner.as_bytes(policy=_POLICY) for inner in part.get_payload())
    return part.get_payload(decode=True) or b""


def _attachment(part: EmailMessage) -> Part:
    name = re.split(r"[/\\]", part.get_filename() or "")[-1].strip() or "attachment"
    if part.get_content_type() == "message/rfc822":
        name = f"{name.removesuffix('.eml').removesuffix('.msg')}.eml"
    elif "." not in name:
        name += mimetypes.guess_extension(part.get_content_type()) or ".bin"
    return Part(_printable(name)[-200:], _content(part))


def _parsed(message: EmailMessage, name: str) -> Any:
    raw = next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")
    unfolded = re.sub(r"[\r\n]", "", raw)[:_LONGEST_HEADER].encode(errors="surrogateescape")
    text = unfolded.decode() if unfolded.isascii() else decode(unfolded)
    try:
        return _POLICY.header_factory(name if name == "From" else "Subject", text)
    except (ValueError, IndexError, AttributeError, TypeError):  # how it refuses a malformed address
        return text


def _header(message: EmailMessage, name: str) -> str:
    return _printable(str(_parsed(message, name)))


def _address(message: EmailMessage) -> str:
    """The sender as `Name <address>`, in which only the address is to be believed."""
    addresses: list[Any] = getattr(_parsed(message, "From"), "addresses", [])
    if len(addresses) != 1 or not re.fullmatch(r"[^<>\s@]{1,64}@[^<>\s@]{1,120}", addresses[0].addr_spec):
        return ""
    name = re.sub(r"[<>]", "", addresses[0].display_name)[:100]
    return _printable(f"{name} <{addresses[0].addr_spec}>" if name else addresses[0].addr_spec)


def _printable(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


def _date(message: EmailMessage) -> datetime | None:
    try:
        sent_at = parsedate_to_datetime(_header(message, "Date"))
    except (ValueError, OverflowError):
        return None
    sent_at = sent_at if sent_at.tzinfo else sent_at.replace(tzinfo=UTC)
    # A future date is refused: it would keep the message fresh, and ahead in every conflict.
    return sent_at if sent_at.year >= 1970 and sent_at < datetime.now(UTC) + timedelta(days=1) else None


def _thread(message: EmailMessage) -> str:
    """The id of the message that started the thread."""
    ids = " ".join(_header(message, name) for name in ("References", "In-Reply-To", "Message-ID"))
    first = re.search(r"<([^<>\s]{1,250})>", ids)
    return first[1] if first else ""
