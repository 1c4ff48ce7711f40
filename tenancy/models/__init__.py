from tenancy.models.notifications import Notification, Outgoing, Topic
from tenancy.models.tenants import (
    ApiKey,
    AuditEntry,
    DateOrder,
    Group,
    Membership,
    Organization,
    OutsideIdentity,
    Site,
    User,
)

__all__ = [
    "ApiKey",
    "AuditEntry",
    "DateOrder",
    "Group",
    "Membership",
    "Notification",
    "Organization",
    "Outgoing",
    "OutsideIdentity",
    "Site",
    "Topic",
    "User",
]
