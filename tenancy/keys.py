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


@transaction.atomic
def issue_key(actor: Viewer, membership: Membership) -> str:
    """Creates a key and returns its secret, which is not stored and cannot be shown again."""
    secret = f"lastro_{secrets.token_urlsafe(32)}"
    key = ApiKey.objects.create(
        site_id=membership.site_id, membership=membership, prefix=secret[:13], digest=_digest(secret)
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
    confirmed_since = timezone.now() - timedelta(days=settings.LASTRO_OIDC_KEY_DAYS)
    return (
        Membership.unscoped.select_related("user", "site")
        .filter(keys__digest=_digest(secret), keys__revoked_at=None, user__is_active=True)
        .filter(Q(user__identity=None) | Q(user__last_login__gte=confirmed_since))
        .first()
    )


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
