from django.contrib import admin

from tenancy.admin.admin_site import site
from tenancy.admin.scoped import ReadOnlyAdmin
from tenancy.models import AuditEntry


@admin.register(AuditEntry, site=site)
class AuditAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "action", "target", "user", "site"]
    list_filter = ["site", "action"]
    list_select_related = ["user", "site__organization"]
    search_fields = ["target", "user__username"]
    fields = ["created_at", "site", "user", "action", "target", "details"]
