"""API keys. They are long and random, so a fast hash is enough to store them."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from tenancy.audit import audit
from tenancy.models import ApiKey, Membership
from tenancy.viewer import Viewer

_USE_NOTED_EVERY = timedelta(minutes=1)  # so that a busy key does not write with every request


@transaction.atomic
def issue_key(actor: Viewer, membership: Membership, label: str = "") -> str:
    """Creates a key and returns its secret, which is not stored and cannot be shown again."""
    secret = f"lastro_{secrets.token_urlsafe(32)}"
    key = ApiKey.objects.create(
        site_id=membership.site_id,
        membership=membership,
        label=label,
        prefix=secret[:13],
        digest=_digest(secret),
    )
    audit(actor, "key_issued", key)
    return secret


@transaction.atomic
def revoke_key(actor: Viewer, key: ApiKey) -> None:
    live = ApiKey.objects.for_viewer(actor).filter(pk=key.pk, revoked_at=None)
    if live.update(revoked_at=timezone.now()):
        audit(actor, "key_revoked", key)


def membership_for(secret: str) -> Membership | None:
    """Returns a valid key's membership. A single sign-on user's keys lapse unless they signed in lately."""
    now = timezone.now()
    confirmed_since = now - timedelta(days=settings.LASTRO_OIDC_KEY_DAYS)
    keys = ApiKey.unscoped.filter(digest=_digest(secret), revoked_at=None, membership__user__is_active=True)
    confirmed = Q(membership__user__identity=None) | Q(membership__user__last_login__gte=confirmed_since)
    key = keys.filter(confirmed).select_related("membership__user", "membership__site").first()
    if key and not (key.last_used_at and key.last_used_at > now - _USE_NOTED_EVERY):
        ApiKey.unscoped.filter(pk=key.pk).update(last_used_at=now)
    return key.membership if key else None


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
