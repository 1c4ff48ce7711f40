"""One folder of an IMAP account as a source. It is opened read-only, so no message is marked as read."""

import hashlib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile
from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError, LoginError

from assistant.connectors.items import Item, Refused, Unreachable

SEARCHED_AT_ONCE = 20_000
_TIMEOUT_SECONDS = 30
_FAILURES = (OSError, IMAPClientError, UnicodeError)


@contextmanager
def imap_items(**address: Any) -> Iterator[list[Item]]:
    with closing(_Mailbox(**address)) as mailbox:
        mailbox.open()
        # The message under a UID never changes, so the fingerprint is a constant.
        yield [
            Item(f"{mailbox.validity}/{uid}", "fetched", partial(mailbox.fetch, uid))
            for uid in mailbox.uids()
        ]


@dataclass
class _Mailbox:
    host: str
    port: int
    starttls: bool
    ca_file: str
    user: str
    password_file: str
    mailbox: str
    client: Any = None
    validity: int = 0
    size: int = 0

    def open(self) -> None:
        with _reaching(self.password_file):
            password = Path(self.password_file).read_text().rstrip("\r\n")
        with _reaching(self.ca_file):
            context = ssl.create_default_context(cafile=self.ca_file or None)
        with _reaching(self.host):
            client = self.client = IMAPClient(
                self.host, self.port, ssl=not self.starttls, ssl_context=context, timeout=_TIMEOUT_SECONDS
            )
            if self.starttls:
                client.starttls(context)
            # The LOGIN command takes only ASCII.
            (client.login if f"{self.user}{password}".isascii() else client.plain_login)(self.user, password)
            selected = client.select_folder(self.mailbox, readonly=True)
        if self.validity not in (0, selected[b"UIDVALIDITY"]):
            raise Unreachable(f"{self.host} numbered its messages anew during the round.")
        self.validity, self.size = selected[b"UIDVALIDITY"], selected[b"EXISTS"]

    def close(self) -> None:
        if self.client:
            with suppress(*_FAILURES), closing(self.client.socket()):
                self.client.logout()

    def uids(self) -> list[int]:
        """Lists UIDs in ranges, to keep replies short, and from the end, so that an expunge skips none."""
        found: set[int] = set()
        with _reaching(self.host):
            for last in range(self.size, 0, -SEARCHED_AT_ONCE):
                first = max(last - SEARCHED_AT_ONCE + 1, 1)
                found.update(self.client.search([f"{first}:{last}", "UNDELETED", "UNDRAFT"]))
        return sorted(found)

    def fetch(self, uid: int) -> tuple[str, "File[bytes]"]:
        """Downloads a message and names it by its hash, so that it keeps its document if UIDs are reset."""
        try:
            size = self.client.fetch([uid], ["RFC822.SIZE"]).get(uid, {}).get(b"RFC822.SIZE", 0)
            if size > settings.LASTRO_MAX_FILE_BYTES:
                raise Refused(
                    f"The message is over the limit of {settings.LASTRO_MAX_FILE_BYTES // 2**20} MB."
                )
            data = self.client.fetch([uid], ["BODY.PEEK[]"]).get(uid, {}).get(b"BODY[]")
        except _FAILURES as error:
            # Some servers hang up on a message they can't read. Reopening raises Unreachable if it is down.
            self.close()
            self.open()
            raise Refused(f"The server did not give this message: {error}") from error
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
