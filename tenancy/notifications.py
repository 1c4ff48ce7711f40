"""Telling people, in the pages and by mail or webhook where the operator has set those up."""

from collections.abc import Collection
from typing import Any

from django.conf import settings
from django.db import transaction

from tenancy.models import Membership, Notification, Outgoing, User
from tenancy.tasks import deliver_soon
from tenancy.viewer import Role


@transaction.atomic
def notify(
    site_id: int,
    user_ids: Collection[int | None],
    kind: Notification.Kind,
    path: str,
    occasion: str = "",
    **details: Any,
) -> None:
    """Tells those who are still at the site and want to know. `path` is the page to open."""
    people = User.objects.filter(
        pk__in=[pk for pk in user_ids if pk], memberships__site=site_id, is_active=True
    )
    people = people.exclude(muted_topics__contains=[kind.topic])
    said = {"site_id": site_id, "kind": kind, "occasion": occasion}
    if occasion:
        once = Notification.objects.of_tenant(site_id)
        rows = (
            once.get_or_create(user=each, defaults={"path": path, "details": details}, **said)
            for each in people
        )
        told = [row for row, is_new in rows if is_new]
    else:
        told = Notification.objects.bulk_create(
            Notification(user=each, path=path, details=details, **said) for each in people
        )
    sending = (
        Outgoing(channel=channel, user=each.user, notification=each)
        for each in told
        for channel in _channels(each.user)
    )
    if Outgoing.objects.bulk_create(sending):
        deliver_soon()


def notify_administrators(
    site_id: int, kind: Notification.Kind, path: str, occasion: str, **details: Any
) -> None:
    administrators = Membership.objects.of_tenant(site_id).filter(role=Role.ADMIN)
    notify(site_id, list(administrators.values_list("user", flat=True)), kind, path, occasion, **details)


def _channels(user: User) -> list[str]:
    wanted = {
        Outgoing.Channel.MAIL: settings.EMAIL_HOST and user.email and user.wants_mail,
        Outgoing.Channel.WEBHOOK: settings.LASTRO_WEBHOOK_URL,
    }
    return [channel for channel, is_on in wanted.items() if is_on]
