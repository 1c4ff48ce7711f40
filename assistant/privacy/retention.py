"""Deleting conversations at the end of their organization's retention period."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from assistant.models import Conversation
from defense.models import CompliancePolicy
from tenancy.audit import audit
from tenancy.batches import delete_in_batches
from tenancy.models import Site
from verification.models import Answer

_AT_ONCE = 500


def expire_conversations() -> None:
    """Deletes the conversations idle for longer than the retention period, with their answers."""
    limited = CompliancePolicy.unscoped.exclude(retention_days=None)
    for organization_id, days in limited.values_list("organization_id", "retention_days"):
        for site in Site.objects.filter(organization=organization_id):
            while _expire_some(site, days or 0):
                pass


@transaction.atomic
def _expire_some(site: Site, days: int) -> bool:
    cutoff = timezone.now() - timedelta(days)
    conversations, answers = Conversation.objects.of_tenant(site.pk), Answer.objects.of_tenant(site.pk)
    # Locked, so that a question asked this moment is not lost with its conversation.
    idle = conversations.filter(updated_at__lt=cutoff).select_for_update(skip_locked=True)
    ids = list(idle.values_list("pk", flat=True)[:_AT_ONCE])
    loose = answers.filter(message=None, sample=False, created_at__lt=cutoff).values("pk")[:_AT_ONCE]
    deleted = delete_in_batches(answers.filter(Q(message__conversation__in=ids) | Q(pk__in=loose)))
    conversations.filter(pk__in=ids).delete()
    if ids or deleted:
        audit(site.operator(), "conversations_expired", site, conversations=len(ids), days=days)
    return bool(ids or deleted)
