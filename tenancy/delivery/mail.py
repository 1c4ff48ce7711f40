"""Mail, through Django's mail settings."""

import smtplib
from collections.abc import Iterator, Sequence
from contextlib import suppress

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from tenancy import password_links
from tenancy.delivery.wording import in_words
from tenancy.models import Notification, Outgoing, User

# The server refused this message and will take the next. ValueError is an address that can't be written.
_REFUSALS = (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError, ValueError)


def send(rows: Sequence[Outgoing]) -> Iterator[tuple[Outgoing, str]]:
    """Yields each row as it is settled, with the cause if it failed."""
    waiting, connection = list(rows), get_connection()
    try:
        connection.open()
        while waiting:
            try:
                connection.send_messages(list(_message(waiting[0])))
                error = ""
            except _REFUSALS as refusal:
                error = _cause(refusal)
            yield waiting.pop(0), error
    except (OSError, UnicodeError) as failure:
        yield from ((row, _cause(failure)) for row in waiting)
    finally:
        with suppress(OSError):
            connection.close()


def _cause(error: Exception) -> str:
    """Gives codes and not the server's words, which repeat the address."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return f"{type(error).__name__} {next(iter(error.recipients.values()))[0]}"
    detail = getattr(error, "smtp_code", None) or getattr(error, "strerror", None) or ""
    return f"{type(error).__name__} {detail}".strip()


def _message(row: Outgoing) -> Iterator[EmailMessage]:
    """Yields nothing for someone who has lost their access since it was queued."""
    user, notification = row.user, row.notification
    sites = user.memberships.filter(site=notification.site_id) if notification else user.memberships.all()
    if user.is_active and user.email and (user.is_superuser or sites.exists()):
        with translation.override(user.language or settings.LANGUAGE_CODE):
            subject, body = _notice(notification) if notification else _password_link(user)
        headers = {"Auto-Submitted": "auto-generated"}  # so that no out-of-office reply comes back
        yield EmailMessage(f"Lastro: {' '.join(subject.split())}", body, to=[user.email], headers=headers)


def _notice(notification: Notification) -> tuple[str, str]:
    said = in_words(notification)
    shown = {
        "said": said,
        "site": notification.site,
        "link": settings.LASTRO_URL + notification.path,
        "choices": settings.LASTRO_URL + reverse("notifications"),
    }
    return said.rstrip("."), render_to_string("mail/notification.txt", shown)


def _password_link(user: User) -> tuple[str, str]:
    membership = user.memberships.select_related("site__organization").order_by("pk").last()
    shown = {
        "account": user,
        "site": membership and membership.site,
        "link": settings.LASTRO_URL + password_links.path_for(user),
        "days": password_links.lifetime(user).days,
        "address": settings.LASTRO_URL,
    }
    if user.has_usable_password():
        return _("Set a new password"), render_to_string("mail/reset.txt", shown)
    return _("You are invited"), render_to_string("mail/invitation.txt", shown)
