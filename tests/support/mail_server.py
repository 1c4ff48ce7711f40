"""A real SMTP server on this machine, which Django's mail settings point to."""

import re
import socket
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from tenancy.tasks import deliver


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Mailbox:
    def __init__(self):
        self.messages, self.unknown = [], set()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def take(self):
        """Sends what waits, and returns what has arrived since the last call."""
        deliver()
        arrived, self.messages = self.messages, []
        return arrived


def link_in(message):
    return re.search(r"https?://\S+", message.get_content())[0]


@pytest.fixture
def mailbox(settings):
    server = Controller(box := Mailbox(), hostname="127.0.0.1", port=free_port(), server_hostname="localhost")
    server.start()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT, settings.EMAIL_USE_TLS = "127.0.0.1", server.port, False
    yield box
    server.stop()
