"""One folder of an IMAP account as a source. It is opened read-only, so no message is marked as read."""

import hashlib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile
from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError, LoginError

from assistant.sync.items import Item, Refused, Unreachable

_TIMEOUT_SECONDS = 30
_FAILURES = (OSError, IMAPClientError, UnicodeError)


@contextmanager
def imap_items(
    host: str, port: int, starttls: bool, ca_file: str, user: str, password_file: str, mailbox: str
) -> Iterator[list[Item]]:
    with _reaching(password_file):
        password = Path(password_file).read_text().rstrip("\r\n")
    with _reaching(ca_file):
        context = ssl.create_default_context(cafile=ca_file or None)
    with _reaching(host):
        client = IMAPClient(host, port, ssl=not starttls, ssl_context=context, timeout=_TIMEOUT_SECONDS)
    try:
        with _reaching(host):
            if starttls:
                client.starttls(context)
            # The LOGIN command takes only ASCII.
            (client.login if f"{user}{password}".isascii() else client.plain_login)(user, password)
            validity = client.select_folder(mailbox, readonly=True)[b"UIDVALIDITY"]
            uids = sorted(client.search(["UNDELETED", "UNDRAFT"]))
        # A message never changes under one number.
        yield [Item(f"{validity}/{uid}", "fetched", partial(_fetch, client, host, uid)) for uid in uids]
    finally:
        with suppress(*_FAILURES), closing(client.socket()):
            client.logout()


def _fetch(client: IMAPClient, host: str, uid: int) -> tuple[str, "File[bytes]"]:
    """Named by content, so that it keeps its document when the server numbers its messages anew."""
    with _reaching(host):
        size = client.fetch([uid], ["RFC822.SIZE"]).get(uid, {}).get(b"RFC822.SIZE", 0)
        if size > settings.LASTRO_MAX_FILE_BYTES:
            raise Refused(f"The message is over the limit of {settings.LASTRO_MAX_FILE_BYTES // 2**20} MB.")
        data = client.fetch([uid], ["BODY.PEEK[]"]).get(uid, {}).get(b"BODY[]")
    if data is None:
        raise Refused("The server no longer has this message.")
    name = f"{hashlib.sha256(data).hexdigest()[:16]}.eml"
    return name, ContentFile(data, name=name)


@contextmanager
def _reaching(what: str) -> Iterator[None]:
    try:
        yield
    except LoginError as error:
        raise Unreachable(f"{what} refused the user or the password.") from error
    except _FAILURES as error:
        raise Unreachable(f"{what}: {getattr(error, 'strerror', None) or error}") from error
