"""Sending what waits in `Outgoing`. A failure is tried again, later each time, for about three days."""

import logging
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from tenancy.delivery import mail, webhook
from tenancy.models import Outgoing

logger = logging.getLogger(__name__)

_AT_ONCE = 25
_MOST_ATTEMPTS = 12
_SENDERS = {Outgoing.Channel.MAIL: mail.send, Outgoing.Channel.WEBHOOK: webhook.send}


def due() -> QuerySet[Outgoing]:
    return Outgoing.objects.filter(due_at__lte=timezone.now())


def deliver_some() -> None:
    for channel, send in _SENDERS.items():
        rows, failed = _claim(channel), []
        for row, error in send(rows) if rows else ():
            stored = Outgoing.objects.filter(pk=row.pk)
            if error and row.attempts < _MOST_ATTEMPTS:
                stored.update(error=error[:200])
            else:
                stored.delete()
            failed += [error] if error else []
        if failed:
            logger.warning("%d messages could not be sent by %s: %s", len(failed), channel, failed[0])


@transaction.atomic
def _claim(channel: str) -> Sequence[Outgoing]:
    """Puts the rows off before they are sent, so that a crash loses none and no other worker takes them."""
    waiting = due().filter(channel=channel).select_related("user", "notification__site__organization")
    # The newest go first, so that a forgotten password never waits behind hundreds of invitations.
    rows = list(
        waiting.order_by("attempts", "-pk").select_for_update(skip_locked=True, of=["self"])[:_AT_ONCE]
    )
    for row in rows:
        row.attempts += 1
        row.due_at = timezone.now() + timedelta(minutes=2**row.attempts)
    Outgoing.objects.bulk_update(rows, ["attempts", "due_at"])
    return rows
