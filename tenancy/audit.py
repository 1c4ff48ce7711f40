"""Writing and querying the audit log."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Model

from tenancy.models import AuditEntry
from tenancy.viewer import Viewer


def audit(actor: Viewer, action: str, target: Model, **details: Any) -> None:
    """Records an action in the audit log. Call it in the transaction that makes the change."""
    audit_each(actor, action, [target], **details)


def audit_each(actor: Viewer, action: str, targets: Iterable[Model], **details: Any) -> None:
    said = {"site_id": actor.site_id, "user_id": actor.user_id, "action": action, "details": details}
    AuditEntry.objects.bulk_create(AuditEntry(target=target_of(each), **said) for each in targets)


def target_of(row: Model) -> str:
    return f"{row._meta.model_name}:{row.pk}"


def has_done(user_id: int | None, action: str, target: str) -> bool:
    """Whether the audit log has this action by this user. It lets a repeated Delete succeed quietly."""
    return AuditEntry.unscoped.filter(user=user_id or 0, action=action, target=target).exists()
