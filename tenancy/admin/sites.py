"""Sites. The operator adds and names them; a site's admins set its switches."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from tenancy.admin.admin_site import site
from tenancy.admin.scoped import ScopedAdmin
from tenancy.audit import audit
from tenancy.models import Organization, Site


@admin.register(Site, site=site)
class SiteAdmin(ScopedAdmin):
    operator_manages = True
    list_display = ["name", "__str__", "organization", "web_search"]
    list_filter = ["organization"]
    search_fields = ["name", "slug"]
    fields = ["organization", "name", "slug", "web_search"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Site]:
        return self.choices(request, Site)

    def choices(self, request: HttpRequest, model: Any) -> QuerySet[Any]:
        """An organization that has no site yet can get its first."""
        if model is Organization and request.user.is_superuser:
            return Organization.objects.all()
        return super().choices(request, model)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Commands and sign-in names depend on the organization and the slug."""
        return ["organization", "slug", *([] if request.user.is_superuser else ["name"])] if obj else []

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser or super().has_module_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """A cascade would take documents, answers and the audit log with it."""
        return False

    def save_model(self, request: HttpRequest, obj: Site, form: Any, change: bool) -> None:
        obj.save()
        action = "site_changed" if change else "site_added"
        audit(self.viewer_for(request, obj), action, obj, fields=form.changed_data, web_search=obj.web_search)
