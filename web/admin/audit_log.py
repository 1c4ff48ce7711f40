"""The read-only admin page of the audit log."""

from django.contrib import admin

from tenancy.models import AuditEntry
from web.admin.base.admin_site import site
from web.admin.base.scoped import ReadOnlyAdmin


@admin.register(AuditEntry, site=site)
class AuditAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "action", "target", "user", "site"]
    list_filter = ["site", "action"]
    list_select_related = ["user", "site__organization"]
    search_fields = ["target", "user__username"]
    fields = ["created_at", "site", "user", "action", "target", "details"]
